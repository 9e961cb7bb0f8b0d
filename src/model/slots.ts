import { encode } from "../values/encode.js";
import { format } from "../values/format.js";
import type { Orders, Place } from "../values/places.js";
import { type Rename, snapshot } from "../values/snapshot.js";

/** A set with more possible members than this is kept in one slot, not as a bit for each. */
const MAX_MEMBER_SLOTS = 512;

export type SlotPath = readonly unknown[];

/** One cell of the state vector: a node, a link, a budget, a field. */
export interface Slot<T = unknown> {
  readonly index: number;
  /** Names the slot. Renaming the node ids in it gives the slot's image. */
  readonly path: SlotPath;
  /** A short name that no other slot has. */
  readonly label: string;
  /** How its values are ordered. */
  readonly place: Place;
  readonly initial: T;
  /** For a slot that says whether a set holds one member, the last item of `path`. */
  readonly memberOf?: MemberSlots;
  readonly form?: Form<T>;
}

/** Of a slot whose values keep a canonical form of their own, in which a position may stand for a node. */
export interface Form<T> {
  renamed(value: T, rename: Rename): T;
  /** Like `encodeInOrder`, but quicker, and good only for these slots. */
  keyOf(value: T): string;
  /** Of what the value says about one node, or about all, in terms that no renaming changes. */
  hash(value: T, node?: string): number;
}

/** The value as the slot stores it. */
export function copyFor<T>({ form, place }: Slot<T>, value: T, rename?: Rename): T {
  if (!form) return snapshot(value, rename, place);
  return rename ? form.renamed(value, rename) : value;
}

/** Asks for the model to be lowered again: with the value at `path` in a single slot, or as its `Orders` now say. */
export class Reshape extends Error {
  constructor(readonly path: SlotPath = []) {
    super(`${describePath(path) || "the state"} must be laid out again`);
  }
}

/** The path of a `Reshape` that asks for handlers to be learned with their rules, and not tabled apart. */
export const WITHOUT_REACTIONS: SlotPath = ["reactions"];

export function describePath(path: SlotPath): string {
  return path.map(format).join(".");
}

/** The slots of one model. The list grows when a set meets a new member. */
export class Slots {
  readonly list: Slot[] = [];
  /** Set rather than thrown, because a handler on the stack could catch it. */
  overflow: Reshape | undefined;
  private readonly byPath = new Map<string, Slot>();
  private readonly sets = new Map<string, MemberSlots>();
  private readonly ordersRevision: number;

  /** The values under `pooledKeys`, such as the ids of nodes, are laid out alike. */
  constructor(
    readonly orders: Orders,
    pooledKeys: readonly string[],
  ) {
    for (const key of pooledKeys) orders.pooledKeys.add(key);
    this.ordersRevision = orders.revision;
  }

  /** Throws `Reshape` if these slots no longer suit the model. */
  expectCurrent(): void {
    if (this.overflow) throw this.overflow;
    if (this.orders.revision !== this.ordersRevision) throw new Reshape();
  }

  add<T>(path: SlotPath, initial: T, place = this.orders.root(String(path[0])), memberOf?: MemberSlots): Slot<T> {
    const index = this.list.length;
    const slot = { index, path, label: String(index), place, initial: snapshot(initial, undefined, place), memberOf };
    this.list.push(slot);
    this.byPath.set(encode(path), slot);
    return slot;
  }

  addFormed<T>(path: SlotPath, initial: T, form: Form<T>): Slot<T> {
    return Object.assign(this.add(path, initial), { form });
  }

  addSet(path: SlotPath, initial: Iterable<unknown>, place: Place): MemberSlots {
    const set = new MemberSlots(this, path, this.sets.size, place);
    this.sets.set(encode(path), set);
    for (const member of initial) set.slotFor(member, true);
    return set;
  }

  at(path: SlotPath): Slot | undefined {
    return this.byPath.get(encode(path));
  }

  setAt(path: SlotPath): MemberSlots | undefined {
    return this.sets.get(encode(path));
  }

  renamed(slot: Slot, rename: Rename): Slot | undefined {
    const { path, memberOf } = slot;
    if (!memberOf) return this.at(snapshot(path, rename));
    const member = snapshot(path.at(-1), rename, memberOf.place.items);
    return this.setAt(snapshot(memberOf.path, rename))?.slotFor(member);
  }
}

/** A set stored as one boolean slot for each member met so far. */
export class MemberSlots {
  readonly members = new Map<string, Slot<boolean>>();
  readonly label: string;

  constructor(
    private readonly slots: Slots,
    readonly path: SlotPath,
    readonly index: number,
    readonly place: Place,
  ) {
    this.label = `set ${index}`;
  }

  slotFor(member: unknown, isInitial = false): Slot<boolean> {
    const key = encode(member);
    let slot = this.members.get(key);
    if (!slot) {
      slot = this.slots.add([...this.path, this.stored(member)], isInitial, this.place, this);
      this.members.set(key, slot);
      if (this.members.size > MAX_MEMBER_SLOTS) this.askForOneSlot();
    }
    return slot;
  }

  /** Like `slotFor`, but the order of the member's own keys is met too, even if it has a slot. */
  slotToStore(member: unknown): Slot<boolean> {
    return this.slotFor(this.stored(member));
  }

  /** Has the search start again, with the set in one slot, once the run under way has ended. */
  askForOneSlot(): void {
    this.slots.overflow = new Reshape(this.path);
  }

  private stored(member: unknown): unknown {
    return snapshot(member, undefined, this.place.items);
  }
}
