import type { Json } from "../values/json.js";
import { isObject } from "../values/plain.js";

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
