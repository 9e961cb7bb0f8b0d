/** Long work that yields every few milliseconds, so that whoever drives it can look up, report and stop it. */
export type Task<Result = void> = Generator<void, Result, void>;

/** Hot loops yield when `counter & YIELD_MASK` is 0. */
export const YIELD_MASK = 0xffff;

/** Runs a task to its end, with no pause. */
export function complete<Result>(task: Task<Result>): Result {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
  }
}
