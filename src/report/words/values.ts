/** Messages, events and changes, in a protocol's own words. */
import { isRemoteCall, isRemoteReply } from "../../model/live/calls.js";
import { callText, replyText } from "../../model/live/words.js";
import type { Change } from "../../trace/trace.js";
import { encode, equal } from "../../values/encode.js";
import { format } from "../../values/format.js";
import { isObject } from "../../values/plain.js";

/** A change that takes more characters than this is shown by what it gains and loses, or without the old value. */
const MAX_WHOLE = 36;

/** A message or an event: `AUTH_ACK {epoch: 2}`. */
export function labelOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (isRemoteCall(value)) return callText(value);
  if (isRemoteReply(value)) return replyText(value);
  if (!isObject(value) || !("type" in value) || typeof value.type !== "string") return format(value);
  const { type, ...fields } = value;
  return Object.keys(fields).length > 0 ? `${type} ${format(fields)}` : type;
}

/** An event without its fields. */
export function eventName(event: unknown): string {
  return labelOf(event).split(" {")[0];
}

/** `log[2].term` */
export function pathText(path: readonly unknown[]): string {
  const isWord = (key: unknown): boolean => typeof key === "string" && format(key) === key;
  const part = (key: unknown, at: number): string => {
    if (typeof key === "string" && at === 0) return key;
    return isWord(key) && (typeof path[0] !== "string" || isWord(path[0])) ? `.${key}` : `[${format(key)}]`;
  };
  return path.map(part).join("");
}

/** `epoch 1 → 2`, with the first `skipped` keys of the path left out. */
export function changeText(change: Change, skipped: number): string {
  const name = pathText(change.path.slice(skipped));
  return `${name} ${differenceText(change)}`.trimStart();
}

function differenceText(change: Change): string {
  const { from, to } = change;
  if (!("from" in change)) return `= ${format(to)}`;
  if (!("to" in change)) return "is deleted";
  const whole = `${format(from)} → ${format(to)}`;
  if (whole.length <= MAX_WHOLE) return whole;
  return gainsAndLosses(from, to) ?? (format(from).length > MAX_WHOLE ? `… → ${format(to)}` : whole);
}

function gainsAndLosses(from: unknown, to: unknown): string | undefined {
  const told = (verb: string, items: readonly unknown[]): string[] =>
    items.length > 0 ? [`${verb} ${items.map(format).join(", ")}`] : [];
  if (from instanceof Set && to instanceof Set) {
    const without = (members: Set<unknown>, others: Set<unknown>): unknown[] => {
      const encoded = new Set(Array.from(others, (other) => encode(other)));
      return [...members].filter((member) => !encoded.has(encode(member)));
    };
    return [...told("gains", without(to, from)), ...told("loses", without(from, to))].join(" and ");
  }
  if (!Array.isArray(from) || !Array.isArray(to)) return undefined;
  const shared = Math.min(from.length, to.length);
  if (shared === 0 || !equal(from.slice(0, shared), to.slice(0, shared))) return undefined;
  return [...told("gains", to.slice(shared)), ...told("loses", from.slice(shared))].join();
}

/** `bound 2`, `achievable 3` */
export function fieldTexts(fields: unknown): string[] {
  const isRecord = isObject(fields) && Object.getPrototypeOf(fields) === Object.prototype;
  return isRecord ? Object.entries(fields).map(([name, value]) => `${name} ${format(value)}`) : [format(fields)];
}
