import { idAt, type Layout, maskOf, packsAlike, repack, shiftOf, widthOf, wordOf } from "../layout.js";
import * as N from "../nodes.js";
import {
  CELL,
  EDGE_WORDS,
  LEAF,
  MISS_WORDS,
  Records,
  SLEEP_HIGH,
  SLEEP_LOW,
  SLEEP_SET_WORDS,
  SOURCE,
} from "../records.js";

/** What an item adds to a sum when it is not known; more than any real sum. */
export const UNDECIDED = 1 << 20;

/**
 * `sleep-sets` leaves out self-loops and steps that another order of steps is sure to cover; `self-loops` only self-loops;
 * `none` gives a record for every leaf, with the unchanged state for a NOTE.
 */
export type Reduction = "sleep-sets" | "self-loops" | "none";

const EXTRA_WORDS: Record<Reduction, number> = { "sleep-sets": SLEEP_SET_WORDS, "self-loops": 0, none: EDGE_WORDS };

/** Walks learned trees for one state at a time. It knows only integers, and never calls user code. */
export class Walker {
  code: Int32Array = new Int32Array(0);
  /** The state being expanded. */
  state: Int32Array;
  readonly successors: Records;
  /** The walks that ran off the tables, for the learner. */
  readonly misses: Records;
  /** How often each label's leaves were reached. */
  counts: Float64Array = new Float64Array(64);
  /** Set whenever a note is reached. */
  hasNoted = false;
  /** If the last failed walk lacked only an entry of a view or change, that map; otherwise 0. */
  missingMap = 0;
  /** The last layout that packed differently from this one. */
  outgrownLayout: Layout | undefined;

  /** Whether self-loops and notes get records. */
  readonly keepsAll: boolean;
  readonly skipsCommuting: boolean;
  private fields: Int32Array;
  /** For each write of the step at hand, a word and the bits to flip in it. */
  private flips: Int32Array;
  /** The sleep set of the state being expanded, and its position in its batch. */
  private low = 0;
  private high = 0;
  private source = 0;

  constructor(
    public layout: Layout,
    reduction: Reduction,
  ) {
    this.keepsAll = reduction === "none";
    this.skipsCommuting = reduction === "sleep-sets";
    this.fields = layout.fields;
    this.flips = new Int32Array(2 * layout.fields.length);
    this.state = new Int32Array(layout.words);
    this.successors = new Records(layout.words, EXTRA_WORDS[reduction]);
    this.misses = new Records(layout.words, MISS_WORDS);
  }

  useLayout(layout: Layout): void {
    if (!packsAlike(this.layout, layout)) {
      this.successors.repack(this.layout, layout);
      this.misses.repack(this.layout, layout);
      const state = new Int32Array(layout.words);
      repack(this.layout, layout, this.state, state, 1, 0);
      this.state = state;
      this.outgrownLayout = this.layout;
    }
    this.layout = layout;
    this.fields = layout.fields;
    this.flips = new Int32Array(2 * layout.fields.length);
  }

  enter(states: Int32Array, start: number, low: number, high: number, source: number): this {
    const { state } = this;
    for (let word = 0; word < state.length; word++) state[word] = states[start + word];
    this.low = low;
    this.high = high;
    this.source = source;
    return this;
  }

  /** Takes the last miss off the list and enters its state. Returns the cell that could not answer. */
  resumeMiss(): number {
    const { misses } = this;
    const { data } = misses;
    const extras = (misses.end -= misses.stride) + this.state.length;
    this.enter(data, misses.end, data[extras + SLEEP_LOW], data[extras + SLEEP_HIGH], data[extras + SOURCE]);
    return data[extras + CELL];
  }

  /**
   * Walks one tree for states `from` to `to`. Most ways end at its first test, which is made here with all that it needs
   * at hand; and going tree by tree lets the processor predict the rest.
   */
  visitAll(root: number, states: Int32Array, sleepSets: Int32Array, from: number, to: number): void {
    const { code, fields, skipsCommuting } = this;
    const { words } = this.layout;
    const top = this.topOf(root);
    if (top === N.NOTHING) return;
    const isTest = code[top] === N.TEST;
    const field = isTest ? fields[code[top + N.SLOT]] : 0;
    const view = isTest ? code[top + N.VIEW] : 0;
    const word = wordOf(field),
      shift = shiftOf(field),
      mask = maskOf(field);
    const viewStart = code[view + N.DENSE],
      viewLength = code[view + N.DENSE_LENGTH];
    const edgeStart = isTest ? code[top + N.EDGES + N.DENSE] : 0;
    const edgeLength = isTest ? code[top + N.EDGES + N.DENSE_LENGTH] : 0;
    for (let index = from; index < to; index++) {
      const id = (states[index * words + word] >>> shift) & mask;
      const key = view === 0 ? id : id < viewLength ? code[viewStart + id] - 1 : -1;
      const child = key >= 0 && key < edgeLength ? code[edgeStart + key] : N.UNKNOWN;
      if (child === N.NOTHING) continue;
      const low = skipsCommuting ? sleepSets[2 * index] : 0;
      const high = skipsCommuting ? sleepSets[2 * index + 1] : 0;
      this.enter(states, index * words, low, high, index);
      this.visit(root, child === N.UNKNOWN ? top : child);
    }
  }

  /** The first node of a tree that tells states apart. */
  topOf(root: number): number {
    let top = this.code[root];
    for (let only; (only = this.onlyChild(top)) !== N.UNKNOWN;) top = only;
    return top;
  }

  /** Where a test of a slot without bits always leads; UNKNOWN for any other node. */
  onlyChild(node: number): number {
    const { code } = this;
    const isConstant = code[node] === N.TEST && widthOf(this.fields[code[node + N.SLOT]]) === 0;
    return isConstant ? N.childFor(code, node, 0) : N.UNKNOWN;
  }

  /** Walks from a node under `cell`, and records a miss if the tables run out. */
  visit(cell: number, node: number): void {
    if (!this.follow(node)) this.recordMiss(cell);
  }

  /** For compiled code that has no case for a node: passes one test or sum, or else finishes the visit and gives NOTHING. */
  advance(cell: number, node: number): number {
    const next = node > N.COUNTS && this.code[node] <= N.SUM ? this.childOf(node) : N.UNKNOWN;
    if (next !== N.UNKNOWN) return next;
    this.visit(cell, node);
    return N.NOTHING;
  }

  /** Returns false, having done nothing, if the tables run out before a leaf or a fork. */
  follow(from: number): boolean {
    const node = this.descend(from);
    if (node <= N.NOTHING) return node === N.NOTHING;
    const { code } = this;
    if (code[node] === N.STEP) return this.takeStep(node);
    if (code[node] === N.NOTE) {
      this.counts[code[node + N.LABEL]]++;
      this.hasNoted = true;
      if (this.keepsAll) this.keep(this.startSuccessor(), node);
      return true;
    }
    for (let branch = 0; branch < code[node + N.BRANCH_COUNT]; branch++) {
      this.visit(node + N.BRANCHES + branch, this.code[node + N.BRANCHES + branch]);
    }
    return true;
  }

  /** What the item of a sum that starts at this node adds. */
  weigh(node: number): number {
    const end = this.descend(node);
    return end === N.UNKNOWN ? UNDECIDED : end - N.NOTHING;
  }

  /** Copies the state to the end of `successors`, to be changed and then kept. Returns where it starts. */
  startSuccessor(): number {
    const { state, successors } = this;
    const data = successors.reserve(successors.stride);
    for (let word = 0; word < state.length; word++) data[successors.end + word] = state[word];
    return successors.end;
  }

  keep(start: number, leaf: number): void {
    const { state, successors } = this;
    const { data } = successors;
    let difference = 0;
    for (let word = 0; word < state.length; word++) difference |= data[start + word] ^ state[word];
    if (difference === 0 && !this.keepsAll) return;
    const extras = start + state.length;
    if (this.skipsCommuting) {
      const { code } = this;
      const footprint = code[leaf + N.FOOTPRINT];
      data[extras + SLEEP_LOW] = (this.low & code[footprint + N.COMMUTES_WITH]) | code[footprint + N.OWN_BIT];
      data[extras + SLEEP_HIGH] = (this.high & code[footprint + N.COMMUTES_WITH + 1]) | code[footprint + N.OWN_BIT + 1];
    } else if (this.keepsAll) {
      data[extras + SOURCE] = this.source;
      data[extras + LEAF] = leaf;
    }
    successors.end = start + successors.stride;
  }

  recordMiss(cell: number): void {
    const { state, misses } = this;
    const data = misses.reserve(misses.stride);
    for (let word = 0; word < state.length; word++) data[misses.end + word] = state[word];
    data[misses.end + state.length + SLEEP_LOW] = this.low;
    data[misses.end + state.length + SLEEP_HIGH] = this.high;
    data[misses.end + state.length + SOURCE] = this.source;
    data[misses.end + state.length + CELL] = cell;
    misses.end += misses.stride;
  }

  /** Follows tests and sums to whatever ends them. */
  descend(from: number): number {
    const { code } = this;
    let node = from;
    while (node > N.COUNTS && code[node] <= N.SUM) node = this.childOf(node);
    return node;
  }

  private childOf(node: number): number {
    const { code } = this;
    let result: number;
    if (code[node] === N.TEST) {
      result = idAt(this.state, 0, this.fields[code[node + N.SLOT]]);
      const view = code[node + N.VIEW];
      if (view !== 0 && (result = N.mapEntry(code, view, result) - 1) < 0) return this.lack(view);
    } else if ((result = this.sum(node)) >= UNDECIDED) return N.UNKNOWN;
    return N.mapEntry(code, node + N.EDGES, result);
  }

  private sum(node: number): number {
    const { code } = this;
    let sum = 0;
    for (let item = 0; item < code[node + N.ITEM_COUNT] && sum < UNDECIDED; item++) {
      sum += this.weigh(code[node + N.ITEMS + item]);
    }
    return sum >= UNDECIDED ? sum : Math.min(sum, code[node + N.ENOUGH]);
  }

  /**
   * Makes a step's writes to the state at `start`, and returns whether that changed it. If a map lacks an entry, it
   * leaves the state as it was and returns undefined.
   */
  write(leaf: number, states: Int32Array, start: number): boolean | undefined {
    const { code, fields, flips } = this;
    const writes = code[leaf + N.WRITE_COUNT];
    let changes = 0;
    for (let write = 0; write < writes; write++) {
      const field = fields[code[leaf + N.WRITES + 2 * write]];
      const result = code[leaf + N.WRITES + 2 * write + 1];
      const old = idAt(states, start, field);
      const id = result < 0 ? N.mapEntry(code, -result, old) - 1 : result;
      if (id < 0) return void this.lack(-result);
      flips[2 * write] = start + wordOf(field);
      changes |= flips[2 * write + 1] = (old ^ id) << shiftOf(field);
    }
    for (let write = 0; write < writes; write++) states[flips[2 * write]] ^= flips[2 * write + 1];
    return changes !== 0;
  }

  private takeStep(leaf: number): boolean {
    if (!this.isCoveredByOtherOrder(leaf)) {
      const start = this.startSuccessor();
      if (this.write(leaf, this.successors.data, start) === undefined) return false;
      this.keep(start, leaf);
    }
    this.counts[this.code[leaf + N.LABEL]]++;
    return true;
  }

  /** Whether another order of steps is sure to reach the same state; see footprints.ts. */
  isCoveredByOtherOrder(leaf: number): boolean {
    const { code } = this;
    const covers = code[leaf + N.FOOTPRINT] + N.COVERED_BY;
    return this.skipsCommuting && ((this.low & code[covers]) | (this.high & code[covers + 1])) !== 0;
  }

  private lack(map: number): number {
    this.missingMap = map;
    return N.UNKNOWN;
  }
}
