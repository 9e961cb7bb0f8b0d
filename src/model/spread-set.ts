import { compare, equal } from "../values/encode.js";
import { isObject } from "../values/plain.js";
import { snapshot, thaw } from "../values/snapshot.js";
import { type Opened, refuseChange, type Shape } from "./shape.js";
import { type MemberSlots, Reshape, type Slot } from "./slots.js";
import type { Reader, Transaction } from "./transaction.js";

/** Something that a set could hold. Asking whether it does is a read. */
export interface Candidate<T = unknown> {
  readonly member: T;
  isPresent(): boolean;
  /** The member, for a caller that may go on to change it. */
  lend(): T;
}

const OPENED = Symbol("spread set");

export function spreadSetOf(items: unknown): OpenedSet | undefined {
  return (items as { [OPENED]?: OpenedSet })[OPENED];
}

export function setShape(set: MemberSlots): Shape {
  return {
    open: (reader, writable) => new OpenedSet(set, reader, writable),
    assign: (transaction, value) => assignSet(set, transaction, value),
  };
}

function assignSet(set: MemberSlots, transaction: Transaction, value: unknown): void {
  if (!(value instanceof Set)) throw new Reshape(set.path);
  const present = new Set(Array.from(value, (member) => set.slotFor(member)));
  for (const slot of transaction.membersOf(set)) transaction.write(slot, present.has(slot));
}

function memberIn(slot: Slot): unknown {
  return slot.path.at(-1);
}

/**
 * Looks like a `Set`. Adding, and testing or deleting a primitive, touch one member's slot; anything else loads
 * every member into the real set behind the proxy, which serves from then on.
 */
class OpenedSet implements Opened {
  private readonly real = new Set<unknown>();
  private readonly proxy: Set<unknown> = new Proxy(this.real, { get: (_, key) => this.get(key) });
  /** The changes made before loading, in order. */
  private readonly changes: { member: unknown; present: boolean }[] = [];
  /** In a writable set, the one changeable object that stands for each member, however it is reached. */
  private readonly copies = new Map<Slot, unknown>();
  private readonly lent = new Set<Slot>();
  private loaded = false;

  constructor(
    private readonly slots: MemberSlots,
    private readonly reader: Reader,
    private readonly writable: boolean,
  ) {}

  value(): unknown {
    return this.proxy;
  }

  commit(transaction: Transaction): void {
    if (this.loaded || this.isLentChanged()) return assignSet(this.slots, transaction, snapshot(this.load()));
    for (const { member, present } of this.changes) transaction.write(this.slots.slotFor(snapshot(member)), present);
  }

  /** Undefined once the set differs from its slots. */
  candidates(): Candidate[] | undefined {
    if (!this.isPristine()) return undefined;
    return this.reader.membersOf(this.slots).map((slot) => ({
      member: this.memberAt(slot),
      isPresent: () => this.reader.read(slot),
      lend: () => {
        if (this.writable) this.lent.add(slot);
        return this.memberAt(slot);
      },
    }));
  }

  contains(member: unknown): boolean | undefined {
    return this.isPristine() ? this.reader.read(this.slots.slotFor(member)) : undefined;
  }

  private get(key: string | symbol): unknown {
    if (key === OPENED) return this;
    if (key === "constructor") return Set;
    if (!(key in Set.prototype)) return undefined;
    if (key === "size") return this.load().size;
    if (key === "add" || key === "delete" || key === "clear") {
      if (!this.writable) refuseChange();
    }
    if (key === "add") return (member: unknown) => this.add(member);
    if (key === "has") return (member: unknown) => this.has(member);
    if (key === "delete") return (member: unknown) => this.delete(member);
    const property: unknown = Reflect.get(this.load(), key);
    return typeof property === "function" ? property.bind(this.real) : property;
  }

  private add(member: unknown): Set<unknown> {
    if (this.loaded) this.real.add(member);
    else this.changes.push({ member: asMember(member), present: true });
    return this.proxy;
  }

  private has(member: unknown): boolean {
    if (this.loaded || isObject(member)) return this.load().has(member);
    const change = this.changes.findLast((made) => Object.is(made.member, asMember(member)));
    return change?.present ?? this.reader.read(this.slots.slotFor(asMember(member)));
  }

  private delete(member: unknown): boolean {
    if (this.loaded || isObject(member)) return this.load().delete(member);
    const wasPresent = this.has(member);
    this.changes.push({ member: asMember(member), present: false });
    return wasPresent;
  }

  private isPristine(): boolean {
    return !this.writable || (!this.loaded && this.changes.length === 0 && !this.isLentChanged());
  }

  private isLentChanged(): boolean {
    return [...this.lent].some((slot) => !equal(this.memberAt(slot), memberIn(slot)));
  }

  private memberAt(slot: Slot): unknown {
    if (!this.writable) return memberIn(slot);
    if (!this.copies.has(slot)) this.copies.set(slot, thaw(memberIn(slot)));
    return this.copies.get(slot);
  }

  /** Reads the slots every time: each item of a quantifier must record its own dependence on them. */
  private load(): Set<unknown> {
    const present = this.reader.membersOf(this.slots).filter((slot) => this.reader.read(slot));
    if (this.loaded) return this.real;
    this.loaded = true;
    present.sort((left, right) => compare(memberIn(left), memberIn(right)));
    for (const slot of present) this.real.add(this.memberAt(slot));
    for (const { member, present } of this.changes) this.real[present ? "add" : "delete"](member);
    return this.real;
  }
}

/** A `Set` stores -0 as 0. */
function asMember(member: unknown): unknown {
  return member === 0 ? 0 : member;
}
