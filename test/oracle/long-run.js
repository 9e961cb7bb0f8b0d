/**
 * `npm run test:long -- [models] [first seed] [processes]`: the random comparison at length, a thousand models to a
 * seed. The parts of each seed are shared out among the processes, and the figures do not depend on how. SIGTERM ends
 * it after the parts under way. With SHRINK=1 a disagreement is shrunk, which can take minutes. With
 * STRATEGY=symbolic, guided, disk or race it compares that search alone.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import fc from "fast-check";

const MODELS_PER_SEED = 1000;
/** The models of one seed, for each of machines and clusters. */
const USUAL = [
  { size: "tiny", numRuns: 460, threadOdds: 600 },
  { size: "small", numRuns: 36, threadOdds: 300 },
  { size: "medium", numRuns: 1, threadOdds: 5 },
  { size: "large", numRuns: 3, threadOdds: 1 },
  // These are further models, and are counted apart.
  { size: "small", numRuns: 8, threadOdds: 100, strategy: "guided" },
  { size: "small", numRuns: 8, strategy: "symbolic" },
  { size: "small", numRuns: 4, threadOdds: 100, strategy: "disk" },
  { size: "small", numRuns: 12, threadOdds: 100, claims: "further" },
  { size: "small", numRuns: 3, threadOdds: 100, claims: "further", strategy: "guided" },
  { size: "small", numRuns: 3, claims: "further", strategy: "symbolic" },
  { size: "small", numRuns: 1, threadOdds: 100, claims: "further", strategy: "disk" },
];
const ALONE = [
  { size: "tiny", numRuns: 460, threadOdds: 600 },
  { size: "small", numRuns: 37, threadOdds: 100 },
  { size: "medium", numRuns: 3, threadOdds: 5 },
];
const { STRATEGY = "bfs" } = process.env;
const PARTS = (STRATEGY === "bfs" ? USUAL : ALONE).flatMap((part) =>
  ["machine", "cluster"].map((kind) => ({ kind, strategy: STRATEGY, ...part })),
);
/** And these many more that declare some messages obsolete. */
const DROPPING_MODELS = 5;
/** And these many that keep time, for each of safety and liveness. Those with more states in ticks are passed over. */
const TIMED_MODELS = 10;
const MOST_TICK_STATES = 1000;
const SIZE_CLASSES = [10, 25, 50, 10_000, 100_000];

const add = (figures, name, count = 1) => void (figures[name] = (figures[name] ?? 0) + count);

/** The position after the last part stands for the models that drop messages or keep time. */
async function compareAt({ seed, position }) {
  const figures = {};
  const report = ([{ source }, searches], error) => {
    console.error(`Seed ${seed}:\n${source}\n${fc.stringify(searches)}\n`, error);
    add(figures, "disagreements");
  };
  const result = await (PARTS[position]
    ? comparePart(seed, position, figures, report)
    : compareDropping(seed, figures));
  if (!PARTS[position] && STRATEGY === "bfs") await compareWithTicks(seed, figures);
  if (result.failed) report(result.counterexample, result.errorInstance);
  return figures;
}

async function comparePart(seed, position, figures, report) {
  // Compiled ahead by `pretest:long`, since a loader's transformed imports slow every hot loop.
  const { explorersAgree, LARGE } = await import("../../.long-run/test/oracle/agreement.js");
  const { symbolicAgrees } = await import("../../.long-run/test/oracle/symbolic.js");
  const { guidedAgrees } = await import("../../.long-run/test/oracle/guided.js");
  const { diskAgrees } = await import("../../.long-run/test/oracle/on-disk.js");
  const { raceAgrees } = await import("../../.long-run/test/oracle/race.js");
  const { numRuns, strategy, ...sample } = PARTS[position];
  const agree = {
    bfs: explorersAgree,
    guided: guidedAgrees,
    symbolic: symbolicAgrees,
    disk: diskAgrees,
    race: raceAgrees,
  }[strategy];
  const isFurther = strategy !== STRATEGY || sample.claims !== undefined;
  const note = ({ states, isSearchedToTheEnd, features }) => {
    if (isFurther) return;
    for (const feature of features) add(figures, feature);
    add(figures, `states: up to ${String(SIZE_CLASSES.find((most) => states <= most)).padStart(6)}`);
    if (!isSearchedToTheEnd || states <= LARGE) return;
    for (const feature of features) add(figures, `over ${LARGE} states: ${feature}`);
  };
  // Each part has a seed of its own, or the parts would begin with the same models.
  const options = { seed: seed * PARTS.length + position, numRuns, maxSkipsPerRun: 1000 };
  const shrinks = process.env.SHRINK && sample.size !== "large";
  const before = process.cpuUsage();
  const result = await fc.check(agree(sample, note, shrinks ? undefined : report), options);
  const { user, system } = process.cpuUsage(before);
  const part = isFurther ? `${strategy}${sample.claims ? ", further claims" : ""}` : `${sample.size} ${sample.kind}s`;
  const counts = isFurther ? [`further models: ${part}`] : ["models", `models: ${part}`];
  for (const name of ["CPU seconds", `CPU seconds: ${part}`]) add(figures, name, (user + system) / 1e6);
  for (const name of counts) add(figures, name, result.numRuns);
  return result;
}

async function compareDropping(seed, figures) {
  const { droppingChangesNoVerdict, symbolicSearches } = await import("../../.long-run/test/oracle/dropping.js");
  const note = (feature) => add(figures, `dropping messages: ${feature}`);
  const { diskSearches } = await import("../../.long-run/test/oracle/on-disk.js");
  const claim = droppingChangesNoVerdict(note, { symbolic: symbolicSearches, disk: diskSearches(100) }[STRATEGY]);
  const result = await fc.check(claim, { seed, numRuns: DROPPING_MODELS });
  add(figures, "dropping messages: further models", result.numRuns);
  return result;
}

async function compareWithTicks(seed, figures) {
  const { compareTimed, seedsFrom } = await import("../../.long-run/test/oracle/timed/compare.js");
  const { compareTimedLiveness } = await import("../../.long-run/test/oracle/timed/liveness.js");
  for (const own of seedsFrom(seed * TIMED_MODELS, TIMED_MODELS)) {
    for (const compare of [compareTimed, compareTimedLiveness]) {
      const features = await compare(own, MOST_TICK_STATES).catch((error) => {
        console.error(`${compare.name}(${own}):\n`, error);
        add(figures, "disagreements");
        return [];
      });
      if (features.length > 0) add(figures, "keeping time: further models");
      for (const feature of new Set(features)) add(figures, `keeping time: ${feature}`);
    }
  }
}

function progress({ models, "over 10000 states: compared in full": large = 0, "CPU seconds": cpu }) {
  const times = `${Math.round(process.uptime())} s, ${Math.round(cpu)} of CPU`;
  return `${models} models so far, ${large} over 10,000 states, in ${times}`;
}

async function lead(models = 100_000, firstSeed = 1, processes = 1) {
  const seeds = Array.from({ length: Math.ceil(models / MODELS_PER_SEED) }, (_, at) => firstSeed + at);
  const jobs = seeds.flatMap((seed) => [...PARTS.keys(), PARTS.length].map((position) => ({ seed, position })));
  const totals = { disagreements: 0 };
  process.once("SIGTERM", () => jobs.splice(0));
  const keepBusy = async () => {
    const child = fork(new URL(import.meta.url));
    child.on("exit", (code) => code === 0 || process.exit(2));
    for (let job; (job = jobs.shift());) {
      child.send(job);
      const [figures] = await once(child, "message");
      for (const [name, count] of Object.entries(figures)) add(totals, name, count);
      if (job.position === PARTS.length) console.log(`Seed ${job.seed}: ${progress(totals)}`);
    }
    child.disconnect();
  };
  await Promise.all(Array.from({ length: processes }, keepBusy));
  for (const name of Object.keys(totals).sort()) console.log(`${totals[name].toFixed(0).padStart(8)} ${name}`);
  console.log(totals.disagreements ? "The explorers disagree." : "The explorers agree.");
  process.exitCode = totals.disagreements ? 1 : 0;
}

if (process.send) process.on("message", async (job) => process.send(await compareAt(job)));
else await lead(...process.argv.slice(2).map(Number));
