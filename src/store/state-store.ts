import assert from "node:assert";
import type { Task } from "../runtime/task.js";
import { Frontier, type Repacker, type StateBatch } from "./frontier.js";
import { VisitedSet } from "./visited-set.js";

const STATES_INDEXED_PER_YIELD = 1 << 19;

/** An exact set of packed states, numbered in the order in which they came and divided into levels. */
export class StateStore {
  private readonly frontier: Frontier;
  private index: VisitedSet | undefined;

  /** `sleepSetWords` more words come with each state, and are kept until it is expanded. */
  constructor(words: number, sleepSetWords = 0) {
    this.frontier = new Frontier(words, sleepSetWords);
    this.index = new VisitedSet(this.frontier);
  }

  get size(): number {
    return this.frontier.length;
  }

  /** The size, without the states that were inherited. */
  get owned(): number {
    return this.frontier.length - this.frontier.inherited;
  }

  /** The share of the visited set that is in use; 0 once it cannot grow. */
  get load(): number {
    return this.visited.load;
  }

  /** Adds each record whose state is new. */
  addAll(records: Int32Array, start: number, end: number, stride: number): void {
    this.visited.addAll(records, start, end, stride);
  }

  /** Counts this many of the first states as found elsewhere. They are known, and belong to no level. */
  inherit(count: number): void {
    this.frontier.inherited += count;
  }

  has(states: Int32Array, start: number): boolean {
    return this.visited.numberOf(states, start) >= 0;
  }

  /** Writes the number of each record's state, or -1, to `numbers`. */
  numbersOf(records: Int32Array, count: number, stride: number, numbers: Int32Array): void {
    this.visited.numbersOf(records, count, stride, numbers);
  }

  /** Whether the state with this number is the one at `start`. */
  holds(number: number, states: Int32Array, start: number): boolean {
    return this.frontier.holds(number, states, start);
  }

  /** The first call for a level closes it. */
  levelEnd(depth: number): number {
    return this.frontier.levelEnd(depth);
  }

  level(depth: number): Int32Array[] {
    return this.views(this.levelEnd(depth - 1), this.levelEnd(depth));
  }

  /** The states with numbers from `start` to `end`, uncopied. */
  views(start: number, end: number): Int32Array[] {
    return this.frontier.views(start, end);
  }

  /** As many states from `start` toward `end` as lie together. */
  batch(start: number, end: number): StateBatch {
    return this.frontier.batch(start, end);
  }

  /** The states below this number have been expanded for the last time. */
  releaseSleepSetsBefore(number: number): void {
    this.frontier.releaseSleepSetsBefore(number);
  }

  /** Repacks the states, if told how, and indexes them with room to grow by `growth`. Nothing else may run meanwhile. */
  *rebuild(growth: number, words: number, repack: Repacker | undefined): Task {
    for (let chunk = 0; repack && this.frontier.repackChunk(chunk, words, repack); chunk++) yield;
    this.visited.reset(growth);
    do yield;
    while (!this.visited.catchUp(STATES_INDEXED_PER_YIELD));
  }

  /** Frees the visited set. From now on states can be read, and neither added nor looked up. */
  seal(): void {
    this.index = undefined;
  }

  private get visited(): VisitedSet {
    assert(this.index, "The store is sealed.");
    return this.index;
  }
}
