/** What makes a space large, read afterwards from the values that each slot took. It costs the search nothing. */
import { packetsIn, type Queue } from "../model/cluster/queue.js";
import type { MemberSlots, Slot, SlotPath } from "../model/slots.js";
import type { System } from "../model/system.js";
import { encodeInOrder } from "../values/encode.js";
import { containerOf, isObject, sameItems } from "../values/plain.js";
import { add, mergeFields, mergeMessages } from "./merge.js";
import type { FieldSpread, MessageSpread, Profile } from "./profile.js";

/** How much is read, over all slots and of one: the run may have ended for want of time or memory. */
const MOST_CHARACTERS = 4_000_000;
const MOST_VALUES = 50_000;
const FEWEST_VALUES = 16;

/** How the place of a role's state is named. */
const ROLE_PREFIX = /^nodes\./;

/** The values of one slot: all, or evenly spaced ones from the first to the last. */
interface Sample {
  readonly values: readonly unknown[];
  readonly total: number;
}

type Naming = Pick<FieldSpread, "name" | "owner" | "role" | "path">;

export function spaceOf(system: System, valuesOf: (slot: Slot) => readonly unknown[]): Profile {
  const varying = system.slots.list.filter((slot) => valuesOf(slot).length > 1);
  const whole = varying.filter(({ memberOf }) => !memberOf);
  const sampleOf = (slot: Slot): Sample => sample(valuesOf(slot), MOST_CHARACTERS / whole.length);
  const isLink = (slot: Slot): boolean => slot.path[0] === "link";
  const fields = whole.filter((slot) => !isLink(slot)).flatMap((slot) => fieldsIn(system, slot, sampleOf(slot)));
  const sets = [...new Set(varying.flatMap(({ memberOf }) => memberOf ?? []))].flatMap((set) => {
    const naming = namingOf(system, set, []);
    const members = varying.filter(({ memberOf }) => memberOf === set).length;
    return naming ? [{ ...naming, values: members, sampled: false, copies: 1, byMember: true }] : [];
  });
  const messages = whole.filter(isLink).flatMap((slot) => messagesOn(slot, sampleOf(slot)));
  return {
    fields: mergeFields([...fields, ...sets], add),
    messages: mergeMessages(messages, add),
    ordered: system.orders.kept.map((place) => place.replace(ROLE_PREFIX, "").replace(/^link\.(\*|\(key\))\./, "")),
  };
}

function sample(values: readonly unknown[], characters: number): Sample {
  const total = values.length;
  const affordable = Math.floor(characters / encodeInOrder(values[total - 1]).length);
  const length = Math.max(FEWEST_VALUES, Math.min(MOST_VALUES, affordable));
  if (total <= length) return { values, total };
  return { values: Array.from({ length }, (_, at) => values[Math.round((at * (total - 1)) / (length - 1))]), total };
}

/** Splits a slot's values into fields for as long as they all have the same keys. */
function fieldsIn(system: System, slot: Slot, { values, total }: Sample): FieldSpread[] {
  const split = (column: readonly unknown[], inner: SlotPath): FieldSpread[] => {
    if (column.every((value) => value === column[0])) return [];
    const isNode = slot.path[0] === "node" && inner.length === 0;
    const keys = slot.form
      ? undefined
      : isNode
        ? [...new Set(column.flatMap((state) => Object.keys(Object(state))))]
        : commonKeys(column);
    if (keys) {
      const fieldOf = (key: string): unknown[] =>
        column.map((value) => Object.getOwnPropertyDescriptor(value, key)?.value);
      return keys.flatMap((key) => split(fieldOf(key), [...inner, key]));
    }
    const naming = namingOf(system, slot, inner);
    const count = inner.length === 0 ? total : new Set(column.map(encodeInOrder)).size;
    if (!naming || count < 2) return [];
    const sampled = inner.length > 0 && values.length < total;
    const range = naming.owner === "checker" ? undefined : rangeOf(column);
    return [{ ...naming, values: count, sampled, copies: 1, range }];
  };
  return split(values, []);
}

function commonKeys(column: readonly unknown[]): string[] | undefined {
  const keysOf = (value: unknown): string[] | undefined =>
    isObject(value) && ["array", "record"].includes(containerOf(value, 0)) ? Object.keys(value) : undefined;
  const keys = keysOf(column[0]);
  return keys?.length && column.every((value) => sameItems(keysOf(value) ?? [], keys)) ? keys : undefined;
}

function rangeOf(column: readonly unknown[]): FieldSpread["range"] {
  const measures = {
    value: (value: unknown) => (typeof value === "number" || typeof value === "bigint" ? Number(value) : NaN),
    length: (value: unknown) => (Array.isArray(value) ? value.length : NaN),
    size: (value: unknown) => (value instanceof Set || value instanceof Map ? value.size : NaN),
  };
  for (const of of ["value", "length", "size"] as const) {
    const amounts = column.map(measures[of]).filter(Number.isFinite);
    if (amounts.length < 2) continue;
    const [least, most] = [Math.min, Math.max].map((pick) => amounts.reduce((one, other) => pick(one, other)));
    return { of, least, most };
  }
  return undefined;
}

/** Nothing for a slot that only repeats what others hold. */
function namingOf(system: System, slot: Slot | MemberSlots, inner: SlotPath): Naming | undefined {
  const [root, ...rest] = slot.path.map(String);
  const pooled = (keys: SlotPath): string[] =>
    keys.map(String).map((key) => (/^\d+$/.test(key) || system.orders.pooledKeys.has(key) ? "*" : key));
  if (root === "node") {
    const [role, path] = [slot.place.name.replace(ROLE_PREFIX, ""), pooled(inner)];
    return { name: [role, ...path].join("."), owner: "role", role, path };
  }
  if (root === "ghost" || root === "state") {
    const path = pooled([...rest, ...inner]);
    return { name: [root, ...path].join("."), owner: root === "ghost" ? "ghost" : "machine", path };
  }
  const name = {
    budget: `the budget of ${rest[0]}`,
    health: "whether a node is up",
    partition: "the partition",
    paused: "whether a node is paused",
    time: "the time left on timers and messages",
  }[root];
  return name === undefined ? undefined : { name, owner: "checker", path: [] };
}

function messagesOn({ path }: Slot, { values, total }: Sample): MessageSpread[] {
  const byType = new Map<string, { contents: Set<string>; variants: Set<string>; pile: number }>();
  for (const queue of values) {
    const held = new Map<string, string[]>();
    for (const packet of packetsIn(queue as Queue)) {
      const { type } = packet.message;
      if (!held.has(type)) held.set(type, []);
      held.get(type)?.push(encodeInOrder(packet));
    }
    for (const [type, packets] of held) {
      // Every link starts with none.
      const tally = byType.get(type) ?? { contents: new Set([""]), variants: new Set(), pile: 0 };
      byType.set(type, tally);
      tally.contents.add(packets.join());
      for (const packet of packets) tally.variants.add(packet);
      tally.pile = Math.max(tally.pile, packets.length);
    }
  }
  return Array.from(byType, ([type, { contents, variants, pile }]) => ({
    type,
    values: contents.size,
    sampled: values.length < total,
    links: 1,
    busiest: { from: String(path[1]), to: String(path[2]) },
    pile,
    variants: variants.size,
  }));
}
