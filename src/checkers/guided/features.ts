import { packetsIn, type Queue } from "../../model/cluster/queue.js";
import type { Slot } from "../../model/slots.js";
import type { TransitionRelation } from "../../tables/index.js";
import { encode, equal } from "../../values/encode.js";
import { outlineHash } from "../../values/outline-hash.js";
import { scramble } from "../../values/scramble.js";

/** Slots that only follow from the others, or count something down, and so show nothing new. */
const BOOKKEEPING: readonly unknown[] = ["budget", "messages in flight", "time"];
const NO_PART = -1;

interface Reading {
  readonly slot: Slot;
  readonly part: number;
  /** For a link, the parts that are its ends. */
  readonly ends: readonly [number, number] | undefined;
  readonly colourOf: (text: string) => number | undefined;
  readonly exactPath: number;
  /** By id. The hash of the initial value is 0. */
  readonly hashes: number[];
  readonly messages: number[];
  /** By id: a field's number and a hash, for each field that is not as it began. */
  readonly fields: (readonly number[])[];
}

/**
 * What the heuristics see of a state: a hash for each of its parts, and how many messages are in flight. A part is a
 * node, all that a machine keeps under one index, or else a field. Hashes are of values and not of ids, and no
 * permutation of symmetric nodes changes them, so they do not depend on what was learned first.
 */
export class Features {
  /** Of the state last read. A part that is as it began has 0. */
  parts = new Int32Array(0);
  /** The same for each field, over all the parts that have it: all logs, say. */
  fields = new Int32Array(0);
  messages = 0;
  /** Tells most states apart, to put them in an order that repeats. */
  fingerprint = 0;
  private readonly readings: Reading[] = [];
  private readonly partByName = new Map<string, number>();
  private readonly fieldByName = new Map<string, number>();
  private readonly groupOf: ReadonlyMap<unknown, number>;
  private ids = new Int32Array(0);

  constructor(private readonly relation: TransitionRelation) {
    this.groupOf = new Map(relation.system.symmetric.flatMap((group, index) => group.map((node) => [node, index])));
  }

  read(states: Int32Array, start: number): void {
    if (this.readings.length < this.relation.system.slots.list.length) this.addSlots();
    const { readings, parts, ids } = this;
    this.relation.unpack(states, start, ids);
    parts.fill(0);
    this.fields.fill(0);
    let [messages, invariant, exact] = [0, 0, 0];
    for (let slot = 0; slot < ids.length; slot++) {
      const id = ids[slot];
      if (id === 0) continue;
      const reading = readings[slot];
      if (id >= reading.hashes.length) this.addValues(reading);
      const hash = reading.hashes[id];
      const { part, ends } = reading;
      if (part !== NO_PART) parts[part] += hash;
      const changes = reading.fields[id];
      for (let at = 0; at < changes.length; at += 2) this.fields[changes[at]] += changes[at + 1];
      if (ends) messages += reading.messages[id];
      // Nodes come before links, so both ends are known by now.
      invariant = (invariant + scramble(ends ? (hash + 3 * parts[ends[0]] + 5 * parts[ends[1]]) | 0 : hash)) | 0;
      exact ^= Math.imul(hash, reading.exactPath);
    }
    this.messages = messages;
    this.fingerprint = (invariant << 12) | (exact >>> 20);
  }

  private addSlots(): void {
    const { list } = this.relation.system.slots;
    for (const slot of list.slice(this.readings.length)) {
      const [kind, from, to] = slot.path;
      const isLink = kind === "link";
      const owner = isLink ? from : ownerOf(slot, this.groupOf);
      this.readings.push({
        slot,
        part: isLink || BOOKKEEPING.includes(kind) ? NO_PART : this.partNamed(owner ?? fieldOf(slot)),
        ends: isLink ? [this.partNamed(from), this.partNamed(to)] : undefined,
        colourOf: (text) => (text === owner && this.groupOf.has(text) ? -1 : this.groupOf.get(text)),
        exactPath: outlineHash(slot.path, () => undefined) | 1,
        hashes: [0],
        messages: [0],
        fields: [[]],
      });
    }
    this.ids = new Int32Array(list.length);
    this.parts = new Int32Array(this.partByName.size);
  }

  private partNamed(name: unknown): number {
    return numberIn(this.partByName, name);
  }

  private addValues(reading: Reading): void {
    const { slot, ends, colourOf, hashes, messages, fields } = reading;
    for (const value of this.relation.valuesOf(slot).slice(hashes.length)) {
      hashes.push(slot.form?.hash(value) ?? outlineHash([slot.path, value], colourOf));
      if (ends) messages.push(packetsIn(value as Queue).length);
      fields.push(reading.part === NO_PART ? [] : this.fieldsIn(reading, value));
    }
  }

  private fieldsIn({ slot, colourOf }: Reading, value: unknown): number[] {
    const path = (slot.memberOf?.path ?? slot.path).filter((key) => typeof key !== "number" && !this.groupOf.has(key));
    if (path[0] !== "node")
      return [this.fieldNamed(path[0] === "health" ? path[0] : path), outlineHash([slot.path, value], colourOf)];
    const initial = slot.initial as Record<string, unknown>;
    return Object.entries(value as object).flatMap(([name, field]) =>
      equal(field, initial[name]) ? [] : [this.fieldNamed(name), outlineHash([slot.path, name, field], colourOf)],
    );
  }

  private fieldNamed(name: unknown): number {
    const field = numberIn(this.fieldByName, name);
    if (field === this.fields.length) this.fields = Int32Array.of(...this.fields, 0);
    return field;
  }
}

function numberIn(numbers: Map<string, number>, name: unknown): number {
  const key = encode(name);
  const number = numbers.get(key) ?? numbers.size;
  numbers.set(key, number);
  return number;
}

/** The node or the index that a slot belongs to. The members of a set belong to the set. */
function ownerOf({ path, memberOf }: Slot, symmetric: ReadonlyMap<unknown, number>): unknown {
  if (path[0] === "node" || path[0] === "health" || path[0] === "paused") return path[1];
  if (path[0] === "ghost") return undefined;
  return (memberOf?.path ?? path).find((key) => typeof key === "number" || symmetric.has(key));
}

function fieldOf({ path, memberOf }: Slot): unknown {
  return (memberOf?.path ?? path).slice(0, 2);
}
