/** Shares one budget of threads between the runs of a command, and within them. */
import pLimit from "p-limit";
import { SpareThreads } from "./budget.js";
import type { Controls } from "./options.js";
import { type Hooks, perform, type RunRequest } from "./perform.js";
import type { PlannedRun } from "./plan.js";
import type { RunResult } from "./result.js";
import { RunThread } from "./run-thread.js";

/** A thread takes about this long to start and load a spec, so a command that is over sooner starts none. */
const THREADS_AFTER_MS = 250;

type Lane = Pick<RunThread, "perform">;

/**
 * While runs are waiting, every thread takes a run of its own, which costs no exchange of states. Threads that find
 * no run left become spare, and a search that has grown wide enough claims them.
 */
export async function performAll(
  runs: readonly PlannedRun[],
  request: RunRequest,
  controls: Controls & { workers: number },
): Promise<RunResult[]> {
  const { workers, signal, onProgress, onRun } = controls;
  const width = runs.every(({ from }) => from) ? Math.max(1, Math.min(workers, runs.length)) : 1;
  const spare = new SpareThreads();
  spare.release(workers - width);

  const here: Lane = {
    perform: (run, _, hooks) => spare.lend((workers) => perform(run, request, { ...hooks, workers })),
  };
  const threads = Array.from({ length: width - 1 }, () => new RunThread(spare));
  const idle: Lane[] = [...threads, here];
  const limit = pLimit(1);
  const widening = setTimeout(() => signal?.aborted || (limit.concurrency = width), THREADS_AFTER_MS);

  const results: RunResult[] = [];
  let announced = 0;
  let waiting = runs.length;
  const performOne = async (run: PlannedRun, index: number): Promise<void> => {
    const name = { spec: run.spec.name, engine: run.engine, scenario: run.scenario };
    const hooks: Hooks = { signal, onProgress: onProgress && ((progress) => onProgress(progress, name)) };
    const lane = idle.pop() as Lane;
    if (--waiting === 0) spare.release(idle.length);
    results[index] = await (signal?.aborted ? here : lane).perform(run, request, hooks);
    if (waiting === 0) spare.release(1);
    else idle.push(lane);
    for (; results[announced]; announced++) onRun?.(results[announced]);
    // Runs that end without ever waiting would otherwise keep out signals, and the timer above.
    await new Promise(setImmediate);
  };
  try {
    await limit.map(runs, performOne);
    return results;
  } finally {
    limit.clearQueue();
    clearTimeout(widening);
    for (const thread of threads) thread.stop();
  }
}
