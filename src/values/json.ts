/** Plain data to JSON and back, with nothing lost. What JSON lacks is an object with one key that starts with `$`. */
import { boxed, type BuiltIn, unboxed } from "./built-in.js";
import { containerOf, isBare, isObject, setOwn } from "./plain.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

const SPECIAL_NUMBERS = ["NaN", "Infinity", "-Infinity", "-0"];

export function toJson(value: unknown): Json {
  return converted(value, false);
}

/** It also tells a hole in an array from `undefined`, and a record that inherits nothing from any other. */
export function toExactJson(value: unknown): Json {
  return converted(value, true);
}

function converted(value: unknown, isExact: boolean): Json {
  const partOf = (part: unknown): Json => converted(part, isExact);
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $bigint: String(value) };
  if (Object.is(value, -0)) return { $number: "-0" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (!isObject(value)) return value as Json;
  switch (containerOf(value, 0)) {
    case "array":
      return [...(value as unknown[])].map((item, at) => (isExact && !(at in value) ? { $hole: true } : partOf(item)));
    case "set":
      return { $set: Array.from(value as Set<unknown>, partOf) };
    case "map":
      return { $map: Array.from(value as Map<unknown, unknown>, partOf) };
    case "builtIn": {
      const [kind, contents] = unboxed(value as BuiltIn);
      return { [`$${kind}`]: partOf(contents) };
    }
    case "record": {
      const json: Record<string, Json> = {};
      for (const key of Object.keys(value))
        setOwn(json, key[0] === "$" ? `$${key}` : key, partOf(Reflect.get(value, key)));
      return isExact && isBare(value) ? { $bare: json } : json;
    }
  }
}

/** Throws a `SyntaxError` on a tag that `toJson` does not write. */
export function fromJson(json: unknown): unknown {
  if (!isObject(json)) return json;
  if (Array.isArray(json)) return itemsOf(json);
  const entries = Object.entries(json);
  const tagged = entries.find(([key]) => /^\$(?!\$)/.test(key));
  if (tagged) return untag(tagged[0], tagged[1]);
  return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$/, ""), fromJson(item)]));
}

function itemsOf(json: readonly unknown[]): unknown[] {
  const items: unknown[] = [];
  for (const item of json) {
    if (isObject(item) && "$hole" in item) items.length++;
    else items.push(fromJson(item));
  }
  return items;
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
  if (tag === "$bare" && isObject(contents)) return Object.setPrototypeOf(fromJson(contents), null);
  const builtIn = boxed(tag.slice(1), fromJson(contents));
  if (builtIn) return builtIn;
  throw new SyntaxError(`${JSON.stringify(tag)} does not hold a value`);
}
