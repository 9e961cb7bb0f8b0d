/** Plain data to JSON and back, with nothing lost. What JSON lacks is an object with one key that starts with `$`. */
import { boxed, type BuiltIn, unboxed } from "./built-in.js";
import { containerOf, isObject, setOwn } from "./plain.js";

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
      return [...(value as unknown[])].map(toJson);
    case "set":
      return { $set: Array.from(value as Set<unknown>, toJson) };
    case "map":
      return { $map: Array.from(value as Map<unknown, unknown>, toJson) };
    case "builtIn": {
      const [kind, contents] = unboxed(value as BuiltIn);
      return { [`$${kind}`]: toJson(contents) };
    }
    case "record": {
      const json: Record<string, Json> = {};
      for (const key of Object.keys(value))
        setOwn(json, key[0] === "$" ? `$${key}` : key, toJson(Reflect.get(value, key)));
      return json;
    }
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
  const builtIn = boxed(tag.slice(1), fromJson(contents));
  if (builtIn) return builtIn;
  throw new SyntaxError(`${JSON.stringify(tag)} does not hold a value`);
}
