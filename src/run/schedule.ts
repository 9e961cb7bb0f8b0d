/** Shares one budget of threads between the runs of a command, and within them. */
import assert from "node:assert";
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { SpareThreads } from "./budget.js";
import type { Controls, RunName } from "./options.js";
import { perform } from "./perform.js";
import type { Hooks, RunRequest } from "./request.js";
import type { PlannedRun } from "./plan.js";
import { performAsRace, suitsRace } from "./race/index.js";
import type { RunResult } from "./result.js";
import { RunThread } from "./run-thread.js";

/** A thread takes about this long to start and load a spec, so a command that is over sooner starts none. */
const THREADS_AFTER_MS = 250;

type Lane = Pick<RunThread, "perform">;

/**
 * Gives each job, a run or a share of a simulation, a lane: this thread or another. While jobs are waiting every lane
 * takes one of its own, which costs no exchange of states. Lanes with no job left become spare, and a search that has
 * grown wide enough claims them.
 */
export class Scheduler {
  private readonly limit = pLimit(1);
  private readonly spare = new SpareThreads();
  private readonly here: Lane = {
    perform: (run, request, hooks) => this.spare.lend((workers) => perform(run, request, { ...hooks, workers })),
  };
  private readonly threads: RunThread[];
  private readonly idle: Lane[];
  private released = 0;

  constructor(
    private readonly workers: number,
    private readonly lanes: number,
  ) {
    this.threads = Array.from({ length: lanes - 1 }, () => new RunThread(this.spare));
    this.idle = [...this.threads, this.here];
  }

  /** Until this is called, the jobs take turns on this thread. */
  widen(): void {
    this.limit.concurrency = this.lanes;
  }

  schedule(run: PlannedRun, request: RunRequest, hooks: Hooks): Promise<RunResult> {
    return this.limit(async () => {
      // This thread has the spec already, and is the only one that can run a spec which came as an object.
      const [lane] = this.idle.splice(this.idle.includes(this.here) ? this.idle.indexOf(this.here) : -1, 1);
      assert(lane, "No more jobs are under way than there are lanes");
      this.releaseSpare();
      const result = await (hooks.signal?.aborted ? this.here : lane).perform(run, request, hooks);
      this.idle.push(lane);
      this.releaseSpare();
      // Runs that end without ever waiting would otherwise keep out signals and timers.
      await setImmediate();
      return result;
    });
  }

  close(): void {
    this.limit.clearQueue();
    for (const thread of this.threads) thread.stop();
  }

  private releaseSpare(): void {
    const spare = this.workers - this.lanes + (this.limit.pendingCount === 0 ? this.idle.length : 0);
    this.spare.release(spare - this.released);
    this.released = spare;
  }
}

export async function performAll(
  runs: readonly PlannedRun[],
  request: RunRequest,
  controls: Controls & { workers: number },
): Promise<RunResult[]> {
  const { workers, signal } = controls;
  if (workers > 1 && runs.length === 1 && suitsRace(runs[0], request))
    return performInOrder(runs, controls, (run, hooks) => performAsRace(run, request, hooks, workers));
  const lanes = runs.every(({ from }) => from) ? Math.max(1, Math.min(workers, runs.length)) : 1;
  const scheduler = new Scheduler(workers, lanes);
  const widening = setTimeout(() => signal?.aborted || scheduler.widen(), THREADS_AFTER_MS);
  try {
    return await performInOrder(runs, controls, (run, hooks) => scheduler.schedule(run, request, hooks));
  } finally {
    clearTimeout(widening);
    scheduler.close();
  }
}

/** Starts every run, and announces the results in the order of the runs. */
export async function performInOrder(
  runs: readonly PlannedRun[],
  { signal, onProgress, onRun }: Controls,
  start: (run: PlannedRun, hooks: Hooks) => Promise<RunResult>,
): Promise<RunResult[]> {
  const results: RunResult[] = [];
  let announced = 0;
  const performOne = async (run: PlannedRun, index: number): Promise<void> => {
    const hooks: Hooks = { signal, onProgress: onProgress && ((progress) => onProgress(progress, nameOf(run))) };
    results[index] = await start(run, hooks);
    for (; results[announced]; announced++) onRun?.(results[announced]);
  };
  await Promise.all(runs.map(performOne));
  return results;
}

export function nameOf({ spec, engine, scenario }: PlannedRun): RunName {
  return { spec: spec.name, engine, scenario };
}
