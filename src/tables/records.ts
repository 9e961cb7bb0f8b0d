import { type Layout, repack } from "./layout.js";

/**
 * A record is a packed state and then the first few of these words. A successor has none, or its sleep set; an edge
 * goes on to the leaf, and a miss to the cell.
 */
export const SLEEP_LOW = 0;
export const SLEEP_HIGH = 1;
/** The position, in its batch, of the state that was being expanded. */
export const SOURCE = 2;
/** The leaf that was reached. */
export const LEAF = 3;
/** The cell of the tree that could not answer. */
export const CELL = 4;
/** In place of a cell: the miss is a successor whose representative the tables could not find. */
export const NO_REPRESENTATIVE = 0;

export const SLEEP_SET_WORDS = SLEEP_HIGH + 1;
export const EDGE_WORDS = LEAF + 1;
export const MISS_WORDS = CELL + 1;

/** Records as they are seen outside the tables: each starts with a packed state. */
export interface StateRecords {
  readonly data: Int32Array;
  /** Words in use. */
  readonly end: number;
  readonly stride: number;
}

/** A growing list of packed states, each followed by `extra` words. */
export class Records implements StateRecords {
  data: Int32Array = new Int32Array(1024);
  end = 0;
  stride: number;

  constructor(
    words: number,
    readonly extra: number,
  ) {
    this.stride = words + extra;
  }

  get count(): number {
    return this.end / this.stride;
  }

  /** Makes room for more words, and returns the array to write them to. */
  reserve(words: number): Int32Array {
    if (this.end + words > this.data.length) {
      const larger = new Int32Array(2 * (this.end + words));
      larger.set(this.data);
      this.data = larger;
    }
    return this.data;
  }

  clear(): void {
    this.end = 0;
  }

  append(words: Int32Array): void {
    this.reserve(words.length).set(words, this.end);
    this.end += words.length;
  }

  repack(from: Layout, to: Layout): void {
    const { count, data } = this;
    this.stride = to.words + this.extra;
    this.end = count * this.stride;
    this.data = new Int32Array(Math.max(this.end, data.length));
    repack(from, to, data, this.data, count, this.extra);
  }
}
