import type { Slot } from "../../model/slots.js";
import type { Stepper, TransitionRelation } from "../../tables/index.js";
import { outlineHash } from "../../values/outline-hash.js";
import { scramble } from "../../values/scramble.js";

const REGISTER_BITS = 14;
/** A run remembers about this many of its states. */
const UNWATCHED: readonly unknown[] = ["link", "time"];
const RECENT_BITS = 12;

/** About how many different things a sketch has been shown, to within 1% or so: HyperLogLog (Flajolet and others). */
export function distinctIn(sketch: Uint8Array): number {
  const size = sketch.length;
  const empty = sketch.reduce((count, rank) => count + Number(rank === 0), 0);
  const estimate = (0.7213 * size * size) / sketch.reduce((sum, rank) => sum + 2 ** -rank, 0);
  return Math.round(estimate < 2.5 * size && empty > 0 ? size * Math.log(size / empty) : estimate);
}

export function mergeSketches(sketches: readonly Uint8Array[]): Uint8Array {
  return new Uint8Array(1 << REGISTER_BITS).map((_, at) => Math.max(0, ...sketches.map((sketch) => sketch[at])));
}

/** Follows the states that runs pass through, leaving aside the links. It hashes values and not ids, so threads agree. */
export class StateCoverage {
  readonly sketch = new Uint8Array(1 << REGISTER_BITS);
  private readonly watched: { readonly slot: Slot; readonly hashes: number[] }[] = [];
  private slotsSeen = 0;
  /** Pairs of a hash and the run that last met it. */
  private readonly recent = new Int32Array(2 << RECENT_BITS);
  private run = 0;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly stepper: Stepper,
  ) {}

  startRun(): void {
    this.run++;
    this.visit();
  }

  /** Notes the stepper's state, and returns whether it is new to this run. */
  visit(): boolean {
    const { recent, sketch, run } = this;
    const hash = scramble(this.hashOfState() + 1);
    const at = 2 * (hash & ((1 << RECENT_BITS) - 1));
    if (recent[at] === hash && recent[at + 1] === run) return false;
    recent[at] = hash;
    recent[at + 1] = run;
    const register = hash & (sketch.length - 1);
    sketch[register] = Math.max(sketch[register], 1 + Math.clz32(hash | (sketch.length - 1)));
    return true;
  }

  private hashOfState(): number {
    const { relation, stepper, watched } = this;
    const { list } = relation.system.slots;
    for (; this.slotsSeen < list.length; this.slotsSeen++)
      if (!UNWATCHED.includes(list[this.slotsSeen].path[0])) watched.push({ slot: list[this.slotsSeen], hashes: [0] });
    let hash = 0;
    for (let at = 0; at < watched.length; at++) {
      const { slot, hashes } = watched[at];
      const id = stepper.idOf(slot.index);
      while (hashes.length <= id)
        hashes.push(outlineHash([slot.path, relation.valuesOf(slot)[hashes.length]], () => undefined));
      hash = (hash + hashes[id]) | 0;
    }
    return hash;
  }
}
