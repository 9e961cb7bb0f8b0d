/**
 * `npm run test:long -- [models] [first seed] [processes]`: the random comparison at length, a thousand models to a
 * seed. The seeds are shared out among the processes, and the figures do not depend on how. SIGTERM ends it after
 * the seeds under way. With SHRINK=1 a disagreement is shrunk, which can take minutes.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import fc from "fast-check";

const MODELS_PER_SEED = 1000;
/** The models of one seed, for each of machines and clusters. */
const ROUND = [
  { size: "tiny", numRuns: 460, threadOdds: 600 },
  { size: "small", numRuns: 36, threadOdds: 300 },
  { size: "medium", numRuns: 1, threadOdds: 5 },
  { size: "large", numRuns: 3, threadOdds: 1 },
];
/** And these many more that declare some messages obsolete. */
const DROPPING_MODELS = 5;
const SIZE_CLASSES = [10, 25, 50, 10_000, 100_000];

const add = (figures, name, count = 1) => void (figures[name] = (figures[name] ?? 0) + count);

async function compareRound(seed) {
  // Compiled ahead by `pretest:long`, since a loader's transformed imports slow every hot loop.
  const { explorersAgree, LARGE } = await import("../../.long-run/test/oracle/agreement.js");
  const figures = {};
  const note = ({ states, isSearchedToTheEnd, features }) => {
    for (const feature of features) add(figures, feature);
    add(figures, `states: up to ${String(SIZE_CLASSES.find((most) => states <= most)).padStart(6)}`);
    if (!isSearchedToTheEnd || states <= LARGE) return;
    for (const feature of features) add(figures, `over ${LARGE} states: ${feature}`);
  };
  const report = ([{ source }, searches], error) => {
    console.error(`Seed ${seed}:\n${source}\n${fc.stringify(searches)}\n`, error);
    add(figures, "disagreements");
  };
  const parts = ROUND.flatMap((part) => ["machine", "cluster"].map((kind) => ({ kind, ...part })));
  for (const [position, { numRuns, ...sample }] of parts.entries()) {
    // Each part has a seed of its own, or the parts would begin with the same models.
    const options = { seed: seed * parts.length + position, numRuns, maxSkipsPerRun: 1000 };
    const shrinks = process.env.SHRINK && sample.size !== "large";
    const before = process.cpuUsage();
    const result = await fc.check(explorersAgree(sample, note, shrinks ? undefined : report), options);
    const { user, system } = process.cpuUsage(before);
    add(figures, "CPU seconds", (user + system) / 1e6);
    add(figures, `CPU seconds: ${sample.size} ${sample.kind}s`, (user + system) / 1e6);
    add(figures, `models: ${sample.size} ${sample.kind}s`, result.numRuns);
    add(figures, "models", result.numRuns);
    if (result.failed) report(result.counterexample, result.errorInstance);
  }
  await compareDropping(seed, figures, report);
  return figures;
}

async function compareDropping(seed, figures, report) {
  const { droppingChangesNoVerdict } = await import("../../.long-run/test/oracle/dropping.js");
  const note = (feature) => add(figures, `dropping messages: ${feature}`);
  const result = await fc.check(droppingChangesNoVerdict(note), { seed, numRuns: DROPPING_MODELS });
  add(figures, "dropping messages: further models", result.numRuns);
  if (result.failed) report(result.counterexample, result.errorInstance);
}

async function lead(models = 100_000, firstSeed = 1, processes = 1) {
  const seeds = Array.from({ length: Math.ceil(models / MODELS_PER_SEED) }, (_, at) => firstSeed + at);
  const totals = { disagreements: 0 };
  process.once("SIGTERM", () => seeds.splice(0));
  const keepBusy = async () => {
    const child = fork(new URL(import.meta.url));
    child.on("exit", (code) => code === 0 || process.exit(2));
    for (let seed; (seed = seeds.shift()) !== undefined;) {
      child.send(seed);
      const [figures] = await once(child, "message");
      for (const [name, count] of Object.entries(figures)) add(totals, name, count);
      const large = totals["over 10000 states: compared in full"] ?? 0;
      const times = `${Math.round(process.uptime())} s, ${Math.round(totals["CPU seconds"])} of CPU`;
      console.log(`Seed ${seed}: ${totals.models} models, ${large} over 10,000 states, in ${times}`);
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: processes }, keepBusy));
  for (const name of Object.keys(totals).sort()) console.log(`${totals[name].toFixed(0).padStart(8)} ${name}`);
  console.log(totals.disagreements ? "The explorers disagree." : "The explorers agree.");
  process.exitCode = totals.disagreements ? 1 : 0;
}

if (process.send) process.on("message", async (seed) => process.send(await compareRound(seed)));
else await lead(...process.argv.slice(2).map(Number));
