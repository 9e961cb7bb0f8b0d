import { containerOf, NotPlainData, sortedKeys } from "./plain.js";

/** A string that is equal for two values exactly when their contents are. */
export function encode(value: unknown, depth = 0): string {
  switch (typeof value) {
    case "string":
      return quote(value);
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

/** Keys and names are few and come again and again, so their quoted forms are kept. */
const quoted = new Map<string, string>();
const MOST_QUOTED = 10_000;
const LONGEST_QUOTED = 64;

function quote(text: string): string {
  let known = quoted.get(text);
  if (known === undefined) {
    known = JSON.stringify(text);
    if (quoted.size < MOST_QUOTED && text.length <= LONGEST_QUOTED) quoted.set(text, known);
  }
  return known;
}

function encodeContainer(value: object, depth: number): string {
  switch (containerOf(value, depth)) {
    case "array": {
      let text = "";
      for (const item of value as unknown[]) text += text === "" ? encode(item, depth) : `,${encode(item, depth)}`;
      return `[${text}]`;
    }
    case "set": {
      const members = new Set([...(value as Set<unknown>)].map((member) => encode(member, depth)));
      return `S[${[...members].sort().join()}]`;
    }
    case "map": {
      const entries = [...(value as Map<unknown, unknown>)].map((entry) => encode(entry, depth - 1));
      return `M[${entries.sort().join()}]`;
    }
    case "record": {
      const record = value as Record<string, unknown>;
      let text = "";
      for (const key of sortedKeys(record))
        text += `${text === "" ? "" : ","}${quote(key)}:${encode(record[key], depth)}`;
      return `{${text}}`;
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
