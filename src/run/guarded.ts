/** The search watches the user's code that it calls. This does the same for the code that runs outside it. */
import { isAboutRest, type PropertyKind } from "../model/properties.js";
import { withoutChance } from "../model/purity.js";
import { runRepeatable } from "../runtime/watchdog/repeatable.js";

/** Throws a `SpecError` that names `what` if the work gets stuck. It may be ended anywhere, and begun again. */
export function guarded<T>(what: string, seconds: number, work: () => T, { withChance = true } = {}): T {
  let result: T | undefined;
  const watch = (): void => void (result = runRepeatable(what, seconds, work));
  withoutChance(watch, { throughout: !withChance });
  return result as T;
}

/** Showing that a system is at rest means visiting every state that it goes round among, with no tables. */
export function secondsToRetrace(kind: PropertyKind): number {
  return isAboutRest(kind) ? 600 : 30;
}
