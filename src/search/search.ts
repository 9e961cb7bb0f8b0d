import { meets, type Route } from "../model/concrete.js";
import { isLiveness } from "../model/properties.js";
import { SpecError } from "../model/spec-error.js";
import type { System, SystemProperty } from "../model/system.js";
import { pack } from "../tables/layout.js";
import { Learner } from "../tables/learner.js";
import { Tables } from "../tables/tables.js";
import type { Tally } from "../tables/tallies.js";
import { BreadthFirst } from "./breadth-first.js";
import type { Exploration, ExploreOptions, Finding, StopReason, Tuning } from "./exploration.js";
import { Graph } from "./graph.js";
import { judgeLiveness } from "./liveness.js";
import { breaks, isMarked } from "./marks.js";
import { judgeQuiescence } from "./quiescence.js";
import type { Pass } from "./searcher.js";
import { initialIds } from "./start.js";
import { Sweeper, Unexplored } from "./sweeper.js";
import type { Task } from "./task.js";
import { LostWay, type Walk } from "./walk.js";
import { WayBack } from "./way-back.js";

/** One search of one system: which properties to judge on each level, when to stop, and what was found. */
export class Search {
  readonly tables: Tables;
  readonly findings = new Map<SystemProperty, Finding>();
  failure: Exploration["failure"];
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
  private readonly stepRoots: readonly number[];
  /** The properties that single states and steps decide, and that are not decided yet. */
  private open: SystemProperty[];
  private judgeRoots: readonly number[];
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
    this.stepRoots = this.tables.stepRoots();
    this.open = system.properties.filter((property) => !needsGraph(property));
    this.judgeRoots = this.tables.judgeRoots(this.open.flatMap(({ conditions }) => conditions));
  }

  *run(): Task {
    yield* this.searchLevels();
    if (this.stoppedBy) return;
    // A witness that no state or step gave is a violation.
    for (const property of this.open) this.decide(property, property.kind === "sometimes" ? "violated" : "holds");
    const rest = this.system.properties.filter(needsGraph);
    if (rest.length > 0) yield* this.judgeOnGraph(rest);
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
      if (this.pass) yield* this.examine(this.pass.depth, this.pass.roots, true);
    } catch (error) {
      if (!(error instanceof Unexplored || error instanceof LostWay)) throw error;
    }
  }

  /** After user code has hung: adds the way to the state that it hung in. */
  *retraceHang(error: SpecError): Task {
    this.failure = { error };
    if (!this.pass || !this.learner.isInUserCode || this.tables.domains.outgrowsLayout) return;
    const wayBack = this.wayBack(this.pass.depth);
    const state = new Int32Array(this.tables.layout.words);
    pack(this.tables.layout, this.learner.ids, state, 0);
    wayBack.addTarget(state, 0);
    this.failure = { error, route: (yield* wayBack.walk()).route };
  }

  dismissThreads(): void {
    this.levels?.team.dismiss();
  }

  private *searchLevels(): Task {
    const { maxStates = Infinity, maxDepth = Infinity, workers } = this.options;
    const initial = initialIds(this.tables);
    const levels = (this.levels = new BreadthFirst(this.tables, this.learner, this.tuning));
    const { team, walker } = levels;
    yield* levels.seed(initial);
    for (let depth = 0, expanded = 0; team.stored > expanded; depth++) {
      const width = team.stored - expanded;
      this.learner.statesExpanded = expanded = this.states = team.stored;
      this.depth = depth;
      // A limit ends the search at a whole level, so that its figures do not depend on the threads.
      const isLimited = maxStates < Infinity || depth === maxDepth;
      if (width >= this.tuning.threadsFrom || team.hasRecruited) yield* levels.staff(width, workers);
      this.threads = team.size;
      if (this.judgeRoots.length > 0) yield* this.runPass(depth, this.judgeRoots, Infinity);
      this.counts = isLimited ? walker.counts.slice() : walker.counts;
      const isViolated = this.hasViolation() && !this.options.keepGoing;
      if (this.failure || isViolated) return void (this.stoppedBy = this.failure ? "error" : "violation");

      const settled = this.counts;
      const isWhole = yield* this.runPass(
        depth,
        this.stepRoots,
        depth === maxDepth ? expanded : maxStates,
        depth === maxDepth,
      );
      this.counts = isWhole ? walker.counts : settled;
      this.states = isWhole ? team.stored : expanded;
      if (!isWhole) return void (this.stoppedBy = depth === maxDepth ? "max-depth" : "max-states");
      if (this.failure) return void (this.stoppedBy = "error");
    }
  }

  /** Returns false if a limit ended the pass, or kept it from acting on what it met. */
  private *runPass(depth: number, roots: readonly number[], maxStates: number, isTooDeep = false): Task<boolean> {
    this.pass = { depth, roots, expands: roots === this.stepRoots };
    let isWhole = yield* (this.levels as BreadthFirst).run(this.pass, maxStates);
    if (isWhole && this.hasNews()) {
      isWhole = !isTooDeep || !this.reached().some((tally) => this.open.some((property) => breaks(tally, property)));
      if (isWhole) yield* this.examine(depth, roots, false);
    }
    this.pass = undefined;
    return isWhole;
  }

  private hasNews(): boolean {
    return this.tables.tallies.notable.length > 0 && this.reached().length > 0;
  }

  /** The tallies that were reached and that show an error or decide an open property. */
  private reached(): Tally[] {
    const { counts } = (this.levels as BreadthFirst).walker;
    return this.tables.tallies.notable.filter(
      (tally) => counts[tally.index] > 0 && (tally.error || this.open.some((property) => isMarked(tally, property))),
    );
  }

  private *examine(depth: number, roots: readonly number[], isPartial: boolean): Task {
    const reached = this.reached();
    const walkTo = (isWanted: (tally: Tally) => boolean): Task<Walk> => this.walkTo(depth, roots, isWanted, isPartial);
    this.isRetracing = true;
    const error = reached.find((tally) => tally.error)?.error;
    if (error) this.failure = { error };
    if (error)
      this.failure = yield* this.retraceError(
        error,
        walkTo((tally) => tally.error !== undefined),
        roots,
      );
    for (const property of this.failure ? [] : this.open) {
      if (!reached.some((tally) => isMarked(tally, property))) continue;
      if (property.kind === "sometimes") this.decide(property, "holds");
      else {
        const walk = yield* walkTo((tally) => isMarked(tally, property));
        const [{ mark, judge }] = property.conditions;
        if (!judge) walk.takeFirst(({ step, transaction }) => step !== undefined && transaction.marks.includes(mark));
        this.decide(property, "violated", walk.route);
      }
    }
    this.isRetracing = false;
  }

  private *walkTo(
    depth: number,
    roots: readonly number[],
    isWanted: (tally: Tally) => boolean,
    isPartial: boolean,
  ): Task<Walk> {
    const wayBack = this.wayBack(depth);
    yield* wayBack.addTargetsReaching(roots, isWanted, isPartial);
    return yield* wayBack.walk();
  }

  /** Prefers the error that the route's own last state gives, since that one names the route's nodes. */
  private *retraceError(met: SpecError, walking: Task<Walk>, roots: readonly number[]): Task<Exploration["failure"]> {
    let route: Route | undefined;
    try {
      const walk = yield* walking;
      route = walk.route;
      if (roots !== this.stepRoots) {
        for (const { conditions } of this.open) if (conditions[0].judge) meets(this.system, walk.state, conditions[0]);
        return { error: met, route };
      }
      return { error: walk.takeFirst(({ error }) => error !== undefined)?.error ?? met, route: walk.route };
    } catch (thrown) {
      // An impure or asymmetric spec may not repeat itself.
      if (thrown instanceof LostWay || thrown instanceof Unexplored) return { error: met };
      if (thrown instanceof SpecError) return { error: thrown, route };
      throw thrown;
    }
  }

  private *judgeOnGraph(properties: readonly SystemProperty[]): Task {
    const graph = new Graph(this.sweeper());
    const steps = this.counts.reduce((sum, count) => sum + count, 0);
    yield* graph.gather((depth) => (this.levels as BreadthFirst).team.statesOf(depth), this.depth, this.states);
    // The store is the largest thing in memory, and the graph needs its room.
    this.dismissThreads();
    this.levels = undefined;
    yield* graph.connect(steps);
    for (const property of properties) {
      const { failure, ...finding } = yield* (isLiveness(property.kind) ? judgeLiveness : judgeQuiescence)(
        graph,
        property,
      );
      this.failure = failure;
      if (failure) return void (this.stoppedBy = "error");
      this.findings.set(property, { name: property.name, ...finding });
    }
  }

  private hasViolation(): boolean {
    for (const { route } of this.findings.values()) if (route) return true;
    return false;
  }

  private decide(property: SystemProperty, verdict: Finding["verdict"], route?: Route): void {
    this.findings.set(property, { name: property.name, verdict, ...(route && { route }) });
    this.open = this.open.filter((other) => other !== property);
    this.judgeRoots = this.tables.judgeRoots(this.open.flatMap(({ conditions }) => conditions));
  }

  private sweeper(): Sweeper {
    return new Sweeper(this.tables, this.learner, this.tuning.compileAfter);
  }

  private wayBack(depth: number): WayBack {
    return new WayBack(this.sweeper(), (level) => (this.levels as BreadthFirst).team.statesOf(level), depth);
  }
}

function needsGraph({ kind }: SystemProperty): boolean {
  return kind === "atQuiescence" || isLiveness(kind);
}
