import { Expander } from "./compile/expander.js";
import { pack, packsAlike } from "./layout.js";
import type { Learner } from "./learn/learner.js";
import { RULE, LABEL } from "./nodes.js";
import { LEAF, type Records, SOURCE } from "./records.js";
import type { Tables } from "./tables.js";
import type { Label } from "./learn/labels.js";
import type { State } from "../model/concrete.js";
import { STATES_PER_BATCH } from "../checkers/bfs/searcher.js";
import { EMPTY_SLEEP_SETS } from "../store/frontier.js";
import type { Task } from "../runtime/task.js";

/** A sweep met a value that the search had not. Only a level that the search left unfinished can hold one. */
export class Unexplored extends Error {}

/** Goes over states that the search has already found, giving every leaf that each one reaches. */
export class ReExpander {
  private readonly expander: Expander;
  readonly words: number;

  constructor(
    readonly tables: Tables,
    private readonly learner: Learner,
    compileAfter: number,
  ) {
    this.expander = new Expander(tables.shared, "none", compileAfter);
    this.words = tables.layout.words;
  }

  /**
   * Calls `visit` for each batch of states with its records, in no set order. A record's source counts from `first`,
   * the batch's position among the states. `visit` returns true to end the sweep.
   */
  *sweep(
    roots: readonly number[],
    states: Int32Array,
    visit: (records: Records, first: number, count: number) => boolean | void,
  ): Task {
    const { expander, tables, words } = this;
    const { successors, misses } = expander.walker;
    const total = states.length / words;
    for (let first = 0; first < total; first += STATES_PER_BATCH) {
      const count = Math.min(STATES_PER_BATCH, total - first);
      successors.end = misses.end = 0;
      expander.adopt(tables.shared);
      expander.run(roots, states.subarray(first * words), EMPTY_SLEEP_SETS, 0, count);
      while (misses.end > 0) {
        this.learner.resolveOne(expander);
        if (tables.domains.outgrowsLayout) this.addSlots();
        yield;
      }
      expander.canonicalize();
      if (visit(successors, first, count)) return;
      yield;
    }
  }

  sourceOf(records: Records, record: number): number {
    return records.data[record + this.words + SOURCE];
  }

  labelOf(records: Records, record: number): Label {
    return this.tables.labels.list[this.expander.walker.code[records.data[record + this.words + LEAF] + LABEL]];
  }

  ruleOf(records: Records, record: number): number {
    return this.expander.walker.code[records.data[record + this.words + LEAF] + RULE];
  }

  /** A concrete state as the search stored it: packed, and under symmetry the representative of its class. */
  packed(state: State): Int32Array {
    const { tables, expander } = this;
    const ids = tables.idsOf(state);
    if (tables.domains.outgrowsLayout) this.addSlots();
    expander.adopt(tables.shared);
    const { successors } = expander.walker;
    pack(tables.layout, ids, successors.data, 0);
    successors.end = successors.stride;
    expander.canonicalize();
    return successors.data.slice(0, this.words);
  }

  /** Asking a set about a new member adds a slot, which needs no bits. */
  private addSlots(): void {
    const { tables } = this;
    if (!packsAlike(tables.layout, tables.nextLayout()))
      throw new Unexplored("A sweep met a state outside the search.");
    tables.relayOut();
    this.expander.adopt(tables.shared);
  }
}
