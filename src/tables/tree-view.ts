import assert from "node:assert";
import type { State } from "../model/concrete.js";
import { type TestRead, testsIn } from "../model/reads.js";
import type { Condition } from "../model/system.js";
import type { Label } from "./learn/labels.js";
import type { Path } from "./learn/path.js";
import type { MissResolver } from "./miss-resolver.js";
import * as N from "./nodes.js";
import type { Tables } from "./tables.js";

/** The view that shows a slot's id as it is. */
export const WHOLE_SLOT = 0;

/** That a slot, seen through a view, has this outcome. */
export interface Test {
  readonly slot: number;
  readonly view: number;
  readonly outcome: number;
}

/** A step, cut, error or mark that a rule ends in. */
export interface Leaf {
  readonly label: Label;
  /** `result` is the slot's new id or, negated, a map that gives it from the old one. */
  readonly writes: readonly { readonly slot: number; readonly result: number }[];
  readonly copies: number;
}

/** What a rule does after some choices and up to the next. It does the same wherever it gets there and `tests` hold. */
export interface Passage {
  tests: Test[];
  /** The tests of each item that a sum did not need, having counted enough. Other values may make the item throw. */
  spareItems: Test[][];
  /** How many ways it goes on; 0 if it ends. */
  options: number;
  leaves: Leaf[];
}

/** A place in a judge's tree. It gives nothing until that place has been learned. */
export type Cursor = () => Question | undefined;

export type Question =
  | { readonly kind: "test"; readonly slot: number; readonly view: number; next(outcome: number): Cursor }
  | { readonly kind: "sum"; readonly items: readonly Cursor[]; readonly enough: number; next(count: number): Cursor }
  | { readonly kind: "answer"; readonly isMet: boolean };

/** The learned trees, for a search that works on sets of states. A state is an id for each slot, and is never packed. */
export class TreeView {
  /** How often user code was asked. */
  lessons = 0;
  private readonly tables: Tables;

  constructor(
    private readonly resolver: MissResolver,
    readonly initial: readonly Int32Array[],
  ) {
    this.tables = resolver.tables;
    assert(!this.tables.symmetry, "Only unreduced tables hold every value of a slot.");
  }

  /** Changes when a tree is thrown away. Nothing that was read from the trees before then stands. */
  get edition(): number {
    return this.tables.heap.code[N.GENERATION];
  }

  /** The slots that have had more than one value. */
  get variables(): number[] {
    return this.tables.domains.sizes().flatMap((size, slot) => (size > 1 ? slot : []));
  }

  /** What a view shows of an id, or what a change makes of it. */
  apply(map: number, id: number): number {
    return map === WHOLE_SLOT ? id : this.tables.maps.apply(map, id);
  }

  /** The id that a leaf's write makes of an old one. */
  written(result: number, id: number): number {
    return result < 0 ? this.tables.maps.apply(-result, id) : result;
  }

  /** The same, but -1 if no step has changed that id yet. To work it out would number a value that may be in no state. */
  writtenSoFar(result: number, id: number): number {
    return result < 0 ? this.tables.heap.get(-result, id) - 1 : result;
  }

  idsOf(state: State): Int32Array {
    return this.tables.idsOf(state);
  }

  stateOf(ids: Int32Array): State {
    return this.tables.system.slots.list.map(this.tables.valuesIn(ids));
  }

  /** May run user code on the state, which must therefore be reachable. */
  passageOf(rule: number, choices: readonly number[], ids: Int32Array): Passage {
    const known = this.walk(rule, choices, ids);
    if (known) return known;
    this.lessons++;
    const paths = this.resolver.learner.learnIn(rule, choices, ids);
    return this.walk(rule, choices, ids) ?? this.passageOutsideTree(paths, choices, ids);
  }

  /** The number by which `passageOf` knows a condition's judge. */
  judgeOf(condition: Condition): number {
    return this.tables.judgeRoots([condition])[0] - this.tables.forest.firstRoot;
  }

  rootOf(judge: number): Cursor {
    return this.cursorAt(this.tables.forest.firstRoot + judge);
  }

  /** Every slot that a rule's tree tests so far. */
  slotsTestedBy(rule: number): number[] {
    const { code } = this.tables.heap;
    const nodes = N.shapesOf(code, this.tables.forest.firstRoot + rule).map(({ example }) => example);
    return nodes.filter((node) => code[node] === N.TEST).map((node) => code[node + N.SLOT]);
  }

  /** Holds the trees of these rules against the user's code in one state. Throws a `SpecError` on a difference. */
  audit(rules: readonly number[], ids: Int32Array): void {
    const { tables } = this;
    if (tables.domains.outgrowsLayout) tables.relayOut();
    const roots = rules.map((rule) => tables.forest.firstRoot + rule);
    this.resolver.audit.examine(roots, ids);
  }

  private walk(rule: number, choices: readonly number[], ids: Int32Array): Passage | undefined {
    const { heap, forest, labels } = this.tables;
    let cell = forest.firstRoot + rule;
    for (let fork = 0; ; fork++) {
      const passage: Passage = { tests: [], spareItems: [], options: 0, leaves: [] };
      const node = this.descend(heap.code[cell], ids, passage.tests, passage.spareItems);
      if (node === N.UNKNOWN) return undefined;
      if (node === N.NOTHING) return passage;
      const { code } = heap;
      if (code[node] !== N.FORK) {
        const writes = [];
        for (let at = node + N.WRITES; writes.length < code[node + N.WRITE_COUNT]; at += 2)
          writes.push({ slot: code[at], result: code[at + 1] });
        passage.leaves.push({ label: labels.list[code[node + N.LABEL]], writes, copies: 1 });
        return passage;
      }
      passage.options = code[node + N.BRANCH_COUNT];
      if (fork === choices.length) return passage;
      cell = node + N.BRANCHES + choices[fork];
    }
  }

  /** Follows tests and sums to whatever ends them. Without `spareItems`, a sum needs all of its items. */
  private descend(from: number, ids: Int32Array, tests: Test[], spareItems?: Test[][]): number {
    const { heap } = this.tables;
    let node = from;
    while (node > N.COUNTS && heap.code[node] <= N.SUM) {
      let outcome = 0;
      if (heap.code[node] === N.TEST) {
        const slot = heap.code[node + N.SLOT];
        const view = heap.code[node + N.VIEW];
        outcome = this.apply(view, ids[slot] ?? 0);
        tests.push({ slot, view, outcome });
      } else {
        const enough = heap.code[node + N.ENOUGH];
        for (let item = 0; item < heap.code[node + N.ITEM_COUNT]; item++) {
          const first = heap.code[node + N.ITEMS + item];
          const spare = outcome === enough && spareItems?.[spareItems.push([]) - 1];
          const end = spare ? this.descend(first, ids, spare) : this.descend(first, ids, tests, spareItems);
          if (end === N.UNKNOWN) return end;
          if (end === N.COUNTS && outcome < enough) outcome++;
        }
      }
      node = heap.get(node + N.EDGES, outcome);
    }
    return node;
  }

  /** Trees hold no errors and no merged branches. Past a choice their reads may not be known, so they stand for this state alone. */
  private passageOutsideTree(paths: readonly Path[], choices: readonly number[], ids: Int32Array): Passage {
    const { maps, system } = this.tables;
    const reads = new Set(paths.flatMap((path) => [path.reads, path.extraReads ?? []]));
    const everySlot = system.slots.list.map((slot) => ({ slot, view: undefined }));
    const tested = choices.length === 0 ? [...reads].flatMap(testsIn) : everySlot;
    const testOf = ({ slot, view }: Omit<TestRead, "kind">): Test => {
      const map = view ? maps.viewMap(slot, view) : WHOLE_SLOT;
      return { slot: slot.index, view: map, outcome: this.apply(map, ids[slot.index] ?? 0) };
    };
    const leaves = paths.flatMap(({ label, writes, copies }): Leaf[] => {
      const results = writes.map(({ slot, id, change }) => ({
        slot: slot.index,
        result: change ? -maps.changeMap(slot, change) : id,
      }));
      return label ? [{ label, writes: results, copies }] : [];
    });
    return { tests: tested.map(testOf), spareItems: [], options: 0, leaves };
  }

  private cursorAt(cell: number): Cursor {
    return () => this.questionAt(this.tables.heap.code[cell]);
  }

  private questionAt(node: number): Question | undefined {
    const { heap } = this.tables;
    const { code } = heap;
    if (node === N.UNKNOWN) return undefined;
    if (node <= N.COUNTS || code[node] === N.NOTE) return { kind: "answer", isMet: node !== N.NOTHING };
    const next = (outcome: number) => (): Question | undefined => this.questionAt(heap.get(node + N.EDGES, outcome));
    if (code[node] === N.TEST) return { kind: "test", slot: code[node + N.SLOT], view: code[node + N.VIEW], next };
    assert(code[node] === N.SUM, "A judge makes no choice and no step.");
    const items = Array.from({ length: code[node + N.ITEM_COUNT] }, (_, item) => this.cursorAt(node + N.ITEMS + item));
    return { kind: "sum", items, enough: code[node + N.ENOUGH], next };
  }
}
