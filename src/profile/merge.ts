/** Joins what was measured apart: in several nodes, on several links, or by several threads. */
import type { CodeCost } from "../model/meter.js";
import { byCombinations, byValues, type FieldSpread, type MessageSpread, type Profile } from "./profile.js";

type JoinCounts = (one: number, other: number) => number;

export const add: JoinCounts = (one, other) => one + other;

export function mergeFields(fields: readonly FieldSpread[], joinCopies: JoinCounts): FieldSpread[] {
  const join = (one: FieldSpread, other: FieldSpread): FieldSpread => ({
    ...(other.values > one.values ? other : one),
    copies: joinCopies(one.copies, other.copies),
    sampled: one.sampled || other.sampled,
    range: joinRanges(one.range, other.range),
  });
  return merge(fields, ({ owner, name }) => `${owner} ${name}`, join).sort(byValues);
}

export function mergeMessages(messages: readonly MessageSpread[], joinLinks: JoinCounts): MessageSpread[] {
  const join = (one: MessageSpread, other: MessageSpread): MessageSpread => ({
    ...(other.values > one.values ? other : one),
    links: joinLinks(one.links, other.links),
    sampled: one.sampled || other.sampled,
    pile: Math.max(one.pile, other.pile),
    variants: Math.max(one.variants, other.variants),
  });
  return merge(messages, ({ type }) => type, join).sort(byCombinations);
}

/** For the threads of a simulation. Their calls add up; the values that they met overlap, so the most of any counts. */
export function mergeProfiles(profiles: readonly Profile[]): Profile | undefined {
  if (profiles.length < 2) return profiles[0];
  const join = (one: CodeCost, other: CodeCost): CodeCost => ({
    ...one,
    calls: one.calls + other.calls,
    seconds: one.seconds + other.seconds,
  });
  const costs = profiles.flatMap(({ code = [] }) => code);
  const fields = profiles.flatMap((profile) => profile.fields);
  const messages = profiles.flatMap((profile) => profile.messages);
  const code = merge(costs, ({ kind, name }) => `${kind} ${name}`, join);
  return {
    code: profiles[0].code && code.sort((left, right) => right.seconds - left.seconds),
    fields: mergeFields(fields, Math.max),
    messages: mergeMessages(messages, Math.max),
    ordered: [...new Set(profiles.flatMap(({ ordered }) => ordered))],
  };
}

function joinRanges(one: FieldSpread["range"], other: FieldSpread["range"]): FieldSpread["range"] {
  if (!one || !other || one.of !== other.of) return one ?? other;
  return { of: one.of, least: Math.min(one.least, other.least), most: Math.max(one.most, other.most) };
}

function merge<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  join: (one: Item, other: Item) => Item,
): Item[] {
  const merged = new Map<string, Item>();
  for (const item of items) {
    const known = merged.get(keyOf(item));
    merged.set(keyOf(item), known ? join(known, item) : item);
  }
  return [...merged.values()];
}
