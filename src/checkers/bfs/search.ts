import { isLiveness } from "../../model/properties.js";
import type { SpecError } from "../../model/spec-error.js";
import type { System, SystemProperty } from "../../model/system.js";
import { Learner } from "../../tables/learn/learner.js";
import { Tables } from "../../tables/tables.js";
import type { Label } from "../../tables/learn/labels.js";
import { BreadthFirst } from "./levels.js";
import type { ExploreOptions, Failure, StopReason, Tuning } from "../exploration.js";
import { Graph } from "./graph/graph.js";
import { judgeLiveness } from "./graph/liveness.js";
import { judgeQuiescence } from "./graph/quiescence.js";
import { isDeadEnd, Counterexamples } from "./counterexamples.js";
import type { Pass } from "./searcher.js";
import { initialIds } from "../start.js";
import { MAX_STATES_PER_THREAD } from "../../store/visited-set.js";
import { ReExpander } from "../../tables/re-expander.js";
import type { Task } from "../../runtime/task.js";
import { isMarked, needsGraph, Verdicts } from "../verdicts.js";

/** One search of one system: what to do with each level, when to stop, and what was found. */
export class Search {
  readonly tables: Tables;
  readonly verdicts: Verdicts;
  failure: Failure | undefined;
  stoppedBy: StopReason | undefined;
  states = 0;
  depth = 0;
  threads = 1;
  /** How often each label was reached. */
  counts: Float64Array = new Float64Array(0);
  /** True while a violation is known and its route is not. */
  isRetracing = false;
  private readonly learner: Learner;
  private levels: BreadthFirst | undefined;
  /** The pass under way. */
  private pass: Pass | undefined;

  constructor(
    private readonly system: System,
    private readonly options: ExploreOptions,
    private readonly tuning: Tuning,
  ) {
    const hasLiveness = system.properties.some(({ kind }) => isLiveness(kind));
    this.tables = new Tables(system, (options.symmetry ?? true) && !hasLiveness);
    this.learner = new Learner(this.tables, tuning.freeLeaves);
    this.verdicts = new Verdicts(this.tables);
  }

  *run(): Task {
    this.stoppedBy = yield* this.searchLevels();
    if (this.stoppedBy) return;
    this.verdicts.close();
    const rest = this.system.properties.filter(needsGraph);
    if (rest.length > 0) this.stoppedBy = yield* this.judgeOnGraph(rest);
  }

  /** Takes in the figures of a level that is still under way. */
  catchUp(): void {
    if (!this.levels || this.stoppedBy) return;
    this.states = this.levels.pool.stored;
    this.counts = this.levels.walker.counts;
  }

  /** After time or memory has cut a level short: keeps what the part that was done has shown. */
  *salvage(): Task {
    try {
      if (this.pass && !this.levels?.pool.isRebuilding) yield* this.examine(this.pass, true);
    } catch (error) {
      if (!isDeadEnd(error)) throw error;
    }
  }

  /** After user code has hung: adds the way to the state that it hung in. */
  *retraceHang(error: SpecError): Task {
    if (!this.pass || !this.learner.isInUserCode || this.tables.domains.outgrowsLayout) return;
    this.failure = { error, route: yield* this.counterexamples(this.pass, true).toState(this.learner.ids) };
  }

  get isStoreFull(): boolean {
    return this.levels !== undefined && this.levels.pool.mostStored > MAX_STATES_PER_THREAD;
  }

  dismissThreads(): void {
    this.levels?.pool.dismiss();
  }

  private *searchLevels(): Task<StopReason | undefined> {
    const { maxStates = Infinity, maxDepth = Infinity, keepGoing } = this.options;
    // The graph needs every state in one thread, and gathering them costs more than other threads would save.
    const workers = this.system.properties.some(needsGraph) ? 1 : this.options.workers;
    const { verdicts } = this;
    const initial = initialIds(this.tables);
    const levels = (this.levels = new BreadthFirst(this.tables, this.learner, this.tuning));
    const { pool, walker } = levels;
    const stepRoots = this.tables.stepRoots();
    yield* levels.seed(initial);
    for (let depth = 0, known = 0, width = 0; pool.stored > known; depth++) {
      levels.isWidening = pool.stored - known > width;
      width = pool.stored - known;
      this.learner.statesExpanded = known = this.states = pool.stored;
      this.depth = depth;
      if (width >= this.tuning.threadsFrom || pool.hasSpawned) yield* levels.addWorkers(width, workers);
      this.threads = pool.size;

      if (verdicts.judgeRoots.length > 0) {
        yield* levels.run((this.pass = { depth, roots: verdicts.judgeRoots, expands: false }), Infinity);
        if (this.hasNews()) yield* this.examine(this.pass, false);
      }
      this.counts = walker.counts;
      if (this.failure) return "error";
      if (verdicts.hasCounterexample && !keepGoing) return "violation";

      // These limits end the search at a whole level, so that its figures do not depend on the threads.
      const isLast = depth === maxDepth;
      const settled = isLast || maxStates < Infinity ? walker.counts.slice() : walker.counts;
      const isWhole = yield* levels.run(
        (this.pass = { depth, roots: stepRoots, expands: true }),
        isLast ? known : maxStates,
      );
      if (!isWhole || (isLast && this.reached().some((label) => verdicts.brokenBy(label)))) {
        [this.states, this.counts] = [known, settled];
        return isLast ? "max-depth" : "max-states";
      }
      if (this.hasNews()) yield* this.examine(this.pass, false);
      this.pass = undefined;
      this.catchUp();
      if (this.failure) return "error";
      yield;
    }
    return undefined;
  }

  private hasNews(): boolean {
    return this.tables.labels.notable.length > 0 && this.reached().length > 0;
  }

  /** The labels that were reached and that show an error or decide an open property. */
  private reached(): Label[] {
    const { counts } = (this.levels as BreadthFirst).walker;
    const { open } = this.verdicts;
    return this.tables.labels.notable.filter(
      (label) => counts[label.index] > 0 && (label.error || open.some((property) => isMarked(label, property))),
    );
  }

  private *examine(pass: Pass, isPartial: boolean): Task {
    const { verdicts } = this;
    const reached = this.reached();
    const error = reached.find((label) => label.error)?.error;
    this.isRetracing = true;
    if (error) {
      this.failure = { error };
      this.failure = yield* this.counterexamples(pass, isPartial).toError(error, verdicts.open);
    } else {
      for (const label of reached) verdicts.witness(label);
      for (const property of verdicts.open.filter((open) => reached.some((label) => isMarked(label, open)))) {
        verdicts.refute(property, yield* this.counterexamples(pass, isPartial).toViolation(property));
      }
    }
    this.isRetracing = false;
  }

  private *judgeOnGraph(properties: readonly SystemProperty[]): Task<StopReason | undefined> {
    const { index } = (this.levels as BreadthFirst).pool.coordinator;
    this.levels = undefined;
    const graph = new Graph(this.reExpander(), index.log);
    yield* graph.connect(
      index,
      this.counts.reduce((sum, count) => sum + count, 0),
    );
    for (const property of properties) {
      const judge = isLiveness(property.kind) ? judgeLiveness : judgeQuiescence;
      const { failure, ...finding } = yield* judge(graph, property);
      this.failure = failure;
      if (failure) return "error";
      this.verdicts.decide(property, finding);
    }
    return undefined;
  }

  private reExpander(): ReExpander {
    return new ReExpander(this.tables, this.learner, this.tuning.compileAfter);
  }

  private counterexamples(pass: Pass, isPartial: boolean): Counterexamples {
    return new Counterexamples(
      this.reExpander(),
      (depth) => (this.levels as BreadthFirst).pool.level(depth),
      pass,
      isPartial,
    );
  }
}
