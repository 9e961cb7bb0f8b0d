import { setImmediate } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import { running } from "../model/execute.js";
import { withoutChance } from "../model/purity.js";
import { SpecError } from "../model/spec-error.js";
import type { Task } from "./task.js";

const SLICE_MILLISECONDS = 25;

/** User code did not return. */
class Overrun extends SpecError {}

// Taken before any guard on the clock is in place, which would slow it.
const now = performance.now.bind(performance);
const callSlice = new Script("slice()");
let watchdogContext: { slice?: () => void } | undefined;

/**
 * Runs a task in slices, returning to the event loop between them. `shouldStop` is asked after each.
 * Resolves to undefined if the task was stopped before its end.
 */
export async function runInSlices<Result>(
  task: Task<Result>,
  handlerSeconds: number,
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
    withoutChance(() => watched(slice, handlerSeconds));
    if (end) return end;
    await setImmediate();
    if (shouldStop()) return undefined;
  }
}

/** A script's timeout is the one way to end a loop on this thread from outside. */
export function watched(slice: () => void, seconds: number, outsideRules = "A handler"): void {
  watchdogContext ??= createContext({});
  watchdogContext.slice = slice;
  try {
    callSlice.runInContext(watchdogContext, { timeout: Math.ceil(seconds * 1000), displayErrors: false });
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const culprit = running.rule?.title ?? outsideRules;
    const code = running.transaction?.code;
    running.rule = running.transaction = undefined;
    throw new Overrun(`${culprit} did not return within ${seconds} s. Look for a loop that never ends.`, { code });
  } finally {
    watchdogContext.slice = undefined;
  }
}
