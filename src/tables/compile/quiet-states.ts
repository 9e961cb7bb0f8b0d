import { maskOf, shiftOf, wordOf } from "../layout.js";
import * as N from "../nodes.js";
import type { Walker } from "./walker.js";

const BITS = 15;
/** It is given up if more than half of this many states in a row are not found. */
const TRIAL = 1 << 17;

/**
 * A direct-mapped cache of the states in which some judges found nothing, cut down to the slots that the judges read.
 * Properties seldom read links, so most states repeat one that has been judged. Whole keys are compared.
 */
export class QuietStates {
  private readonly masks: Int32Array;
  /** Each entry is a masked state, and then a 1 once it is known to be quiet. */
  private readonly entries: Int32Array;
  private readonly madeFor: readonly number[];
  private entry = 0;
  private lookUps = 0;
  private misses = 0;
  pays = true;

  constructor({ code, layout }: Walker, roots: readonly number[]) {
    this.madeFor = [layout.version, code[N.GENERATION], code[N.SHAPES_REVISION]];
    this.masks = new Int32Array(layout.words);
    this.entries = new Int32Array((layout.words + 1) << BITS);
    for (const { example } of roots.flatMap((root) => N.shapesOf(code, root))) {
      if (code[example] !== N.TEST) continue;
      const field = layout.fields[code[example + N.SLOT]];
      this.masks[wordOf(field)] |= maskOf(field) << shiftOf(field);
    }
  }

  /** Whether the judges still read no slot that the keys leave out. */
  suits({ code, layout }: Walker): boolean {
    const [version, generation, shapes] = this.madeFor;
    return layout.version === version && code[N.GENERATION] === generation && code[N.SHAPES_REVISION] === shapes;
  }

  /** The first of the states `from` to `to` that is not known to be quiet, or `to`. That one takes over its entry. */
  skip(states: Int32Array, from: number, to: number): number {
    const { masks, entries } = this;
    const words = masks.length;
    let index = from;
    for (; index < to; index++) {
      const start = index * words;
      let hash = 0;
      for (let word = 0; word < words; word++)
        hash = Math.imul(hash ^ (hash >>> 15) ^ (states[start + word] & masks[word]), 0x9e3779b1);
      const entry = (hash >>> (32 - BITS)) * (words + 1);
      let difference = entries[entry + words] ^ 1;
      for (let word = 0; word < words; word++)
        difference |= entries[entry + word] ^ (states[start + word] & masks[word]);
      if (difference === 0) continue;
      for (let word = 0; word < words; word++) entries[entry + word] = states[start + word] & masks[word];
      entries[(this.entry = entry + words)] = 0;
      this.misses++;
      break;
    }
    if ((this.lookUps += index - from + 1) >= TRIAL) {
      this.pays = 2 * this.misses < this.lookUps;
      this.lookUps = this.misses = 0;
    }
    return index;
  }

  /** For the state at which `skip` stopped. */
  markQuiet(): void {
    this.entries[this.entry] = 1;
  }
}
