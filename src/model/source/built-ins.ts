/** What is known of JavaScript's own functions and data. */
import { types } from "node:util";
import { isObject } from "../../values/plain.js";
import { isProxy, isStandIn } from "../stand-in.js";
import { MUTATORS } from "./expressions.js";
import { heldIn } from "./reach.js";
import { isCode } from "./syntax.js";

const WORLD_METHODS = ["node", "link", "inFlight", "inFlightCount", "connected", "ids", "peers"];

/** Methods that leave inert data as it is, and call nothing but their arguments. */
export const READ_ONLY_METHODS = new Set([
  ...[Array, Set, Map, String, Number]
    .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
    .filter((name) => !MUTATORS.has(name) && name !== "constructor" && !name.startsWith("getOrInsert")),
  ...["hasOwnProperty", "test", "exec", "toArray", "take", "drop"],
  ...WORLD_METHODS,
]);

/** Methods whose result is a new array. */
export const COPYING_METHODS = new Set(
  "map filter slice concat flat flatMap split toSorted toReversed toSpliced with from keys values entries".split(" "),
);

const functionsOf = (owner: object, names = Object.getOwnPropertyNames(owner)): unknown[] =>
  names.filter((name) => name !== "random").map((name) => Object.getOwnPropertyDescriptor(owner, name)?.value);

export const READ_ONLY_FUNCTIONS = new Set<unknown>([
  ...[Boolean, Number, String, BigInt, Array, Set, Map, Error, TypeError, RangeError],
  ...[isNaN, isFinite, parseInt, parseFloat],
  ...[Math, Number, String, JSON].flatMap((owner) => functionsOf(owner)),
  ...functionsOf(Array, ["isArray", "from", "of"]),
  ...functionsOf(Object, ["keys", "values", "entries", "fromEntries", "is", "hasOwn", "groupBy"]),
]);

/** Whether nothing happens when it is read, iterated, converted or asked with a read-only method. */
export function isInert(value: unknown, seen = new Set<object>()): boolean {
  if (isCode(value)) return isStandIn(value);
  if (!isObject(value) || seen.has(value)) return true;
  if (isProxy(value)) return isStandIn(value);
  seen.add(value);
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return (value as unknown[]).every((item) => isInert(item, seen));
  if (isStandIn(value)) return true;
  if (types.isRegExp(value)) return prototype === RegExp.prototype && !value.global && !value.sticky;
  if (types.isTypedArray(value)) return true;
  if (![null, Object.prototype, Set.prototype, Map.prototype].includes(prototype as object)) return false;
  return (
    heldIn(value).every((item) => isInert(item, seen)) &&
    Reflect.ownKeys(value).every((key) => {
      const field = Object.getOwnPropertyDescriptor(value, key);
      return field !== undefined && "value" in field && isInert(field.value, seen);
    })
  );
}
