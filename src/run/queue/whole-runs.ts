/** Whole runs, and shares of guided and random searches, done by workers that have a checkout of the spec. */
import assert from "node:assert";
import { once, setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isCutShort } from "../../checkers/checker.js";
import type { Progress } from "../../checkers/exploration.js";
import { fromJson, toJson } from "../../values/json.js";
import { judge } from "../judge.js";
import type { Controls } from "../options.js";
import { untried } from "../perform.js";
import type { PlannedRun } from "../plan.js";
import { problemOf } from "../problem.js";
import { type Hooks, type RunRequest, strategyOf } from "../request.js";
import type { RunResult } from "../result.js";
import { performInOrder } from "../schedule.js";
import type { JobQueue } from "./job-queue.js";

/** After an interrupt, how long a worker has to send what it has found. */
const GRACE_MILLISECONDS = 2500;

export function performOnWorkers(
  queue: JobQueue,
  runs: readonly PlannedRun[],
  request: RunRequest,
  controls: Controls,
): Promise<RunResult[]> {
  const variants = Math.max(1, Math.floor(queue.size / runs.length));
  return performInOrder(runs, controls, (run, hooks) =>
    strategyOf(run, request) === "guided"
      ? race(queue, run, request, hooks, variants)
      : performOnWorker(queue, run, request, hooks),
  );
}

/** Never rejects: whatever goes wrong is the run's `error`. */
export async function performOnWorker(
  queue: JobQueue,
  run: PlannedRun,
  request: RunRequest,
  { signal, onProgress }: Hooks,
): Promise<RunResult> {
  const { spec, from, digests, ...portable } = run;
  assert(from && digests, "Only a spec from a file goes to a worker");
  const evidence = untried(run, request.properties);
  const interrupted = judge(request.command, { ...evidence, stoppedBy: "interrupt" });
  if (signal?.aborted) return interrupted;
  const { share } = request;
  const order = toJson({
    run: { ...portable, from },
    request: { ...request, share: share && { ...share, runs: [share.runs[0]] } },
  });
  const answer = queue.submit(
    { kind: "run", source: from.source, file: from.file, isShipped: from.isShipped ?? false, digests, order },
    {
      wish: () => (signal?.aborted ? undefined : (share?.runs[0] ?? Infinity)),
      onProgress: (progress) => onProgress?.(progress as Progress),
    },
  );
  const listening = new AbortController();
  // Every run that waits for a worker listens.
  if (signal) setMaxListeners(0, signal);
  const overdue = once(signal ?? new EventTarget(), "abort", listening).then(() =>
    setTimeout(GRACE_MILLISECONDS, interrupted, listening),
  );
  try {
    return await Promise.race([answer.then((result) => fromJson(result) as RunResult), overdue]);
  } catch (error) {
    const problem = await problemOf(error);
    return judge(request.command, {
      ...evidence,
      stoppedBy: "error",
      error: { ...problem, message: `${spec.name}: ${problem.message}` },
    });
  } finally {
    listening.abort();
  }
}

/** Guided searches that each go their own way. The first with an answer ends the others. */
async function race(
  queue: JobQueue,
  run: PlannedRun,
  request: RunRequest,
  hooks: Hooks,
  variants: number,
): Promise<RunResult> {
  const won = new AbortController();
  const signal = AbortSignal.any([won.signal, ...(hooks.signal ? [hooks.signal] : [])]);
  const results = Array.from({ length: variants }, (_, variant) =>
    performOnWorker(
      queue,
      run,
      { ...request, variant },
      { signal, onProgress: variant === 0 ? hooks.onProgress : undefined },
    ),
  );
  const violationsIn = ({ properties }: RunResult): number =>
    properties.filter(({ verdict }) => verdict === "violated").length;
  const best = Promise.all(results).then(
    (all) => all.toSorted((one, other) => violationsIn(other) - violationsIn(one))[0],
  );
  const first = await Promise.race(
    results.map((pending) => pending.then((result) => (isCutShort(result.stoppedBy) ? best : result))),
  );
  won.abort();
  return { ...first, threads: variants };
}
