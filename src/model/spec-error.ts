import { NotPlainData } from "../values/plain.js";

/** A mistake in a user's spec. The message names the cause and the remedy. */
export class SpecError extends Error {
  override name = "SpecError";
}

/** Turns whatever was thrown while `what` ran into a SpecError that keeps the original as its cause. */
export function blame(what: string, thrown: unknown): SpecError {
  if (thrown instanceof SpecError) return new SpecError(`${what}: ${thrown.message}`, { cause: thrown });
  if (thrown instanceof NotPlainData) {
    const place = thrown.path.length > 0 ? ` (at ${thrown.path.slice(0, 8).join(".")})` : "";
    const remedy = "Use objects, arrays, Map, Set, strings, numbers, bigints, booleans, null and undefined.";
    return new SpecError(`${what}: ${thrown.message}${place}. ${remedy}`, { cause: thrown });
  }
  return new SpecError(`${what} threw ${String(thrown)}`, { cause: thrown });
}

/** Checks the result of a guard or property, so that a forgotten `return` cannot pass. */
export function expectBoolean(result: unknown, what: string): boolean {
  if (typeof result === "boolean") return result;
  expectSynchronous(result, what);
  throw new SpecError(`${what} returned ${result === null ? "null" : typeof result}. Return true or false.`);
}

export function expectSynchronous(result: unknown, what: string): void {
  if (!(result instanceof Promise)) return;
  result.catch(() => undefined);
  throw new SpecError(`${what} is async. A step is atomic: remove "async", and model the wait as another step.`);
}
