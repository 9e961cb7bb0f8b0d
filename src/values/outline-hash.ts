import { type BuiltIn, unboxed } from "./built-in.js";
import { encode } from "./encode.js";
import { containerOf, isObject } from "./plain.js";

/**
 * A hash of a value in which some strings count only by the colour given to them. Renaming those strings among
 * their own colour leaves it the same, wherever they stand.
 */
export function outlineHash(value: unknown, colourOf: (text: string) => number | undefined): number {
  const colour = typeof value === "string" ? colourOf(value) : undefined;
  if (colour !== undefined) return mix(1, colour);
  if (!isObject(value)) return [...encode(value)].reduce((hash, letter) => mix(hash, letter.charCodeAt(0)), 2);
  const container = containerOf(value, 0);
  if (container === "builtIn") return outlineHash(unboxed(value as BuiltIn), colourOf);
  const parts = container === "record" ? Object.entries(value) : [...(value as Iterable<unknown>)];
  const hashes = parts.map((part) => outlineHash(part, colourOf));
  if (container === "array") return hashes.reduce(mix, 3);
  return mix(
    4,
    hashes.reduce((sum, hash) => (sum + hash) | 0, 0),
  );
}

function mix(hash: number, part: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x9e3779b1) ^ part, 0x85ebca6b);
  return mixed ^ (mixed >>> 15);
}
