import type { State } from "../model/concrete.js";
import { complete, type Task } from "../runtime/task.js";
import { Expander, NO_SLEEP_SETS } from "./compile/expander.js";
import type { Walker } from "./compile/walker.js";
import { pack } from "./layout.js";
import type { Label } from "./learn/labels.js";
import type { MissResolver, Repack } from "./miss-resolver.js";
import { LABEL, RULE } from "./nodes.js";
import { LEAF, SOURCE, type StateRecords } from "./records.js";

const BATCH = 256;
const SIEVE_BATCH = 2048;

/** Re-expansion met a value that the search had not. Only a level that the search left unfinished can hold one. */
export class Unexplored extends Error {}

/** Asking a set about a new member adds a slot, which needs no bits. Any other new layout means a new state. */
const refuseRepack: Repack = () => {
  throw new Unexplored("Re-expansion met a state outside the search.");
};

/** Every leaf that a batch of states reaches, in no set order. A leaf that is no step leads back to its source. */
export class Edges {
  constructor(
    private readonly walker: Walker,
    private readonly labels: readonly Label[],
  ) {}

  get count(): number {
    return this.walker.successors.count;
  }

  /** The state that each edge leads to. */
  get targets(): StateRecords {
    return this.walker.successors;
  }

  /** The position, in the batch, of the state that it leaves. */
  sourceOf(edge: number): number {
    return this.word(edge, SOURCE);
  }

  labelOf(edge: number): Label {
    return this.labels[this.walker.code[this.word(edge, LEAF) + LABEL]];
  }

  ruleOf(edge: number): number {
    return this.walker.code[this.word(edge, LEAF) + RULE];
  }

  private word(edge: number, offset: number): number {
    const { successors, layout } = this.walker;
    return successors.data[edge * successors.stride + layout.words + offset];
  }
}

/** Expands states that a search has already found once more, with no reduction. */
export class ReExpander {
  /** The size of a state. */
  readonly words: number;
  private readonly expander: Expander;
  private readonly edges: Edges;

  constructor(
    private readonly resolver: MissResolver,
    compileAfter: number,
  ) {
    const { shared, labels } = resolver.tables;
    this.expander = new Expander(shared, "none", compileAfter);
    this.edges = new Edges(this.expander.walker, labels.list);
    this.words = shared.layout.words;
  }

  /** Calls `visit` for each batch with its edges and its place among the states. `visit` returns true to stop. */
  *expand(
    roots: readonly number[],
    states: Int32Array,
    visit: (edges: Edges, first: number, count: number) => boolean | void,
  ): Task {
    const total = states.length / this.words;
    for (let first = 0; first < total; first += BATCH) {
      const count = Math.min(BATCH, total - first);
      yield* this.expandBatch(roots, states.subarray(first * this.words), count);
      yield* this.canonicalize();
      if (visit(this.edges, first, count)) return;
      yield;
    }
  }

  /** Holds the tables against the user's code on a few of these states. Throws a `SpecError`. */
  *audit(roots: readonly number[], states: Int32Array): Task {
    const { resolver, expander } = this;
    resolver.audit.sample(roots, expander.walker.layout, states, 0, states.length / this.words);
    yield* resolver.runAudit(expander, refuseRepack);
  }

  /** Whether some step of these trees changes one of these states. */
  *someStepMoves(roots: readonly number[], states: Int32Array): Task<boolean> {
    const { edges, words } = this;
    try {
      for (let start = 0; start < states.length; start += BATCH * words) {
        const batch = states.subarray(start, start + BATCH * words);
        // A step to another state of the same orbit is a move, so these edges are not canonicalized.
        yield* this.expandBatch(roots, batch, batch.length / words);
        for (let edge = 0; edge < edges.count; edge++) if (this.leaves(batch, edge)) return true;
        yield;
      }
      return false;
    } catch (error) {
      if (error instanceof Unexplored) return true;
      throw error;
    }
  }

  /** Those of these states, in batches, that no step of these trees changes and in which none is cut. */
  *unmoved(roots: readonly number[], states: Int32Array): Task<Int32Array[]> {
    const { edges, words } = this;
    const found: Int32Array[] = [];
    for (let start = 0; start < states.length; start += SIEVE_BATCH * words) {
      const left = states.slice(start, start + SIEVE_BATCH * words);
      let count = left.length / words;
      // Most states have many steps, so one tree at a time soon leaves few for the rest.
      for (let tree = 0; tree < roots.length && count > 0; tree++) {
        yield* this.expandBatch([roots[tree]], left, count);
        if (edges.count === 0) continue;
        const moves = new Uint8Array(count);
        for (let edge = 0, total = edges.count; edge < total; edge++)
          if (this.leaves(left, edge) || edges.labelOf(edge).cutBy !== undefined) moves[edges.sourceOf(edge)] = 1;
        count = keepUnless(moves, left, words);
      }
      if (count > 0) found.push(left.slice(0, count * words));
      yield;
    }
    return found;
  }

  /** A concrete state as the search stored it: packed, and under symmetry the representative of its orbit. */
  packed(state: State): Int32Array {
    const { resolver, expander } = this;
    const ids = resolver.tables.idsOf(state);
    complete(resolver.makeRoom(expander, refuseRepack));
    const packed = new Int32Array(this.words);
    pack(expander.walker.layout, ids, packed, 0);
    return packed;
  }

  /** Whether an edge out of this batch leads to another state, before it is canonicalized. */
  private leaves(batch: Int32Array, edge: number): boolean {
    const { edges, words } = this;
    const { data, stride } = edges.targets;
    const source = edges.sourceOf(edge) * words;
    for (let word = 0; word < words; word++) if (data[edge * stride + word] !== batch[source + word]) return true;
    return false;
  }

  private *expandBatch(roots: readonly number[], states: Int32Array, count: number): Task {
    const { resolver, expander } = this;
    const { successors, misses } = expander.walker;
    successors.clear();
    misses.clear();
    expander.adopt(resolver.tables.shared);
    expander.run(roots, states, NO_SLEEP_SETS, 0, count);
    yield* resolver.resolve(expander, refuseRepack);
  }

  private *canonicalize(): Task {
    const { resolver, expander } = this;
    const { successors, misses } = expander.walker;
    expander.canonicalize(0);
    while (misses.end > 0) {
      const representatives = successors.count;
      yield* resolver.resolve(expander, refuseRepack);
      expander.canonicalize(representatives);
    }
  }
}

/** Closes up the states that have a 0, and returns how many they are. */
function keepUnless(dropped: Uint8Array, states: Int32Array, words: number): number {
  let kept = 0;
  for (let state = 0; state < dropped.length; state++) {
    if (dropped[state] === 1) continue;
    for (let word = 0; word < words; word++) states[kept * words + word] = states[state * words + word];
    kept++;
  }
  return kept;
}
