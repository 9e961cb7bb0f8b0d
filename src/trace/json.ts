/** Plain data to JSON and back, with nothing lost. What JSON lacks is an object with one key that starts with `$`. */
import { containerOf, isObject } from "../values/plain.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

const SPECIAL_NUMBERS = ["NaN", "Infinity", "-Infinity", "-0"];

export function toJson(value: unknown): Json {
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $bigint: String(value) };
  if (Object.is(value, -0)) return { $number: "-0" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (!isObject(value)) return value as Json;
  switch (containerOf(value, 0)) {
    case "array":
      return Array.from(value as unknown[], toJson);
    case "set":
      return { $set: Array.from(value as Set<unknown>, toJson) };
    case "map":
      return { $map: Array.from(value as Map<unknown, unknown>, toJson) };
    case "record":
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.replace(/^\$/, "$$$$"), toJson(item)]));
  }
}

/** Throws a `SyntaxError` on a tag that `toJson` does not write. */
export function fromJson(json: unknown): unknown {
  if (!isObject(json)) return json;
  if (Array.isArray(json)) return json.map(fromJson);
  const entries = Object.entries(json);
  const tagged = entries.find(([key]) => /^\$(?!\$)/.test(key));
  if (tagged) return untag(tagged[0], tagged[1]);
  return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$/, ""), fromJson(item)]));
}

function untag(tag: string, contents: unknown): unknown {
  const isPair = (entry: unknown): boolean => Array.isArray(entry) && entry.length === 2;
  if (tag === "$undefined") return undefined;
  if (tag === "$bigint" && typeof contents === "string") return BigInt(contents);
  if (tag === "$number" && SPECIAL_NUMBERS.includes(contents as string)) return Number(contents);
  if (tag === "$set" && Array.isArray(contents)) return new Set(contents.map(fromJson));
  if (tag === "$map" && Array.isArray(contents) && contents.every(isPair)) {
    return new Map(fromJson(contents) as [unknown, unknown][]);
  }
  throw new SyntaxError(`${JSON.stringify(tag)} does not hold a value`);
}

const WIDTH = 120;

/** Indented JSON in which whatever fits on a line stays on one, so that a trace reads well in a diff. */
export function printJson(json: Json): string {
  return `${layOut(json, "", 0)}\n`;
}

function layOut(json: Json, indent: string, taken: number): string {
  const flat = JSON.stringify(json);
  if (!isObject(json) || indent.length + taken + flat.length < WIDTH || flat.length === 2) return flat;
  const inner = `${indent}  `;
  const lines = Object.entries(json).map(([key, item]) => {
    const label = Array.isArray(json) ? "" : `${JSON.stringify(key)}: `;
    return inner + label + layOut(item, inner, label.length);
  });
  return `${flat[0]}\n${lines.join(",\n")}\n${indent}${flat.at(-1)}`;
}

/** Leaves out the optional fields that have no value, which JSON would otherwise spell out. */
export function defined<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}
