/** What counts as plain data, and the error for everything else. */
import { isBuiltIn } from "./built-in.js";

const MAX_NESTING = 200;
/** The items and characters of one value, such as a node's state or a message, at all its levels together. */
export const MAX_SIZE = 1_000_000;

export type Container = "array" | "set" | "map" | "record" | "builtIn";

export class NotPlainData extends Error {
  /** Keys from the outermost value down to the offender; filled in while the error unwinds. */
  readonly path: string[] = [];

  constructor(readonly found: string) {
    super(`${found} is not plain data`);
  }
}

export class TooLarge extends Error {
  constructor() {
    super(`a value has more than ${MAX_SIZE.toLocaleString("en-US")} items and characters in all`);
  }
}

export function containerOf(value: object, depth: number): Container {
  if (depth > MAX_NESTING) throw new NotPlainData(`a cycle, or nesting deeper than ${MAX_NESTING} levels,`);
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return "record";
  if (prototype === Array.prototype) return "array";
  if (prototype === Set.prototype) return "set";
  if (prototype === Map.prototype) return "map";
  if (isBuiltIn(value)) return "builtIn";
  throw new NotPlainData(`an instance of ${value.constructor?.name || "a class"}`);
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Whether it is bytes, a date or an error, and so is to be taken as a whole. `value` must be plain data. */
export function isWhole(value: object): boolean {
  return containerOf(value, 0) === "builtIn";
}

/** The key under which a proxy that watches a container gives the container itself. */
export const UNWATCHED = Symbol("unwatched");

/** A container as it is behind any proxy, for code whose result does not depend on its order. */
export function unwatched<T extends object>(container: T): T {
  return (container as { [UNWATCHED]?: T })[UNWATCHED] ?? container;
}

/** Whether a record inherits nothing, as one from `Object.create(null)` or `Object.groupBy` does. */
export function isBare(record: object): boolean {
  return Object.getPrototypeOf(record) === null;
}

export function emptyLike(record: object): Record<string, unknown> {
  return isBare(record) ? Object.create(null) : {};
}

/** Sets an own property even when the key is `__proto__`. */
export function setOwn(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

export function sameItems(left: readonly unknown[], right: readonly unknown[]): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (!Object.is(left[index], right[index])) return false;
  return true;
}
