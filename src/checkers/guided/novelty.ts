import { scramble } from "../../values/scramble.js";
import type { Features } from "./features.js";

const COUNTER_BITS = 22;
const MOST_COUNTED = 0xffff;
/** With more parts than this, pairs cost more than they tell. */
const MOST_PARTS_FOR_PAIRS = 16;

/**
 * Width-based search (Lipovetzky and Geffner), with counts: how often each field, each pair of parts and the whole tuple
 * of parts have been met. Counters are hashed, since a collision changes only the order of the search.
 */
export class Novelty {
  /** For the state last counted, the logarithms of the least count of each kind. 0 is new. */
  field = 0;
  pair = 0;
  tuple = 0;
  private readonly fields = new Uint16Array(1 << COUNTER_BITS);
  private readonly pairs = new Uint16Array(1 << COUNTER_BITS);
  private readonly tuples = new Uint16Array(1 << COUNTER_BITS);
  private changed = new Int32Array(0);

  /** States of different contexts are counted apart, and so take no novelty from each other. */
  count({ parts, fields }: Features, context: number): void {
    if (this.changed.length < parts.length) this.changed = new Int32Array(parts.length);
    const { changed } = this;
    const salt = scramble(context + 1);
    let [field, pair, size, whole] = [MOST_COUNTED, MOST_COUNTED, 0, salt];
    for (let at = 0; at < fields.length; at++)
      if (fields[at] !== 0) field = Math.min(field, meet(this.fields, scramble(fields[at] ^ salt)));
    for (let at = 0; at < parts.length; at++)
      if (parts[at] !== 0) whole = (whole + (changed[size++] = scramble(parts[at] ^ salt))) | 0;
    for (let one = 0; one < size; one++) {
      // A part paired with itself stands for its value alone.
      for (let other = size > MOST_PARTS_FOR_PAIRS ? one : 0; other <= one; other++)
        pair = Math.min(pair, meet(this.pairs, scramble((changed[one] + changed[other]) | 0)));
    }
    this.field = 32 - Math.clz32(field);
    this.pair = 32 - Math.clz32(pair);
    this.tuple = 32 - Math.clz32(meet(this.tuples, whole));
  }
}

/** Returns the count before this meeting. */
function meet(counters: Uint16Array, hash: number): number {
  const at = hash & (counters.length - 1);
  const count = counters[at];
  if (count < MOST_COUNTED) counters[at] = count + 1;
  return count;
}
