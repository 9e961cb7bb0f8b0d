import { setImmediate, setTimeout } from "node:timers/promises";
import type { Task } from "./task.js";
import type { Watchdog } from "./watchdog/watchdog.js";

const SLICE_MILLISECONDS = 25;

// Taken before any guard on the clock is in place, which would slow it.
const now = performance.now.bind(performance);

/** Set by a task that has nothing to do until this settles. */
let awaited: (() => Promise<unknown>) | undefined;

/** Lets a task that is run in slices wait for other threads or machines. `start` is called between two slices. */
export function* waitFor<Result>(start: () => Promise<Result>): Task<Result> {
  const settled: PromiseSettledResult<Result>[] = [];
  let started: Promise<unknown> | undefined;
  while (settled.length === 0) {
    awaited = () => (started ??= Promise.allSettled([start()]).then((all) => settled.push(...all)));
    yield;
  }
  if (settled[0].status === "rejected") throw settled[0].reason;
  return settled[0].value;
}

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
  let wait: typeof awaited;
  const slice = (): void => {
    awaited = undefined;
    const deadline = now() + SLICE_MILLISECONDS;
    do {
      const step = task.next();
      if (step.done) end = step;
    } while (!end && !awaited && now() < deadline);
    wait = awaited;
  };
  for (;;) {
    await watchdog.run(slice);
    if (end) return end;
    if (wait) await Promise.race([wait(), setTimeout(SLICE_MILLISECONDS)]);
    await setImmediate();
    if (shouldStop()) return undefined;
  }
}
