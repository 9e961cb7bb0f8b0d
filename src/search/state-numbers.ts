import type { Records } from "../tables/records.js";
import { hashOf, sameState } from "./state-set.js";
import type { Task } from "./task.js";

const LOAD = 0.6;
const FILL_BATCH = 1024;

/** Finds a state's position in a fixed list of packed states. */
export class StateNumbers {
  /** Keeps the loads that warm the cache from being optimised away. */
  touched = 0;
  /** Each holds a position plus one, under as many bits of the state's hash as there is room for. */
  private readonly places: Int32Array;
  private readonly numberMask: number;
  private hashes = new Int32Array(FILL_BATCH);
  private found = new Int32Array(FILL_BATCH);

  constructor(
    private readonly states: Int32Array,
    private readonly words: number,
  ) {
    const size = states.length / words;
    this.places = new Int32Array(Math.ceil(size / LOAD) + 1);
    this.numberMask = -1 >>> Math.clz32(size);
  }

  *fill(): Task {
    const { states, words } = this;
    for (let first = 0; first * words < states.length; first += FILL_BATCH) {
      this.addBatch(first, Math.min(FILL_BATCH, states.length / words - first));
      yield;
    }
  }

  /** The number of each record's state. The array is reused by the next call. */
  numbersOf(records: Records): Int32Array {
    const { data, stride, count } = records;
    if (count > this.found.length) [this.hashes, this.found] = [new Int32Array(2 * count), new Int32Array(2 * count)];
    this.prefetch(data, 0, count, stride);
    for (let index = 0; index < count; index++)
      this.found[index] = this.numberOf(data, index * stride, this.hashes[index]);
    return this.found;
  }

  private addBatch(first: number, count: number): void {
    const { places, hashes } = this;
    this.prefetch(this.states, first * this.words, count, this.words);
    for (let index = 0; index < count; index++) {
      let place = this.homeOf(hashes[index]);
      while (places[place] !== 0) place = place + 1 === places.length ? 0 : place + 1;
      places[place] = this.tagOf(hashes[index]) | (first + index + 1);
    }
  }

  private numberOf(data: Int32Array, start: number, hash: number): number {
    const { places, numberMask, words } = this;
    const tag = this.tagOf(hash);
    for (let place = this.homeOf(hash); places[place] !== 0; place = place + 1 === places.length ? 0 : place + 1) {
      const number = (places[place] & numberMask) - 1;
      if ((places[place] & ~numberMask) === tag && sameState(this.states, number * words, data, start, words))
        return number;
    }
    throw new Error("A step leads to a state that the search did not find.");
  }

  private prefetch(data: Int32Array, start: number, count: number, stride: number): void {
    const { hashes, places } = this;
    for (let index = 0; index < count; index++) hashes[index] = hashOf(data, start + index * stride, this.words);
    let touched = 0;
    for (let index = 0; index < count; index++) touched ^= places[this.homeOf(hashes[index])];
    this.touched = touched;
  }

  private homeOf(hash: number): number {
    return ((hash >>> 0) * this.places.length * 2 ** -32) >>> 0;
  }

  /** The place comes from the hash's high bits, so the tag comes from its low ones. */
  private tagOf(hash: number): number {
    return (hash << (32 - Math.clz32(this.numberMask))) & ~this.numberMask;
  }
}
