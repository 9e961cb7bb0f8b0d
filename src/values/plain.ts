/** What counts as plain data, and the error for everything else. */

const MAX_NESTING = 200;
/** The items and characters of one value, such as a node's state or a message, at all its levels together. */
export const MAX_SIZE = 1_000_000;

export type Container = "array" | "set" | "map" | "record";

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
  if (Array.isArray(value)) return "array";
  if (value instanceof Set) return "set";
  if (value instanceof Map) return "map";
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return "record";
  throw new NotPlainData(`an instance of ${value.constructor?.name || "a class"}`);
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Sets an own property even when the key is `__proto__`. */
export function setOwn(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A record's keys in canonical order. Most records come from snapshots, and need no sorting. */
export function sortedKeys(record: object): string[] {
  const keys = Object.keys(record);
  for (let index = 1; index < keys.length; index++) if (keys[index - 1] > keys[index]) return keys.sort();
  return keys;
}
