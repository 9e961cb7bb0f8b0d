import { type BuiltIn, unboxed } from "./built-in.js";
import { isOpaque, labelOfToken, tripToken } from "./opaque.js";
import { containerOf, isBare, NotPlainData, unwatched } from "./plain.js";

/** A string that is equal for two values exactly when their contents are, in whatever order. */
export function encode(value: unknown): string {
  return encodePart(value, 0, true);
}

/** A string that is equal for two values exactly when their contents, their order and their prototypes are. */
export function encodeInOrder(value: unknown): string {
  return encodePart(value, 0, false);
}

/** Whether two values have the same contents. The order of keys, and of the members of a `Set`, does not count. */
export function equal(left: unknown, right: unknown): boolean {
  return Object.is(left, right) || encode(left) === encode(right);
}

export function equalInOrder(left: unknown, right: unknown): boolean {
  return Object.is(left, right) || (typeof left === "object" && encodeInOrder(left) === encodeInOrder(right));
}

function encodePart(value: unknown, depth: number, sorts: boolean): string {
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
      return value === null ? "null" : encodeContainer(sorts ? unwatched(value) : value, depth + 1, sorts);
    default:
      if (isOpaque(value)) return sorts ? tripToken(value) : labelOfToken(value);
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

function encodeContainer(value: object, depth: number, sorts: boolean): string {
  switch (containerOf(value, depth)) {
    case "array": {
      const items = value as unknown[];
      let text = "";
      for (let index = 0; index < items.length; index++) {
        const isHole = items[index] === undefined && !(index in items);
        text += (index === 0 ? "" : ",") + (isHole ? "_" : encodePart(items[index], depth, sorts));
      }
      return `[${text}]`;
    }
    case "set": {
      const members: string[] = [];
      for (const member of value as Set<unknown>) members.push(encodePart(member, depth, sorts));
      return `S[${(sorts ? [...new Set(members)].sort() : members).join()}]`;
    }
    case "map": {
      const entries: string[] = [];
      for (const entry of value as Map<unknown, unknown>) entries.push(encodePart(entry, depth - 1, sorts));
      return `M[${(sorts ? entries.sort() : entries).join()}]`;
    }
    case "builtIn":
      return `I${encodePart(unboxed(value as BuiltIn), depth, sorts)}`;
    case "record": {
      const record = value as Record<string, unknown>;
      let text = "";
      for (const key of sorts ? Object.keys(record).sort() : Object.keys(record)) {
        text += `${text === "" ? "" : ","}${quote(key)}:${encodePart(record[key], depth, sorts)}`;
      }
      return !sorts && isBare(record) ? `B{${text}}` : `{${text}}`;
    }
  }
}

/** The canonical order: numbers by size, then strings, then the rest by their encoding. */
export function compare(left: unknown, right: unknown): number {
  const byKind = rank(left) - rank(right);
  if (byKind !== 0) return byKind;
  const [a, b] = rank(left) < 2 ? [left as string, right as string] : [encode(left), encode(right)];
  return inTextOrder(a, b) || (rank(left) < 2 ? 0 : inTextOrder(encodeInOrder(left), encodeInOrder(right)));
}

function inTextOrder(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

function rank(value: unknown): number {
  if (typeof value === "number" && !Number.isNaN(value)) return 0;
  if (isOpaque(value)) tripToken(value);
  return typeof value === "string" ? 1 : 2;
}
