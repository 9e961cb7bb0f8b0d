/**
 * `npm run test:long -- [models] [first seed]`: the random comparison at length, a thousand to a seed.
 * Most code here runs too briefly to repay optimising, so the script turns that off.
 */
import fc from "fast-check";
import { createJiti } from "jiti";

const { explorersAgree } = await createJiti(import.meta.url, { interopDefault: false }).import("./agreement.ts");

/** The thousand models of one seed. */
const ROUND = [
  { kind: "machine", size: "tiny", numRuns: 600, threadOdds: 100 },
  { kind: "cluster", size: "tiny", numRuns: 370, threadOdds: 100 },
  { kind: "machine", size: "small", numRuns: 15, threadOdds: 6 },
  { kind: "cluster", size: "small", numRuns: 14, threadOdds: 6 },
  { size: "large", numRuns: 1, threadOdds: 3 },
];

const [models = 100_000, firstSeed = 1] = process.argv.slice(2).map(Number);
const features = new Map();
const note = (feature) => features.set(feature, (features.get(feature) ?? 0) + 1);

for (let compared = 0, seed = firstSeed; compared < models; seed++) {
  for (const { kind = seed % 2 ? "machine" : "cluster", numRuns, ...sample } of ROUND) {
    // Each part has a seed of its own, or the parts would begin with the same models.
    const options = { seed: seed * 1000 + numRuns, numRuns, maxSkipsPerRun: 1000 };
    const result = await fc.check(explorersAgree({ kind, ...sample }, note), options);
    compared += result.numRuns;
    if (!result.failed) continue;
    const [{ source }, searches] = result.counterexample;
    console.error(`Seed ${seed}:\n${source}\n${fc.stringify(searches)}\n`, result.errorInstance);
    process.exitCode = 1;
  }
  console.log(`Seed ${seed}: ${compared} models in ${Math.round(process.uptime())} s`);
}
for (const feature of [...features.keys()].sort())
  console.log(`${String(features.get(feature)).padStart(8)} ${feature}`);
console.log(process.exitCode ? "The explorers disagree." : "The explorers agree.");
