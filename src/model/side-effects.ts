/** Whether a quantifier's predicate is known to leave nothing behind, from one call, for the next or for its caller. */
import { running } from "./execute.js";
import { isInert } from "./source/built-ins.js";
import { promisedBy, promisePurity, trust } from "./source/origin.js";
import { isPureInRun } from "./source/watch.js";

/**
 * Promises that a predicate, with every function that it calls, changes nothing outside itself. A quantifier then
 * learns its items apart even where its source does not show that.
 */
export function pure<Item>(predicate: (item: Item) => boolean): (item: Item) => boolean {
  return promisePurity((item: Item) => predicate(item), predicate);
}

trust(pure);

/** True if it was promised, or if neither it nor anything that it can get at, the items included, has side effects. */
export function isKnownPure(predicate: (item: never) => unknown, items: readonly unknown[] = []): boolean {
  if (promisedBy(predicate)) return true;
  return isPureInRun(predicate, running.transaction?.code, running.rule) && isInert(items);
}
