/**
 * Turns the learned trees into cubes, as reachable states call for them. Each rule has a plain tree of cases here, with
 * its sums unrolled. A way that ends in a step is a cube of `steps`. The outcomes that a test has not yet shown are a
 * cube of `gaps`. Every state is in exactly one cube for each branch of each rule, so a set with no gap is fully known.
 */
import type { Passage, Label, Leaf, TreeView } from "../../../tables/index.js";
import { CASE, type Effort } from "../diagrams/effort.js";
import type { SlotLevels } from "../levels.js";
import { Clauses, type Cube, withClause } from "./clause.js";
import { Relation, Tries } from "./relation.js";

/** A gap that excludes up to this many outcomes shares its clause with others. */
const MOST_SHARED_OUTCOMES = 3;

/** A tree is gone or a slot with no level has changed, so the cubes and the levels must be made again. */
export class Outdated extends Error {}

/** The runs of a rule that begin with some choices, or only one spare item of theirs. */
interface Origin {
  readonly rule: number;
  readonly choices: readonly number[];
  readonly item?: number;
}

interface Split {
  readonly origin: Origin;
  readonly cube: Cube;
  readonly slot: number;
  readonly level: number;
  readonly view: number;
  readonly outcomes: Map<number, Case>;
  gap: Cube | undefined;
}

/** A test, or else the cases that go on side by side. */
type Case = Split | readonly Case[];

/** A leaf, with the states that reach it and what it makes of them. */
export interface KnownLeaf extends Pick<Leaf, "label" | "copies"> {
  readonly guard: Cube;
  /** Undefined if it can change nothing. */
  readonly step: Cube | undefined;
  /** Whether it changed the state that it was learned in. */
  readonly wasSeenToMove: boolean;
}

export class Cases {
  readonly tries = new Tries();
  readonly steps: Relation;
  readonly gaps: Relation;
  readonly leaves: KnownLeaf[] = [];
  /** Labels with an error or a mark, each with the first state that showed it. The search takes them away. */
  readonly news: { readonly label: Label; readonly ids: Int32Array }[] = [];
  private readonly seen = new Set<Label>();
  private readonly clauses: Clauses;
  private readonly edition: number;
  private readonly roots: Case[] = [];

  constructor(
    private readonly trees: TreeView,
    private readonly levels: SlotLevels,
    private readonly effort: Effort,
    private readonly rules: number,
  ) {
    this.clauses = new Clauses(trees, levels.depth);
    this.steps = new Relation(this.tries, levels.depth);
    this.gaps = new Relation(this.tries, levels.depth);
    this.edition = trees.edition;
  }

  /** Closes every gap that a reachable state is in, and returns whether there was one. */
  cover(ids: Int32Array): boolean {
    const before = this.effort.done;
    for (let rule = 0; rule < this.rules; rule++) {
      if (rule < this.roots.length) this.visit(this.roots[rule], ids);
      else this.roots.push(this.grow({ rule, choices: [] }, [], ids));
    }
    return this.effort.done > before;
  }

  /** `TreeView.passageOf`, which pays for its lessons and throws `Outdated`. */
  passageOf(rule: number, choices: readonly number[], ids: Int32Array): Passage {
    const { lessons } = this.trees;
    const passage = this.trees.passageOf(rule, choices, ids);
    this.effort.add(CASE);
    this.effort.addLessons(this.trees.lessons - lessons);
    if (this.trees.edition !== this.edition) throw new Outdated();
    return passage;
  }

  private visit(from: Case, ids: Int32Array): void {
    let known = from;
    while ("slot" in known) {
      const { origin, cube, slot, level, view, outcomes } = known;
      const outcome = this.trees.apply(view, ids[slot]);
      const next = outcomes.get(outcome);
      if (!next) {
        const clause = this.clauses.on(cube, level).testing(view, outcome);
        return this.attach(known, outcome, this.grow(origin, withClause(cube, clause), ids));
      }
      known = next;
    }
    for (const part of known) this.visit(part, ids);
  }

  /** The case of a state that is in the cube. */
  private grow(origin: Origin, known: Cube, ids: Int32Array): Case {
    const { rule, choices, item } = origin;
    const passage = this.passageOf(rule, choices, ids);
    const passed: [Split, number][] = [];
    let cube = known;
    for (const { slot, view, outcome } of item === undefined
      ? passage.tests
      : (passage.spareItems[item] ?? passage.tests)) {
      const level = this.levels.of(slot);
      if (level === undefined || this.clauses.on(cube, level).settles(view)) continue;
      passed.push([{ origin, cube, slot, level, view, outcomes: new Map(), gap: undefined }, outcome]);
      cube = withClause(cube, this.clauses.on(cube, level).testing(view, outcome));
    }
    for (const { label } of passage.leaves) if (label.error || item === undefined) this.note(label, ids);
    const parts: Case[] = [];
    if (item === undefined) {
      for (const leaf of passage.leaves) this.addLeaf(leaf, cube, ids);
      passage.spareItems.forEach((_, spare) => parts.push(this.grow({ rule, choices, item: spare }, cube, ids)));
      for (let option = 0; option < passage.options; option++)
        parts.push(this.grow({ rule, choices: [...choices, option] }, cube, ids));
    }
    return passed.reduceRight<Case>((rest, [split, outcome]) => (this.attach(split, outcome, rest), split), parts);
  }

  private attach(split: Split, outcome: number, rest: Case): void {
    const { cube, level, view, outcomes, gap } = split;
    outcomes.set(outcome, rest);
    // A gap with a clause of its own has just shrunk with the map.
    if (outcomes.size > MOST_SHARED_OUTCOMES + 1) return;
    const clause = this.clauses.on(cube, level);
    const few = [...outcomes.keys()].sort();
    const isShared = few.length <= MOST_SHARED_OUTCOMES;
    split.gap = withClause(
      cube,
      isShared ? clause.excluding(view, new Set(few), few.join()) : clause.excluding(view, outcomes),
    );
    this.gaps.add(split.gap);
    if (gap) this.gaps.add(gap, -1);
    this.effort.add(CASE);
  }

  private addLeaf({ label, writes, copies }: Leaf, guard: Cube, ids: Int32Array): void {
    let cube = guard;
    for (const { slot, result } of writes) {
      const level = this.levels.of(slot);
      if (level !== undefined) cube = withClause(cube, this.clauses.on(cube, level).writing(result));
      else if (this.trees.written(result, 0) !== 0) throw new Outdated();
    }
    const step = label.action !== undefined && cube.some((clause) => clause.writes) ? cube : undefined;
    const wasSeenToMove = writes.some(
      ({ slot, result }) => this.trees.written(result, ids[slot] ?? 0) !== (ids[slot] ?? 0),
    );
    this.leaves.push({ label, copies, guard, step, wasSeenToMove });
    if (step) this.steps.add(step);
  }

  private note(label: Label, ids: Int32Array): void {
    if (this.seen.has(label) || (!label.error && label.marks.length === 0)) return;
    this.seen.add(label);
    this.news.push({ label, ids });
  }
}
