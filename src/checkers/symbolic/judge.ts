import assert from "node:assert";
import type { SpecError } from "../../model/spec-error.js";
import type { Condition } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Cursor, Question, Test } from "../../tables/index.js";
import { EMPTY } from "./diagrams/nodes.js";
import { partition } from "./diagrams/partition.js";
import type { Projection } from "./diagrams/projection.js";
import type { Space } from "./space.js";

/** The judge reads a slot that the projection hides. */
class TooNarrow extends Error {}

/** Splits a set of reachable states down the tree of a predicate, on just the slots that it reads. */
export class Judge {
  /** The first error that the predicate gave, and where. */
  fault: { readonly error: SpecError; readonly ids: Int32Array } | undefined;
  /** Parts of the set's shadow. */
  private met = EMPTY;
  private throwing = EMPTY;
  private readonly rule: number;
  private readonly levels = new Set<number>();
  private projection: Projection | undefined;

  /** Unless it `goesOnAfterErrors`, only `fault` tells anything once there is one. */
  constructor(
    private readonly space: Space,
    condition: Condition,
    private readonly set: number,
    private readonly goesOnAfterErrors = false,
  ) {
    this.rule = space.trees.judgeOf(condition);
  }

  get isMet(): boolean {
    return this.met !== EMPTY;
  }

  *run(): Task {
    const { space } = this;
    for (;;) {
      for (const level of space.trees.slotsTestedBy(this.rule).flatMap((slot) => space.levels.of(slot) ?? []))
        this.levels.add(level);
      this.projection = space.projectionOn(this.levels);
      this.throwing = EMPTY;
      try {
        const met = yield* this.meeting(space.trees.rootOf(this.rule), yield* this.projection.shadowOf(this.set));
        this.met = this.fault && !this.goesOnAfterErrors ? EMPTY : space.sets.without(met, this.throwing);
        return;
      } catch (thrown) {
        if (!(thrown instanceof TooNarrow)) throw thrown;
      }
    }
  }

  /** A state that meets the condition. */
  example(): Int32Array {
    return this.stateBehind(this.met);
  }

  *statesThat(what: "meet it" | "make it throw"): Task<number> {
    assert(this.projection, "The judge has run.");
    return yield* this.projection.behind(what === "meet it" ? this.met : this.throwing, this.set);
  }

  private *meeting(cursor: Cursor, whole: number): Task<number> {
    const { sets } = this.space;
    let part = whole;
    for (;;) {
      if (part === EMPTY || (this.fault && !this.goesOnAfterErrors)) return EMPTY;
      const question = cursor();
      if (question?.kind === "answer") return question.isMet ? part : EMPTY;
      if (question) {
        const found: number[] = [];
        const parts =
          question.kind === "sum" ? yield* this.byCount(question, part) : yield* this.byView(question, part);
        for (const [outcome, states] of parts) found.push(yield* this.meeting(question.next(outcome), states));
        return yield* sets.paced(() => sets.unionOf(found));
      }
      part = yield* this.learnIn(part);
    }
  }

  /** Runs the predicate on one state, and returns the part without those where it is now known to throw. */
  private *learnIn(part: number): Task<number> {
    const { space } = this;
    const { sets } = space;
    const ids = this.stateBehind(part);
    const { tests, leaves } = space.passageOf(this.rule, ids);
    const error = leaves[0]?.label.error;
    if (!error) return part;
    this.fault ??= { error, ids };
    if (!this.goesOnAfterErrors) return EMPTY;
    let alike = part;
    for (const test of tests) alike = (yield* this.byView(test, alike)).get(test.outcome) ?? EMPTY;
    this.throwing = sets.union(this.throwing, alike);
    return sets.without(part, alike);
  }

  private *byView({ slot, view }: Omit<Test, "outcome">, part: number): Task<ReadonlyMap<number, number>> {
    const { sets, levels, trees } = this.space;
    const level = levels.of(slot);
    if (level === undefined) return new Map([[trees.apply(view, 0), part]]);
    if (!this.levels.has(level)) {
      this.levels.add(level);
      throw new TooNarrow();
    }
    return yield* partition(sets, part, level, (id) => trees.apply(view, id));
  }

  private *byCount({ items, enough }: Question & { kind: "sum" }, part: number): Task<ReadonlyMap<number, number>> {
    const { sets } = this.space;
    let byCount = [part];
    for (const item of items) {
      const counting = yield* this.meeting(item, part);
      const before = byCount;
      const after = (count: number): number =>
        sets.union(
          count === enough ? (before[count] ?? EMPTY) : sets.without(before[count] ?? EMPTY, counting),
          sets.intersection(before[count - 1] ?? EMPTY, counting),
        );
      const length = Math.min(before.length, enough) + 1;
      if (counting !== EMPTY) byCount = yield* sets.paced(() => Array.from({ length }, (_, count) => after(count)));
    }
    return new Map(byCount.entries());
  }

  private stateBehind(part: number): Int32Array {
    assert(this.projection, "The judge has begun.");
    return this.space.levels.idsOf(this.projection.oneBehind(part, this.set));
  }
}
