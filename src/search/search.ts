import { isLiveness } from "../model/properties.js";
import type { SpecError } from "../model/spec-error.js";
import type { System, SystemProperty } from "../model/system.js";
import { Learner } from "../tables/learn/learner.js";
import { Tables } from "../tables/tables.js";
import type { Tally } from "../tables/learn/tallies.js";
import { BreadthFirst } from "./breadth-first.js";
import type { ExploreOptions, Failure, StopReason, Tuning } from "./exploration.js";
import { Graph } from "./graph/graph.js";
import { judgeLiveness } from "./graph/liveness.js";
import { judgeQuiescence } from "./graph/quiescence.js";
import { isDeadEnd, Retracer } from "./retracer.js";
import type { Pass } from "./searcher.js";
import { initialIds } from "./start.js";
import { MAX_STATES_PER_THREAD } from "./state-index.js";
import { Sweeper } from "./sweeper.js";
import type { Task } from "./task.js";
import { isMarked, needsGraph, Verdicts } from "./verdicts.js";

/** One search of one system: what to do with each level, when to stop, and what was found. */
export class Search {
  readonly tables: Tables;
  readonly verdicts: Verdicts;
  failure: Failure | undefined;
  stoppedBy: StopReason | undefined;
  states = 0;
  depth = 0;
  threads = 1;
  /** How often each tally was reached. */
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
    this.states = this.levels.team.stored;
    this.counts = this.levels.walker.counts;
  }

  /** After time or memory has cut a level short: keeps what the part that was done has shown. */
  *salvage(): Task {
    try {
      if (this.pass && !this.levels?.team.isRebuilding) yield* this.examine(this.pass, true);
    } catch (error) {
      if (!isDeadEnd(error)) throw error;
    }
  }

  /** After user code has hung: adds the way to the state that it hung in. */
  *retraceHang(error: SpecError): Task {
    if (!this.pass || !this.learner.isInUserCode || this.tables.domains.outgrowsLayout) return;
    this.failure = { error, route: yield* this.retracer(this.pass, true).toState(this.learner.ids) };
  }

  get isStoreFull(): boolean {
    return this.levels !== undefined && this.levels.team.mostStored > MAX_STATES_PER_THREAD;
  }

  dismissThreads(): void {
    this.levels?.team.dismiss();
  }

  private *searchLevels(): Task<StopReason | undefined> {
    const { maxStates = Infinity, maxDepth = Infinity, keepGoing } = this.options;
    // The graph needs every state in one thread, and gathering them costs more than other threads would save.
    const workers = this.system.properties.some(needsGraph) ? 1 : this.options.workers;
    const { verdicts } = this;
    const initial = initialIds(this.tables);
    const levels = (this.levels = new BreadthFirst(this.tables, this.learner, this.tuning));
    const { team, walker } = levels;
    const stepRoots = this.tables.stepRoots();
    yield* levels.seed(initial);
    for (let depth = 0, known = 0, width = 0; team.stored > known; depth++) {
      levels.isWidening = team.stored - known > width;
      width = team.stored - known;
      this.learner.statesExpanded = known = this.states = team.stored;
      this.depth = depth;
      if (width >= this.tuning.threadsFrom || team.hasRecruited) yield* levels.staff(width, workers);
      this.threads = team.size;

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
      if (!isWhole || (isLast && this.reached().some((tally) => verdicts.brokenBy(tally)))) {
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
    return this.tables.tallies.notable.length > 0 && this.reached().length > 0;
  }

  /** The tallies that were reached and that show an error or decide an open property. */
  private reached(): Tally[] {
    const { counts } = (this.levels as BreadthFirst).walker;
    const { open } = this.verdicts;
    return this.tables.tallies.notable.filter(
      (tally) => counts[tally.index] > 0 && (tally.error || open.some((property) => isMarked(tally, property))),
    );
  }

  private *examine(pass: Pass, isPartial: boolean): Task {
    const { verdicts } = this;
    const reached = this.reached();
    const error = reached.find((tally) => tally.error)?.error;
    this.isRetracing = true;
    if (error) {
      this.failure = { error };
      this.failure = yield* this.retracer(pass, isPartial).toError(error, verdicts.open);
    } else {
      for (const tally of reached) verdicts.witness(tally);
      for (const property of verdicts.open.filter((open) => reached.some((tally) => isMarked(tally, open)))) {
        verdicts.refute(property, yield* this.retracer(pass, isPartial).toViolation(property));
      }
    }
    this.isRetracing = false;
  }

  private *judgeOnGraph(properties: readonly SystemProperty[]): Task<StopReason | undefined> {
    const { index } = (this.levels as BreadthFirst).team.lead;
    this.levels = undefined;
    const graph = new Graph(this.sweeper(), index.log);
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

  private sweeper(): Sweeper {
    return new Sweeper(this.tables, this.learner, this.tuning.compileAfter);
  }

  private retracer(pass: Pass, isPartial: boolean): Retracer {
    return new Retracer(this.sweeper(), (depth) => (this.levels as BreadthFirst).team.level(depth), pass, isPartial);
  }
}
