/** `auto` with a core to spare: symbolic search has a thread to itself, and the explicit strategies take turns on this one. */
import { SpareThreads } from "../budget.js";
import { perform } from "../perform.js";
import type { PlannedRun } from "../plan.js";
import { type Hooks, type RunRequest, strategyOf } from "../request.js";
import type { RunResult } from "../result.js";
import { RunThread } from "../run-thread.js";
import { Race } from "./race.js";

/** A run that goes on after a violation needs the strategies to share their verdicts, and a profile is of one thread. */
export function suitsRace(run: PlannedRun, request: RunRequest): boolean {
  const { keepGoing, profile, maxStates, maxDepth } = request;
  const isLimited = (maxStates ?? maxDepth) !== undefined;
  return run.from !== undefined && strategyOf(run, request) === "auto" && !keepGoing && !profile && !isLimited;
}

export function performAsRace(run: PlannedRun, request: RunRequest, hooks: Hooks, workers: number): Promise<RunResult> {
  const spare = new SpareThreads();
  const thread = new RunThread(new SpareThreads());
  spare.release(workers - 2);
  return new Race(request, hooks, {
    explicit: (request, hooks) => spare.lend((claim) => perform(run, request, { ...hooks, workers: claim })),
    symbolic: (request, hooks) => thread.perform(run, request, hooks),
    endSymbolic: () => (thread.stop(), spare.release(1)),
  }).perform();
}
