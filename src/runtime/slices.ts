import { setImmediate } from "node:timers/promises";
import type { Task } from "./task.js";
import type { Watchdog } from "./watchdog/watchdog.js";

const SLICE_MILLISECONDS = 25;

// Taken before any guard on the clock is in place, which would slow it.
const now = performance.now.bind(performance);

/**
 * Runs a task in slices, returning to the event loop between them. `shouldStop` is asked after each.
 * Resolves to undefined if the task was stopped before its end.
 */
export async function runInSlices<Result>(
  task: Task<Result>,
  watchdog: Watchdog,
  shouldStop: () => boolean,
): Promise<{ readonly value: Result } | undefined> {
  let end: { readonly value: Result } | undefined;
  const slice = (): void => {
    const deadline = now() + SLICE_MILLISECONDS;
    do {
      const step = task.next();
      if (step.done) end = step;
    } while (!end && now() < deadline);
  };
  for (;;) {
    await watchdog.run(slice);
    if (end) return end;
    await setImmediate();
    if (shouldStop()) return undefined;
  }
}
