/** Random runs of one model, dealt out over threads. */
import { randomInt } from "node:crypto";
import type { Progress } from "../checkers/exploration.js";
import { distinctIn, mergeSketches } from "../checkers/random/coverage.js";
import { mergeProfiles } from "../profile/merge.js";
import { type Evidence, judge } from "./judge.js";
import type { SimulateOptions } from "./options.js";
import type { RunRequest } from "./request.js";
import type { PlannedRun } from "./plan.js";
import type { RunResult } from "./result.js";
import { nameOf, Scheduler } from "./schedule.js";

const USUAL = { runs: 10_000, seconds: 30 };
const DEFAULT_STEPS = 1000;

export async function simulateAll(
  runs: readonly PlannedRun[],
  request: RunRequest,
  options: SimulateOptions & { workers: number },
  /** Has a share done elsewhere than on this process's threads. */
  delegate?: Scheduler["schedule"],
): Promise<RunResult[]> {
  const { seed = randomInt(2 ** 32), steps = DEFAULT_STEPS, workers, signal, onProgress, onRun } = options;
  const wanted = options.runs ?? Infinity;
  const usual = options.runs === undefined && options.timeoutSeconds === undefined ? USUAL : undefined;
  const scheduler = new Scheduler(workers, workers);
  // The shares of a run must be under way together, or a timeout would apply to each in turn.
  scheduler.widen();
  const schedule = delegate ?? scheduler.schedule.bind(scheduler);
  const results: RunResult[] = [];
  try {
    for (const run of runs) {
      const count = run.from && !signal?.aborted ? Math.min(workers, wanted) : 1;
      const limit = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)).fill(wanted);
      const latest: Progress[] = [];
      const performShare = async (index: number): Promise<RunResult> => {
        const report = (progress: Progress): void => {
          latest[index] = progress;
          if (index === 0)
            onProgress?.({ ...progress, transitions: sum(latest, (one) => one.transitions ?? 0) }, nameOf(run));
        };
        const share = { index, count, seed, steps, variesLength: options.steps === undefined, usual, runs: limit };
        const result = await schedule(run, { ...request, share }, { signal, onProgress: report });
        if (result.error || result.verdict === "violated") limit[0] = Math.min(limit[0], failureIndex(result));
        return result;
      };
      const shares = await Promise.all(Array.from({ length: count }, (_, index) => performShare(index)));
      const result = combine(shares, { seed, steps });
      results.push(result);
      onRun?.(result);
    }
    return results;
  } finally {
    scheduler.close();
  }
}

/** A mistake that no particular run found, such as a model that cannot be built, comes before them all. */
function failureIndex(result: RunResult): number {
  return result.simulation?.failingRun?.index ?? (result.error || result.verdict === "violated" ? 0 : Infinity);
}

function combine(shares: readonly RunResult[], settings: { seed: number; steps: number }): RunResult {
  const first = shares.reduce((best, share) => (failureIndex(share) < failureIndex(best) ? share : best));
  const totals = (of: (share: RunResult) => Readonly<Record<string, number>>): Record<string, number> =>
    Object.fromEntries(Object.keys(of(first)).map((name) => [name, sum(shares, (share) => of(share)[name] ?? 0)]));
  const isReached = (index: number): boolean => shares.some((share) => share.properties[index]?.verdict === "holds");
  const cutShort = shares.find(({ status }) => status === "incomplete");
  const whole: Evidence = {
    ...first,
    properties: first.properties.map((property, index) =>
      isReached(index) ? { ...property, verdict: "holds" } : property,
    ),
    stoppedBy: first.status === "passed" && cutShort ? cutShort.stoppedBy : first.stoppedBy,
    transitions: sum(shares, (share) => share.transitions ?? 0),
    depth: Math.max(...shares.map(({ depth = 0 }) => depth)),
    seconds: Math.max(...shares.map(({ seconds }) => seconds)),
    fired: totals((share) => share.fired),
    cuts: totals((share) => share.cuts),
    initialCuts: shares[0].initialCuts,
    threads: shares.length,
    growing: shares.find(({ growing }) => growing.length > 0)?.growing ?? [],
    profile: mergeProfiles(shares.flatMap(({ profile }) => profile ?? [])),
    simulation: {
      ...settings,
      runs: sum(shares, (share) => share.simulation?.runs ?? 0),
      covered: distinctIn(mergeSketches(shares.flatMap(({ simulation }) => simulation?.sketch ?? []))),
      failingRun: first.simulation?.failingRun,
    },
  };
  return judge("simulate", whole, "sampled");
}

function sum<Item>(items: readonly Item[], of: (item: Item) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}
