/** A set that is flattened to a slot for each member that it has ever had. */
import { type Collection, readOnly } from "../values/collections.js";
import { compare, equal, equalInOrder } from "../values/encode.js";
import { containerOf, isObject, sameItems, unwatched } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { type HiddenReordering, hiddenReorderings } from "./hidden-reordering.js";
import { holdsSorted } from "./lender.js";
import type { Edit, Shape } from "./shape.js";
import { type MemberSlots, Reshape, type Slot } from "./slots.js";
import { CollectionStandIn } from "./collection-stand-in.js";
import { handlerOf, refuseChange } from "./stand-in.js";
import { labelOn, type Reader, viewOnce } from "./readers.js";
import type { Transaction } from "./transaction.js";

/** Each member that comes with a whole new set outdates all that was learned of the set, so one slot soon does better. */
const MOST_MEMBERS_WHEN_REPLACED = 16;

/** Something that a set could hold. Asking whether it does is a read. */
export interface Candidate<T = unknown> {
  readonly member: T;
  readonly slot: Slot;
  isPresent(): boolean;
}

export function flatSetOf(items: unknown): FlatSet | undefined {
  const handler = isObject(items) ? handlerOf(items) : undefined;
  return handler instanceof FlatSet ? handler : undefined;
}

export class FlatSetShape implements Shape {
  constructor(private readonly slots: MemberSlots) {}

  view(reader: Reader): unknown {
    const { slots } = this;
    return viewOnce(reader, slots.path, (side) =>
      side.lender.usesStandIns
        ? new FlatSet(slots, side, false).proxy
        : side.lender.view(setOf(presentIn(slots, side)), slots.place, labelOn(side, slots.label)),
    );
  }

  edit(transaction: Transaction): Edit {
    const { slots } = this;
    const { before, lender } = transaction;
    if (!lender.usesStandIns) {
      const copy = lender.copy(setOf(presentIn(slots, before)), slots.place, slots.label);
      return { value: () => copy, commit: () => this.assign(transaction, copy) };
    }
    const set = new FlatSet(slots, before, true);
    const commit = (): void => {
      if ((set.hasRemoved && set.hasAdded) || set.hasChangedMember()) this.noteRewritten(transaction);
      if (!set.isDescribedByChanges()) return this.store(transaction, set.data());
      this.noteMembers(transaction, () => set.lentMembers());
      for (const { member, isPresent } of set.changes) transaction.write(slots.slotToStore(member), isPresent);
    };
    return { value: () => set.proxy, commit };
  }

  assign(transaction: Transaction, value: unknown): void {
    const { members, path } = this.slots;
    const known = members.size;
    this.store(transaction, value);
    if (members.size > Math.max(known, MOST_MEMBERS_WHEN_REPLACED)) throw new Reshape(path);
    this.noteRewritten(transaction);
  }

  /** The step may have left the same members in another order. */
  private noteRewritten(transaction: Transaction): void {
    const { slots } = this;
    const reorderings = (): HiddenReordering[] => {
      const [before, after] = [presentIn(slots, transaction.before), presentIn(slots, transaction)];
      return before.length > 1 && sameItems(before, after) ? [{ place: slots.place, keys: [] }] : [];
    };
    if (transaction.options.watchesOrder) transaction.rewritten.push({ path: slots.path, reorderings });
  }

  /** A slot has one member for both sides of a step, so it cannot show that something in that was reordered. */
  private noteMembers(transaction: Transaction, given: () => Iterable<unknown>): void {
    const { slots } = this;
    const isReordered = (member: unknown): boolean => {
      if (!isObject(member) || !holdsSorted(unwatched(member), slots.place.items)) return false;
      const slot = slots.slotFor(member);
      return hiddenReorderings(member, memberIn(slot), slots.place.items).length > 0 && transaction.before.read(slot);
    };
    const reorderings = (): HiddenReordering[] => {
      if ([...given()].some(isReordered)) slots.askForOneSlot();
      return [];
    };
    // A run on plain values cannot tell, and is followed by a probe.
    if (transaction.options.watchesOrder && transaction.isRecording)
      transaction.rewritten.push({ path: slots.path, reorderings });
  }

  private store(transaction: Transaction, value: unknown): void {
    const { slots } = this;
    if (!isObject(value) || containerOf(value, 0) !== "set") throw new Reshape(slots.path);
    const members = snapshot(value as Set<unknown>, undefined, slots.place);
    const present = new Set(Array.from(members, (member) => slots.slotFor(member)));
    for (const slot of transaction.membersOf(slots)) transaction.write(slot, present.has(slot));
    this.noteMembers(transaction, () => unwatched(value) as Set<unknown>);
  }
}

function memberIn(slot: Slot): unknown {
  return slot.path.at(-1);
}

function presentIn(slots: MemberSlots, reader: Reader): Slot[] {
  return reader.membersOf(slots).filter((slot) => reader.read(slot));
}

function setOf(present: readonly Slot[]): Set<unknown> {
  return readOnly(new Set(present.map(memberIn).sort(compare)));
}

/**
 * Adding, and testing or deleting a member, touch that member's slot alone. Anything else loads every member into a
 * set that serves from then on.
 */
class FlatSet extends CollectionStandIn {
  /** Those made before loading, in order. */
  readonly changes: { member: unknown; isPresent: boolean }[] = [];
  /** In a writable set, the one changeable object that stands for each member, however it is reached. */
  private readonly copies = new Map<unknown, unknown>();
  private readonly lent = new Set<Slot>();
  hasAdded = false;
  hasRemoved = false;
  private loaded: Set<unknown> | undefined;

  constructor(
    private readonly slots: MemberSlots,
    private readonly reader: Reader,
    private readonly isWritable: boolean,
  ) {
    super(Set.prototype);
  }

  /** Undefined once the set differs from its slots. */
  candidates(): Candidate[] | undefined {
    if (!this.isPristine()) return undefined;
    const { reader } = this;
    const candidateAt = (slot: Slot): Candidate => ({
      member: this.memberAt(slot),
      slot,
      isPresent: () => reader.read(slot) === true,
    });
    return reader.membersOf(this.slots).map(candidateAt);
  }

  /** The members of some candidates, in the set's order, for a caller that may go on to change them. */
  lend<T>(candidates: Candidate<T>[]): T[] {
    if (this.isWritable) for (const { slot } of candidates) this.lent.add(slot);
    candidates.sort((left, right) => compare(memberIn(left.slot), memberIn(right.slot)));
    const where = `${labelOn(this.reader, this.slots.label)}(${candidates.map(({ slot }) => slot.index).join()})`;
    return this.reader.lender.exposing(candidates, this.slots.place, where).map(({ member }) => member);
  }

  includes(member: unknown): boolean {
    if (this.loaded ? this.isWritable : isObject(member) && !this.isPristine()) return this.load().has(member);
    if (typeof member === "function" || typeof member === "symbol") return this.load().has(member);
    const change = this.changes.findLast((made) => Object.is(made.member, asMember(member)));
    return change?.isPresent ?? this.reader.read(this.slots.slotFor(asMember(member)));
  }

  lentMembers(): unknown[] {
    return Array.from(this.lent, (slot) => this.memberAt(slot));
  }

  hasChangedMember(): boolean {
    return [...this.copies].some(([member, copy]) => !equal(member, copy));
  }

  isDescribedByChanges(): boolean {
    return !this.loaded && [...this.lent].every((slot) => equalInOrder(this.memberAt(slot), memberIn(slot)));
  }

  data(): Collection {
    const loaded = this.load();
    const watched = handlerOf(loaded);
    return watched instanceof CollectionStandIn ? watched.data() : loaded;
  }

  protected expose(): void {
    this.load().keys();
  }

  protected override property(key: string | symbol): unknown {
    if (!this.isWritable && (key === "add" || key === "delete" || key === "clear")) return refuseChange;
    this.hasAdded ||= key === "add";
    this.hasRemoved ||= key === "delete" || key === "clear";
    if (key === "add") return (member: unknown) => this.add(member);
    if (key === "has") return (member: unknown) => this.includes(member);
    if (key === "delete") return (member: unknown) => this.remove(member);
    return super.property(key);
  }

  private add(member: unknown): object {
    if (this.loaded) this.loaded.add(member);
    else this.changes.push({ member: asMember(member), isPresent: true });
    return this.proxy;
  }

  private remove(member: unknown): boolean {
    if (this.loaded || isObject(member)) return this.load().delete(member);
    const wasPresent = this.includes(member);
    this.changes.push({ member: asMember(member), isPresent: false });
    return wasPresent;
  }

  private isPristine(): boolean {
    return !this.isWritable || (this.changes.length === 0 && this.isDescribedByChanges());
  }

  private memberAt(slot: Slot): unknown {
    const { lender } = this.reader;
    const member = memberIn(slot);
    if (!this.isWritable || !isObject(member)) return lender.view(member, this.slots.place.items, slot.label);
    if (!this.copies.has(member)) this.copies.set(member, lender.copy(member, this.slots.place.items, slot.label));
    return this.copies.get(member);
  }

  /** Reads the slots every time: each item of a quantifier must record its own dependence on them. */
  private load(): Set<unknown> {
    const { place } = this.slots;
    const label = labelOn(this.reader, this.slots.label);
    const { lender } = this.reader;
    const present = presentIn(this.slots, this.reader);
    if (this.loaded) return this.loaded;
    for (const slot of present) this.memberAt(slot);
    const stored = setOf(present);
    this.loaded = this.isWritable ? lender.copy(stored, place, label, this.copies) : lender.view(stored, place, label);
    for (const { member, isPresent } of this.changes) this.loaded[isPresent ? "add" : "delete"](member);
    return this.loaded;
  }
}

/** A `Set` stores -0 as 0. */
function asMember(member: unknown): unknown {
  return member === 0 ? 0 : member;
}
