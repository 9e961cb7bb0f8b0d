import { inspect, types } from "node:util";
import { isOpaque } from "../values/opaque.js";
import { isObject, NotPlainData, TooLarge } from "../values/plain.js";

/** A mistake in a user's spec. The message names the cause and the remedy. */
export class SpecError extends Error {
  override name = "SpecError";
  /** The user's function that is at fault, for an error that is raised after it has returned. */
  readonly code: unknown;

  constructor(message: string, options: { cause?: unknown; code?: unknown } = {}) {
    super(message, options);
    this.code = options.code;
  }
}

/** What V8 and immer say about a write to a frozen value. */
const FROZEN = /read only property|not extensible|^Cannot delete property|has been frozen|minified error nr: 2\b/;

/** Turns whatever was thrown while `what` ran into a SpecError that keeps the original as its cause. */
export function blame(what: string, thrown: unknown, code?: unknown): SpecError {
  return new SpecError(what + accountOf(thrown), { cause: thrown, code });
}

function accountOf(thrown: unknown): string {
  if (thrown instanceof SpecError) return `: ${thrown.message}`;
  if (thrown instanceof TooLarge) return `: ${thrown.message}. Keep less in the state, or declare a bound.`;
  if (thrown instanceof NotPlainData) {
    const place = thrown.path.length > 0 ? ` (at ${thrown.path.slice(0, 8).join(".")})` : "";
    const remedy =
      "Use objects, arrays, Map, Set, Uint8Array, Buffer, Date, Error, strings, numbers, bigints, booleans, null and undefined.";
    return `: ${thrown.message}${place}. ${remedy}`;
  }
  if (!(thrown instanceof Error)) return ` threw ${inspect(thrown)}`;
  if (!FROZEN.test(thrown.message)) return ` threw ${String(thrown)}`;
  const rule = "Guards and properties only read the state, and a handler changes only its own. Copy before you sort.";
  return ` changed a value that is read-only (${thrown.message}). ${rule}`;
}

/** Checks the result of a guard or property, so that a forgotten `return` cannot pass. */
export function expectBoolean(result: unknown, what: string): boolean {
  if (typeof result === "boolean") return result;
  if (isObject(result)) expectSynchronous(result, what);
  if (result === undefined)
    throw new SpecError(`${what} returned nothing. Is a "return" missing? Return true or false.`);
  const found = result === null ? "null" : isObject(result) ? "an object" : `a ${typeof result}`;
  throw new SpecError(`${what} returned ${found}. Return true or false.`);
}

export function expectSynchronous(result: unknown, what: string): void {
  if (typeof result === "function" && !isOpaque(result)) {
    throw new SpecError(`${what} returned a function, which nothing calls. Do the work at once, or in another step.`);
  }
  if (!isObject(result)) return;
  if (result instanceof Promise) result.catch(() => undefined);
  else if (!types.isGeneratorObject(result) && typeof (result as { then?: unknown }).then !== "function") return;
  throw new SpecError(`${what} is async. A step is atomic: remove "async", and model the wait as another step.`);
}
