import { encode } from "../values/encode.js";
import { format } from "../values/format.js";
import { type Rename, snapshot } from "../values/snapshot.js";

/** A set with more possible members than this is kept in one slot, not as a bit for each. */
const MAX_MEMBER_SLOTS = 512;

export type Path = readonly unknown[];

/** One cell of the state vector: a node, a link, a budget, a field. */
export interface Slot<T = unknown> {
  readonly index: number;
  /** Names the slot. Renaming the node ids in it gives the slot's image under a permutation. */
  readonly path: Path;
  readonly initial: T;
  /** For a slot that says whether a set holds one member, the last item of `path`. */
  readonly memberOf?: MemberSlots;
}

/** Asks for the model to be lowered again with the value at `path` in a single slot. */
export class Reshape extends Error {
  constructor(readonly path: Path) {
    super(`${describePath(path)} does not keep its shape`);
  }
}

export function describePath(path: Path): string {
  return path.map(format).join(".");
}

/** The slots of one model. The list grows when a set meets a new member. */
export class Slots {
  readonly list: Slot[] = [];
  /** Set rather than thrown, because a handler on the stack could catch it. */
  overflow: Reshape | undefined;
  private readonly byPath = new Map<string, Slot>();
  private readonly sets = new Map<string, MemberSlots>();

  add<T>(path: Path, initial: T, memberOf?: MemberSlots): Slot<T> {
    const slot = { index: this.list.length, path, initial: snapshot(initial), memberOf };
    this.list.push(slot);
    this.byPath.set(encode(path), slot);
    return slot;
  }

  addSet(path: Path): MemberSlots {
    const set = new MemberSlots(this, path, this.sets.size);
    this.sets.set(encode(path), set);
    return set;
  }

  setAt(path: Path): MemberSlots | undefined {
    return this.sets.get(encode(path));
  }

  renamed(slot: Slot, rename: Rename): Slot | undefined {
    const path = snapshot(slot.path, rename);
    if (!slot.memberOf) return this.byPath.get(encode(path));
    return this.setAt(path.slice(0, -1))?.slotFor(path.at(-1));
  }
}

/** A set stored as one boolean slot for each member met so far. */
export class MemberSlots {
  readonly members = new Map<string, Slot<boolean>>();

  constructor(
    private readonly slots: Slots,
    readonly path: Path,
    readonly index: number,
  ) {}

  slotFor(member: unknown): Slot<boolean> {
    const key = encode(member);
    let slot = this.members.get(key);
    if (!slot) {
      slot = this.slots.add([...this.path, snapshot(member)], false, this);
      this.members.set(key, slot);
      if (this.members.size > MAX_MEMBER_SLOTS) this.slots.overflow = new Reshape(this.path);
    }
    return slot;
  }
}
