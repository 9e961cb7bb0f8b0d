/** Ending work on this thread by the wall clock, which goes on while a process is stopped and knows no culprit. */
import { createContext, Script } from "node:vm";
import { culpritIn, heartbeat, running } from "../../model/execute.js";
import { SpecError } from "../../model/spec-error.js";

const callWork = new Script("work()");
let context: { work?: () => void } | undefined;

/** Returns false if the work had to be ended, wherever it was. No `finally` in it has run then. */
export function endsWithin(seconds: number, work: () => void): boolean {
  context ??= createContext({});
  context.work = work;
  try {
    callWork.runInContext(context, { timeout: Math.ceil(seconds * 1000), displayErrors: false });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return false;
  } finally {
    context.work = undefined;
  }
}

/** A slice was ended with no one to blame. Its task is lost, and must begin again under the same watchdog. */
export class SliceLost extends Error {}

/** After work was ended: forgets the rule that it was in, and returns the error that would blame that rule. */
export function takeOverrun(seconds: number, outsideRules?: string): SpecError {
  return takeBlame(`did not return within ${seconds} s`, outsideRules);
}

export function takeBlame(fault: string, outsideRules = "A handler"): SpecError {
  const culprit = running.rule ? culpritIn(running.rule, running.transaction) : outsideRules;
  const code = running.transaction?.code;
  running.rule = running.transaction = undefined;
  heartbeat[0] += heartbeat[0] & 1;
  return new SpecError(`${culprit} ${fault}. Look for a loop that never ends.`, { code });
}
