/**
 * Sleep sets (Godefroid), in a form that suits breadth-first search.
 *
 * Most successors are duplicates, made by taking steps that commute in another order. To avoid making them, each
 * state in the frontier carries as its sleep set the "recent" steps: those that could have been the last one on the way to it. A step
 * q is skipped when it commutes with a recent step t of a later rule.
 *
 * Nothing is lost. The state is p·t for some p one level up, so its successor is also (p·q)·t, at the same depth.
 * That step is in turn skipped only for a still later rule, and the rules run out.
 *
 * This holds for each t alone, so a state that is reached in several ways on its level has the recent steps of them all.
 */
import type { MemberSlots, Slot } from "../../model/slots.js";
import type { CodeHeap } from "../code-heap.js";
import { COMMUTES_WITH, COVERED_BY, FOOTPRINT_SIZE, OWN_BIT } from "../nodes.js";

/** Steps with later footprints can be skipped, but cannot be recent. */
const TRACKED = 64;

type Part = Slot | MemberSlots;

interface Footprint {
  readonly at: number;
  readonly rule: number;
  /** What the step reads or writes, and what it writes. */
  readonly touches: ReadonlySet<Part>;
  readonly changes: readonly Part[];
}

export class Footprints {
  private readonly all: Footprint[] = [];
  private readonly byKey = new Map<string, number>();

  constructor(private readonly heap: CodeHeap) {}

  /** Listing a set depends on members still to come, so a write to any member counts as a change to the set. */
  of(rule: number, read: readonly Slot[], listed: readonly MemberSlots[], written: readonly Slot[]): number {
    const key = `${rule}/${[read, listed, written].map((parts) => parts.map((part) => part.index)).join("/")}`;
    let at = this.byKey.get(key);
    if (at === undefined) {
      const touches = new Set<Part>([...read, ...listed, ...written]);
      const changes = [...written, ...written.flatMap((slot) => slot.memberOf ?? [])];
      const isAlike = (other: Footprint): boolean =>
        other.rule === rule &&
        other.touches.size === touches.size &&
        other.changes.length === changes.length &&
        [...touches].every((part) => other.touches.has(part)) &&
        changes.every((part) => other.changes.includes(part));
      at =
        this.all.slice(0, TRACKED).find(isAlike)?.at ??
        this.add({ at: this.heap.allocate(FOOTPRINT_SIZE), rule, touches, changes });
      this.byKey.set(key, at);
    }
    return at;
  }

  private add(added: Footprint): number {
    const position = this.all.push(added) - 1;
    if (position < TRACKED) this.setBit(added.at + OWN_BIT, position);
    for (let earlier = 0; earlier < Math.min(position, TRACKED); earlier++) {
      const other = this.all[earlier];
      if (conflicts(added, other) || conflicts(other, added)) continue;
      this.noteCommuting(added, other, earlier);
      if (position < TRACKED) this.noteCommuting(other, added, position);
    }
    return added.at;
  }

  private noteCommuting(step: Footprint, recent: Footprint, bit: number): void {
    this.setBit(step.at + COMMUTES_WITH, bit);
    if (step.rule < recent.rule) this.setBit(step.at + COVERED_BY, bit);
  }

  private setBit(mask: number, bit: number): void {
    const word = mask + (bit >> 5);
    this.heap.write(word, this.heap.code[word] | (1 << (bit & 31)));
  }
}

function conflicts(writer: Footprint, reader: Footprint): boolean {
  return writer.changes.some((part) => reader.touches.has(part));
}
