import { type BuiltIn, unboxed } from "./built-in.js";
import { containerOf, isObject } from "./plain.js";

/** A value on one line, as a person would write it: `{epoch: 2, votes: Set{node1, node2}}`. */
export function format(value: unknown): string {
  if (typeof value === "string") return isWord(value) ? value : JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (!isObject(value)) return Object.is(value, -0) ? "-0" : String(value);
  const pairs = (entries: Iterable<[unknown, unknown]>): string =>
    Array.from(entries, ([key, item]) => `${format(key)}: ${format(item)}`).join(", ");
  switch (containerOf(value, 0)) {
    case "array":
      return `[${(value as unknown[]).map(format).join(", ")}]`;
    case "set":
      return `Set{${Array.from(value as Set<unknown>, format).join(", ")}}`;
    case "map":
      return `Map{${pairs(value as Map<unknown, unknown>)}}`;
    case "builtIn":
      return formatBuiltIn(value as BuiltIn);
    case "record":
      return `{${pairs(Object.entries(value))}}`;
  }
}

/** `Buffer(01ff)`, `Date(2001-02-03T04:05:06.000Z)`, `Error("reset", {code: ECONNRESET})` */
function formatBuiltIn(value: BuiltIn): string {
  const [kind, contents] = unboxed(value);
  if (kind === "date") return `Date(${(value as Date).toJSON() ?? NaN})`;
  if (kind !== "error") return `${kind === "buffer" ? "Buffer" : "Uint8Array"}(${contents})`;
  const { class: maker, message, fields, ...unlisted } = contents;
  const { name = maker, ...others } = { ...fields, ...unlisted } as Record<string, unknown>;
  return `${format(name)}(${JSON.stringify(String(message))}${Object.keys(others).length > 0 ? `, ${format(others)}` : ""})`;
}

/** Whether a string can go without quotes and not be taken for another value. */
function isWord(text: string): boolean {
  return /^[A-Za-z_][\w-]*$/.test(text) && !/^(true|false|null|undefined|NaN|Infinity)$/.test(text);
}
