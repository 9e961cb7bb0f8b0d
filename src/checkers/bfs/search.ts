import assert from "node:assert";
import type { Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import type { TransitionRelation } from "../../tables/index.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import type { Search, SearchContext, SearchResult } from "../search.js";
import { totalsOf, transitionsOf } from "../totals.js";
import { vacuityOf } from "../vacuity.js";
import { needsGraph, type Verdicts } from "../verdicts.js";
import { Deadlocks } from "./deadlocks.js";
import { Examiner } from "./examiner.js";
import { statesAhead } from "./forecast.js";
import { judgeOnGraph } from "./graph/judge.js";
import type { LevelStore } from "./level-store.js";
import { Levels } from "./levels.js";
import type { Pass } from "./searcher.js";

/** Explicit-state breadth-first search: what to do with each level, and when to stop. */
export class BreadthFirstSearch implements Search {
  private readonly relation: TransitionRelation;
  private readonly verdicts: Verdicts;
  private readonly examiner: Examiner;
  private readonly deadlocks: Deadlocks;
  private levels: LevelStore | undefined;
  /** The pass under way. */
  private pass: Pass | undefined;
  private depth = 0;
  /** The figures of the last whole level, once a limit has ended the search there. */
  private settled: { readonly states: number; readonly counts: Float64Array } | undefined;

  /** Without `newLevels` it keeps them in memory. */
  constructor(
    private readonly context: SearchContext,
    private readonly newLevels?: () => LevelStore,
  ) {
    this.relation = context.relation;
    this.verdicts = context.verdicts;
    this.examiner = new Examiner(this.relation, this.verdicts);
    this.deadlocks = new Deadlocks(this.relation, this.verdicts);
  }

  get isFull(): boolean {
    return this.relation.isFull || (this.levels?.isFull ?? false);
  }

  get isBuildingCounterexample(): boolean {
    return this.examiner.isBusy || this.deadlocks.isBusy;
  }

  *run(): Task<StopReason | undefined> {
    const { relation, verdicts, options, tuning } = this.context;
    const onGraph = relation.system.properties.filter((one) => needsGraph(one) && one.kind !== "noDeadlock");
    // The graph needs every state in one thread, and gathering them costs more than other threads would save.
    const levels = (this.levels =
      this.newLevels?.() ?? new Levels(relation, tuning, onGraph.length > 0 ? 1 : options.workers));
    const stoppedBy = yield* this.searchLevels(levels);
    if (stoppedBy) return stoppedBy;
    verdicts.failure = yield* vacuityOf(relation, verdicts.undecided, levels.counts, (rules) =>
      this.someStepMoves(levels, rules),
    );
    if (verdicts.failure) return "error";
    verdicts.close();
    this.deadlocks.close();
    if (onGraph.length === 0) return undefined;
    assert(levels instanceof Levels, "The graph is judged in memory.");
    const leavesReached = levels.counts.reduce((sum, count) => sum + count, 0);
    yield* judgeOnGraph(relation, levels.ownStore, leavesReached, onGraph, verdicts);
    return verdicts.failure && "error";
  }

  progress(): SearchFigures {
    const transitions = transitionsOf(this.relation, this.counts);
    return { states: (this.settled ?? this.levels)?.states ?? 0, transitions, depth: this.depth };
  }

  workDownTo(depth: number): number {
    return this.levels ? statesAhead(this.levels.widths, depth) * this.levels.stateWork : 0;
  }

  *salvage(): Task {
    const { levels, pass } = this;
    if (pass && levels && !levels.isRebuilding) yield* this.examiner.examineUnfinished(levels, pass);
  }

  *routeToFault(): Task<Route | undefined> {
    const { levels, pass } = this;
    return pass && levels && (yield* this.examiner.routeToFault(levels, pass));
  }

  result(): SearchResult {
    const { relation } = this;
    return {
      ...totalsOf(relation, this.counts, relation.initialCuts),
      symmetry: relation.isSymmetric,
      threads: this.levels?.threads ?? 1,
    };
  }

  dispose(): void {
    this.levels?.dispose();
  }

  private get counts(): ArrayLike<number> {
    return (this.settled ?? this.levels)?.counts ?? [];
  }

  private *someStepMoves(levels: LevelStore, rules: readonly number[]): Task<boolean> {
    const reExpander = this.relation.reExpander();
    const roots = rules.map((rule) => this.relation.stepRoots[rule]);
    for (let depth = 0; depth <= this.depth; depth++) {
      for (const states of yield* levels.statesAt(depth))
        if (yield* reExpander.someStepMoves(roots, states)) return true;
    }
    return false;
  }

  private *searchLevels(levels: LevelStore): Task<StopReason | undefined> {
    const { maxStates = Infinity, maxDepth = Infinity, keepGoing } = this.context.options;
    const { relation, verdicts, examiner, deadlocks } = this;
    yield* levels.seed();
    this.depth = Math.max(0, levels.widths.length - 1);
    for (let depth = levels.widths.length, paidFor = 0; levels.hasNext; depth++) {
      this.depth = depth;
      yield* levels.openNext();
      const { states } = levels;

      if (verdicts.judgeRoots.length > 0) {
        this.pass = { depth, roots: verdicts.judgeRoots, expands: false };
        yield* levels.run(this.pass, Infinity);
        if (examiner.hasNews(levels)) yield* examiner.examine(levels, this.pass);
      }
      if (verdicts.failure) return "error";
      if (verdicts.hasCounterexample && !keepGoing) return "violation";

      // Paid ahead and by whole levels, so that the turns do not depend on the threads.
      yield* this.context.spend((states - paidFor) * levels.stateWork);
      paidFor = states;

      // These limits end the search at a whole level, so that its figures do not depend on the threads.
      const isLast = depth >= maxDepth;
      const counts = isLast || maxStates < Infinity ? levels.counts.slice() : levels.counts;
      this.pass = { depth, roots: relation.stepRoots, expands: true };
      const isWhole = yield* levels.run(this.pass, isLast ? states : maxStates);
      if (!isWhole || (isLast && examiner.hasViolation(levels))) {
        this.settled = { states, counts };
        return isLast ? "max-depth" : "max-states";
      }
      if (examiner.hasNews(levels)) yield* examiner.examine(levels, this.pass);
      this.pass = undefined;
      if (deadlocks.isWanted && !verdicts.failure) {
        yield* deadlocks.examine((at) => levels.statesAt(at), depth);
        if (verdicts.hasCounterexample && !keepGoing && !verdicts.failure) return "violation";
      }
      if (verdicts.failure) return "error";
      yield;
    }
    yield* levels.close?.() ?? [];
    return undefined;
  }
}
