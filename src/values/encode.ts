import { containerOf, NotPlainData } from "./plain.js";

/** A string that is equal for two values exactly when their contents are. */
export function encode(value: unknown, depth = 0): string {
  switch (typeof value) {
    case "string":
      return JSON.stringify(value);
    case "number":
      return Object.is(value, -0) ? "-0" : String(value);
    case "bigint":
      return `${value}n`;
    case "boolean":
    case "undefined":
      return String(value);
    case "object":
      return value === null ? "null" : encodeContainer(value, depth + 1);
    default:
      throw new NotPlainData(`a ${typeof value}`);
  }
}

function encodeContainer(value: object, depth: number): string {
  switch (containerOf(value, depth)) {
    case "array":
      return `[${Array.from(value as unknown[], (item) => encode(item, depth)).join()}]`;
    case "set": {
      const members = new Set(Array.from(value as Set<unknown>, (member) => encode(member, depth)));
      return `S[${[...members].sort().join()}]`;
    }
    case "map": {
      const entries = Array.from(value as Map<unknown, unknown>, (entry) => encode(entry, depth - 1));
      return `M[${entries.sort().join()}]`;
    }
    case "record": {
      const record = value as Record<string, unknown>;
      const keys = Object.keys(record).sort();
      return `{${keys.map((key) => `${JSON.stringify(key)}:${encode(record[key], depth)}`).join()}}`;
    }
  }
}

export function equal(left: unknown, right: unknown): boolean {
  return Object.is(left, right) || encode(left) === encode(right);
}

/** The canonical order: numbers by size, then strings, then the rest by their encoding. */
export function compare(left: unknown, right: unknown): number {
  const byKind = rank(left) - rank(right);
  if (byKind !== 0) return byKind;
  const [a, b] = rank(left) < 2 ? [left as string, right as string] : [encode(left), encode(right)];
  return a < b ? -1 : a > b ? 1 : 0;
}

function rank(value: unknown): number {
  if (typeof value === "number" && !Number.isNaN(value)) return 0;
  return typeof value === "string" ? 1 : 2;
}
