import type { Route } from "../../model/concrete.js";
import { SpecError } from "../../model/spec-error.js";
import type { System, SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import type { Search, SearchContext, SearchResult } from "../search.js";
import { totalsOf, transitionsOf } from "../totals.js";
import { isMarked } from "../verdicts.js";
import { Effort } from "./diagrams/effort.js";
import { Judge } from "./judge.js";
import { levelsFor } from "./order.js";
import { obstacleTo } from "./obstacle.js";
import { Outdated } from "./relation/cases.js";
import { RestingStates } from "./rest.js";
import { failureAt, routeToViolation, walkTo } from "./routes.js";
import { checkReached } from "./self-check.js";
import { Space } from "./space.js";
import { Survey } from "./survey.js";
import { countsOf, vacuityIn } from "./totals.js";

/** Between two looks at the states so far lies this many times the work of the last look. */
const WORK_BETWEEN_LOOKS = 12;
/** The diagrams are collected by the time that they take this share of the memory allowed, in words to the MiB. */
const WORDS_PER_MIB = 2 ** 18 / 16;

/** Searches with decision diagrams: what to do as the set of states grows, and once it is whole. */
export class SymbolicSearch implements Search {
  isBuildingCounterexample = false;
  /** Its own: the shared one may know only representatives, and its views may run handlers on any id. */
  readonly ownRelation: TransitionRelation;
  private readonly system: System;
  private readonly effort: Effort;
  private survey: Survey | undefined;
  private space: Space | undefined;
  private states = 0n;
  private counts: readonly number[] | undefined;

  constructor(private readonly context: SearchContext) {
    this.system = context.relation.system;
    this.ownRelation = new TransitionRelation(this.system, { ...context.tuning, symmetry: false, reactions: false });
    this.effort = new Effort(context.spend, context.tuning.symbolicStretch);
  }

  get isFull(): boolean {
    return this.ownRelation.isFull || (this.space?.sets.isFull ?? false);
  }

  get leastStates(): number {
    const groups = this.context.relation.isSymmetric ? this.system.symmetric : [];
    const orbit = groups
      .flatMap((group) => group.map((_, at) => at + 1))
      .reduce((product, factor) => product * factor, 1);
    return Number(this.states) / orbit;
  }

  *run(): Task<StopReason | undefined> {
    const { ownRelation: relation, effort } = this;
    const { options, tuning } = this.context;
    const obstacle = obstacleTo(this.system, options);
    if (obstacle) throw new SpecError(obstacle);
    relation.start();
    const trees = relation.treeView();
    const survey = (this.survey = new Survey(relation, trees, effort));
    const collectAt = Math.min(tuning.collectAt, (options.maxMemoryMiB ?? Infinity) * WORDS_PER_MIB);
    for (;;) {
      const outdatedIn = this.space?.stateAtFault;
      this.space = undefined;
      yield* survey.run(outdatedIn, tuning.surveyAttempts);
      const levels = yield* levelsFor(trees.variables, [...survey.footprints.values()], effort);
      try {
        const space = (this.space = new Space(relation, trees, levels, effort, { ...tuning, collectAt }));
        return (yield* this.saturate(space)) ?? (yield* this.conclude(space));
      } catch (thrown) {
        if (!(thrown instanceof Outdated)) throw thrown;
      }
    }
  }

  progress(): SearchFigures {
    const { states, counts } = this;
    return {
      states: Number(states),
      exactStates: String(states),
      transitions: counts && transitionsOf(this.ownRelation, counts),
    };
  }

  *routeToFault(): Task<Route | undefined> {
    const { space } = this;
    const ids = space?.stateAtFault;
    if (!space || !ids) return this.survey?.routeToFault;
    space.look();
    return (yield* walkTo(space, space.setOf(ids))).route;
  }

  result(): SearchResult {
    const { ownRelation: relation, counts } = this;
    const totals = totalsOf(relation, counts ?? [], relation.initialCuts);
    return { ...totals, ...(!counts && { fired: {}, cuts: {} }), symmetry: false, threads: 1 };
  }

  private *saturate(space: Space): Task<StopReason | undefined> {
    const { effort } = this;
    const { options, tuning } = this.context;
    for (let lookAt = effort.done + 4 * tuning.symbolicStretch; !space.isComplete;) {
      space.advance();
      const stoppedBy = yield* this.readNews(space);
      if (stoppedBy) return stoppedBy;
      if (space.isComplete || effort.done >= lookAt) {
        const [before, lessons] = [effort.done, effort.onLessons];
        space.look();
        this.states = yield* space.census.exactSizeOf(space.reached);
        const verdict = yield* this.judgeStates(space);
        if (verdict) return verdict;
        if (this.states > (options.maxStates ?? Infinity)) return "max-states";
        const cost = effort.done - before - (effort.onLessons - lessons);
        lookAt = effort.done + Math.max(4 * tuning.symbolicStretch, WORK_BETWEEN_LOOKS * cost);
      }
      if (effort.isPauseDue) yield* effort.pause();
    }
    return undefined;
  }

  /** The errors and the conditions on steps that learning has met. All that it meets is reachable. */
  private *readNews(space: Space): Task<StopReason | undefined> {
    const { verdicts } = this.context;
    const news = space.cases.news.splice(0);
    for (const { label, ids } of news) if (label.error) return yield* this.fail(space, ids, label.error);
    for (const { label, ids } of news) {
      for (const property of verdicts.undecided) if (isMarked(label, property)) yield* this.meet(space, property, ids);
    }
    return this.reasonToStop;
  }

  private *judgeStates(space: Space): Task<StopReason | undefined> {
    const { verdicts } = this.context;
    for (const property of verdicts.open) {
      const [condition] = property.conditions;
      if (!condition.judge || !verdicts.undecided.includes(property)) continue;
      const judge = new Judge(space, condition, space.reached);
      yield* judge.run();
      if (judge.fault) return yield* this.fail(space, judge.fault.ids, judge.fault.error, property);
      if (judge.isMet) yield* this.meet(space, property, judge.example());
    }
    return this.reasonToStop;
  }

  private get reasonToStop(): StopReason | undefined {
    const { verdicts, options } = this.context;
    return verdicts.isBroken && !options.keepGoing ? "violation" : undefined;
  }

  /** A state, or a step from it, meets the property's condition. */
  private *meet(space: Space, property: SystemProperty, ids: Int32Array): Task {
    const { verdicts } = this.context;
    // Another search may have got there during a pause.
    if (!verdicts.undecided.includes(property)) return;
    if (property.kind === "sometimes") return verdicts.decide(property, { verdict: "holds" });
    const route = yield* this.retracing(space, routeToViolation(space, ids, property));
    verdicts.refuteProvisionally(property, route);
  }

  private *fail(space: Space, ids: Int32Array, error: SpecError, judged?: SystemProperty): Task<StopReason> {
    const { verdicts } = this.context;
    verdicts.failure = { error };
    verdicts.failure = yield* this.retracing(space, failureAt(space, ids, error, judged));
    return "error";
  }

  private *retracing<Result>(space: Space, task: Task<Result>): Task<Result> {
    this.isBuildingCounterexample = this.effort.keepsTurn = true;
    space.look();
    this.states = yield* space.census.exactSizeOf(space.reached);
    const result = yield* task;
    this.isBuildingCounterexample = this.effort.keepsTurn = false;
    return result;
  }

  private *conclude(space: Space): Task<StopReason | undefined> {
    const { verdicts } = this.context;
    // The end is in sight, and no other search could get there sooner.
    this.effort.keepsTurn = true;
    const unmet = verdicts.undecided.filter((property) => verdicts.open.includes(property));
    yield* checkReached(
      space,
      unmet.map(({ conditions }) => conditions[0]),
    );
    this.counts = yield* countsOf(space);
    verdicts.failure = yield* vacuityIn(space);
    if (verdicts.failure) return "error";
    verdicts.close();
    let rest: RestingStates | undefined;
    for (const property of verdicts.undecided) {
      rest ??= yield* RestingStates.of(space);
      const finding = yield* rest.judge(property);
      if ("error" in finding) verdicts.failure = finding;
      else verdicts.decide(property, finding);
      if (verdicts.failure) return "error";
    }
    return undefined;
  }
}
