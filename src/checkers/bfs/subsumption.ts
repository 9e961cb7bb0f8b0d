/**
 * Inclusion of state classes. Whatever can follow a class can follow a larger one with the same other slots, in as many
 * steps. So a state is not walked if a larger one is stored at its depth or above. That keeps every violation of safety
 * at its depth, but not the cycles or the dead ends.
 */
import type { Timing } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { type StateBatch, StateStore } from "../../store/index.js";
import type { SlotMask, TransitionRelation } from "../../tables/index.js";
import { Column } from "../column.js";

const NONE = -1;
const STATES_PER_BATCH = 4096;

export class Subsumption {
  /** By state: the id of its class, and the next in its family's list of largest classes. */
  private readonly classIds = new Column();
  private readonly next = new Column();
  private readonly isCovered = new Column();
  /** By family, which is all the states that differ only in their class: the first in that list. */
  private readonly largest = new Column();
  /** Numbers the families, by a state with its class left out. */
  private families: { readonly mask: SlotMask; readonly store: StateStore } | undefined;
  private readonly classes: readonly unknown[];
  private sifted = 0;
  private kept = new Int32Array(0);

  constructor(
    private readonly relation: TransitionRelation,
    private readonly timing: Timing,
    private readonly store: StateStore,
  ) {
    this.classes = relation.valuesOf(timing.slot);
  }

  /** Takes in the states of a new level. */
  *sift(): Task {
    const { mask, store: families } = yield* this.currentFamilies();
    const { words } = mask;
    const keys = new Int32Array(STATES_PER_BATCH * words);
    const numbers = new Int32Array(STATES_PER_BATCH);
    for (const levelStart = this.sifted; this.sifted < this.store.size; yield) {
      const first = this.sifted;
      const { states, from, to } = this.store.batch(first, Math.min(this.store.size, first + STATES_PER_BATCH));
      const count = to - from;
      for (let index = 0; index < count; index++)
        this.classIds.set(first + index, mask.split(states, (from + index) * words, keys, index * words));
      const known = families.size;
      families.addAll(keys, 0, count * words, words);
      families.numbersOf(keys, count, words, numbers);
      for (let family = known; family < families.size; family++) this.largest.set(family, NONE);
      for (let index = 0; index < count; index++) this.admit(first + index, numbers[index], levelStart);
      this.sifted += count;
    }
  }

  /** The states of a batch that are to be walked. `first` is the number of its first. Valid until the next call. */
  uncovered({ states, sleepSets, from, to }: StateBatch, first: number, words: number): StateBatch {
    if (this.kept.length < (to - from) * words) this.kept = new Int32Array((to - from) * words);
    const { kept } = this;
    let end = 0;
    for (let index = from; index < to; index++) {
      if (this.isCovered.get(first + index - from) === 1) continue;
      for (let word = 0; word < words; word++) kept[end++] = states[index * words + word];
    }
    return { states: kept, sleepSets, from: 0, to: end / words };
  }

  /** Those that were walked at one depth. */
  level(depth: number, words: number): Int32Array[] {
    const parts: Int32Array[] = [];
    for (let first = this.store.levelEnd(depth - 1), end = this.store.levelEnd(depth); first < end;) {
      const batch = this.store.batch(first, end);
      const { states, to } = this.uncovered(batch, first, words);
      if (to > 0) parts.push(states.slice(0, to * words));
      first += batch.to - batch.from;
    }
    return parts;
  }

  /** A state of an earlier level leaves the list if a new one covers it, but it has been walked and stays so. */
  private admit(state: number, family: number, levelStart: number): void {
    const { classes, classIds, next, isCovered, largest, timing } = this;
    const own = classes[classIds.get(state)];
    isCovered.set(state, 0);
    for (let other = largest.get(family), previous = NONE; other !== NONE; other = next.get(other)) {
      const others = classes[classIds.get(other)];
      if (timing.includes(others, own)) return isCovered.set(state, 1);
      if (!timing.includes(own, others)) previous = other;
      else {
        if (other >= levelStart) isCovered.set(other, 1);
        if (previous === NONE) largest.set(family, next.get(other));
        else next.set(previous, next.get(other));
      }
    }
    next.set(state, largest.get(family));
    largest.set(family, state);
  }

  /** After a new layout the families are entered again, in the same order. */
  private *currentFamilies(): Task<NonNullable<Subsumption["families"]>> {
    if (this.families?.mask.isCurrent()) return this.families;
    const mask = this.relation.maskOf(this.timing.slot);
    const known = this.families?.store.size ?? 0;
    const store = new StateStore(mask.words);
    const keys = new Int32Array(STATES_PER_BATCH * mask.words);
    for (let first = 0; first < known; first += STATES_PER_BATCH, yield) {
      const count = Math.min(STATES_PER_BATCH, known - first);
      for (let index = 0; index < count; index++) {
        const member = this.largest.get(first + index);
        const { states, from } = this.store.batch(member, member + 1);
        mask.split(states, from * mask.words, keys, index * mask.words);
      }
      store.addAll(keys, 0, count * mask.words, mask.words);
    }
    return (this.families = { mask, store });
  }
}
