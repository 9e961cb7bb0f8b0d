import { isObject } from "../values/plain.js";
import { snapshotAfter } from "../values/snapshot.js";
import { copiedAlong, type HiddenReordering } from "./hidden-reordering.js";
import type { Lender } from "./lender.js";
import { describePath, type MemberSlots, type Slot, type SlotPath } from "./slots.js";
import type { Transform } from "./transform.js";

/** Reads one side of a step. */
export interface Reader {
  readonly lender: Lender;
  readonly isRecording: boolean;
  /** Reads the state as it was before the step. */
  readonly before: Reader;
  /** What `viewOnce` has made. */
  views?: Map<SlotPath, unknown>;
  read<T>(slot: Slot<T>): T;
  view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result;
  /** The slots of every member that the set is known to be able to hold. */
  membersOf(set: MemberSlots): Slot<boolean>[];
  /** Whether anything under the path may differ from what it was before the step. */
  differsAt(path: SlotPath): boolean;
}

/** A slot's value, to be read. What the step has changed may be in any order, whatever it was in before. */
export function viewOfSlot<T>(reader: Reader, slot: Slot<T>): T {
  const side = reader.differsAt(slot.path) ? reader : reader.before;
  return side.lender.view(side.read(slot), slot.place, labelOn(side, slot.label));
}

export function labelOn(side: Reader, label: string): string {
  return side === side.before ? label : `${label}'`;
}

/** One object for the part of the state at `path`: the same on both sides of a step that does not change it. */
export function viewOnce<View>(reader: Reader, path: SlotPath, make: (side: Reader) => View): View {
  const side = reader.differsAt(path) ? reader : reader.before;
  let view = (side.views ??= new Map()).get(path);
  if (view === undefined) side.views.set(path, (view = make(side)));
  return view as View;
}

/** A step under way, whose own reads show its writes. */
interface Writer extends Reader {
  readonly effects: ReadonlyMap<Slot, unknown>;
  readonly rewritten: readonly Rewritten[];
  readOld(slot: Slot, view: Transform | undefined): unknown;
}

/** What a step wrote that may be in another order, with the same contents. */
export interface Rewritten {
  readonly path: SlotPath;
  reorderings(): readonly HiddenReordering[];
}

export function isUnder(part: { readonly path: SlotPath }, path: SlotPath): boolean {
  return path.every((key, depth) => part.path[depth] === key);
}

export class Before implements Reader {
  readonly lender: Lender;
  readonly isRecording: boolean;
  readonly before: Reader = this;
  views: Map<SlotPath, unknown> | undefined;

  constructor(protected readonly transaction: Writer) {
    this.lender = transaction.lender;
    this.isRecording = transaction.isRecording;
  }

  read<T>(slot: Slot<T>): T {
    return this.transaction.readOld(slot, undefined) as T;
  }

  view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result {
    return this.transaction.readOld(slot, view) as Result;
  }

  membersOf(set: MemberSlots): Slot<boolean>[] {
    return this.transaction.membersOf(set);
  }

  differsAt(): boolean {
    return false;
  }
}

export class After extends Before {
  override readonly before = this.transaction.before;
  private readonly shared = new Map<Slot, unknown>();

  override read<T>(slot: Slot<T>): T {
    const { transaction, shared } = this;
    const value = transaction.read(slot);
    if (!isObject(value)) return value;
    const reordered = this.reorderedAt(slot.path);
    if (reordered.length === 0 && !transaction.effects.has(slot)) return value;
    // Read every time: each item of a quantifier must record its own dependence on the slot.
    const old = this.before.read(slot);
    if (!shared.has(slot)) shared.set(slot, reordered.reduce(copiedAlong, snapshotAfter(old, value, slot.place)));
    return shared.get(slot) as T;
  }

  override view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result {
    return this.transaction.view(slot, view);
  }

  override differsAt(path: SlotPath = []): boolean {
    for (const slot of this.transaction.effects.keys()) {
      if (isUnder(slot, path) && !Object.is(this.read(slot), this.before.read(slot))) return true;
    }
    return this.reorderedAt(path).length > 0;
  }

  /** The ways to the containers whose order changed. That is not known, so the run is tried both ways on each. */
  private reorderedAt(path: SlotPath): HiddenReordering["keys"][] {
    return this.transaction.rewritten.flatMap((part) => {
      const isReordered = ({ place, keys }: HiddenReordering): boolean =>
        this.lender.exposing([false, true], place, `${describePath([...part.path, ...keys])} reordered`)[0];
      const possible = isUnder(part, path) ? part.reorderings() : [];
      return possible.filter(isReordered).map(({ keys }) => keys);
    });
  }
}
