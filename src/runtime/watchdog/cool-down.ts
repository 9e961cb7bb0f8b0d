/**
 * V8 marks a function that has looped for long, and starts to optimize it in the background when it is next entered.
 * In Node 26 that call then hears no request to stop for about 2^30 bytecodes, enough to fill any heap.
 * A call that was ended is likely to be made again, by a restart or by another run, so its marks must be cleared first.
 */
import { setFlagsFromString } from "node:v8";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { running } from "../../model/execute.js";
import { startGuarding } from "../../model/purity.js";
import { endsWithin } from "./timed.js";

/** Long enough to reach the loop, and too short to take much memory. */
const SECONDS = 0.02;
const KEY = "everyrun: threads that are cooling down";

/** V8's flags are the whole process's. Threads that start later inherit this count. */
const cooling = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(4));
setEnvironmentData(KEY, cooling);

/**
 * Takes the blame for a call that was ended. Then it begins that call once more while nothing may be optimized, since
 * to enter a function is to spend its mark.
 */
export function withCoolDown(takeBlame: () => Error): Error {
  const { rule, transaction } = running;
  const error = takeBlame();
  if (!rule || !transaction) return error;
  const again = transaction.repeated();
  Atomics.add(cooling, 0, 1);
  optimizeOnly("no-such-function");
  const stopGuarding = startGuarding();
  Object.assign(running, { rule, transaction: again });
  try {
    endsWithin(SECONDS, () => rule.run(again));
  } catch {
    // How the call ends is for the run that makes it in earnest to find.
  }
  running.rule = running.transaction = undefined;
  stopGuarding();
  if (Atomics.sub(cooling, 0, 1) === 1) optimizeOnly("*");
  return error;
}

function optimizeOnly(names: string): void {
  setFlagsFromString(`--turbo-filter=${names} --maglev-filter=${names}`);
}
