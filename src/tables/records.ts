import { type Layout, repack } from "./layout.js";

/**
 * After a record's state come two words. They are the leaf of the step that led to it and the position, in its batch,
 * of the state that the step was taken from; or, when commuting steps are skipped, its sleep set.
 */
export const LEAF = 0;
export const SOURCE = 1;
export const SLEEP_LOW = 0;
export const SLEEP_HIGH = 1;
/** For a miss only: the cell of the tree that could not answer. */
export const CELL = 2;

/** A growing list of packed states, each followed by `extra` words. */
export class Records {
  data: Int32Array = new Int32Array(1024);
  /** Words in use. */
  end = 0;
  stride: number;

  constructor(
    words: number,
    private readonly extra: number,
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
