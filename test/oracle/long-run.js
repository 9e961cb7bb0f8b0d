/** `npm run test:long -- [models] [first seed]`: the random comparison at length, in batches with a seed each. */
import fc from "fast-check";
import { createJiti } from "jiti";

const { explorersAgree } = await createJiti(import.meta.url, { interopDefault: false }).import("./agreement.ts");

const BATCH = 500;
const THREAD_ODDS = 250;

const [models = 100_000, firstSeed = 1] = process.argv.slice(2).map(Number);
const features = new Map();
const note = (feature) => features.set(feature, (features.get(feature) ?? 0) + 1);

for (let batch = 0; batch * BATCH < models; batch++) {
  const seed = firstSeed + batch;
  const kind = seed % 2 === 0 ? "cluster" : "machine";
  const result = await fc.check(explorersAgree(kind, THREAD_ODDS, note), { seed, numRuns: BATCH });
  if (result.failed) {
    const [{ source }, searches] = result.counterexample;
    console.error(`Seed ${seed}:\n${source}\n${fc.stringify(searches)}\n`, result.errorInstance);
    process.exitCode = 1;
  }
  if ((batch + 1) % 4 === 0) console.log(`${(batch + 1) * BATCH} models in ${Math.round(process.uptime())} s`);
}
for (const feature of [...features.keys()].sort())
  console.log(`${String(features.get(feature)).padStart(8)} ${feature}`);
console.log(process.exitCode ? "The explorers disagree." : "The explorers agree.");
