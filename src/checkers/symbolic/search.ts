import type { Route } from "../../model/concrete.js";
import type { PropertyKind } from "../../model/properties.js";
import { SpecError } from "../../model/spec-error.js";
import type { System, SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import type { Search, SearchContext, SearchResult } from "../search.js";
import { totalsOf, transitionsOf } from "../totals.js";
import type { Ruling } from "../verdicts.js";
import { judgeDeadlocks } from "./deadlocks.js";
import { Effort } from "./diagrams/effort.js";
import { SetExaminer } from "./examiner.js";
import { levelsFor } from "./order.js";
import { obstacleTo } from "./obstacle.js";
import { Outdated } from "./relation/cases.js";
import { RestingStates } from "./rest.js";
import { walkTo } from "./routes.js";
import { checkReached } from "./self-check.js";
import { Space } from "./space.js";
import { Survey } from "./survey.js";
import { countsOf, vacuityIn } from "./totals.js";

/** After a restart, the survey goes on for this share of its first length. */
const LATER_SURVEY = 0.1;
/** Between two looks at the states so far lies this many times the work of the last look. */
const WORK_BETWEEN_LOOKS = 12;
/** The diagrams are collected by the time that they take this share of the memory allowed, in words to the MiB. */
const WORDS_PER_MIB = 2 ** 18 / 16;

/** Searches with decision diagrams: what to do as the set of states grows, and once it is whole. */
export class SymbolicSearch implements Search {
  /** Its own: the shared one may know only representatives, and its views may run handlers on any id. */
  readonly ownRelation: TransitionRelation;
  private readonly system: System;
  private readonly effort: Effort;
  private survey: Survey | undefined;
  private space: Space | undefined;
  private examiner: SetExaminer | undefined;
  private states = 1n;
  private counts: readonly number[] | undefined;

  constructor(private readonly context: SearchContext) {
    this.system = context.relation.system;
    this.ownRelation = new TransitionRelation(this.system, { ...context.tuning, symmetry: false, reactions: false });
    this.effort = new Effort(context.spend, context.tuning.symbolicStretch);
  }

  get isBuildingCounterexample(): boolean {
    return this.examiner?.isBusy ?? false;
  }

  get isFull(): boolean {
    return this.ownRelation.isFull || (this.space?.sets.isFull ?? false);
  }

  get statesKnown(): number {
    return Number(this.states);
  }

  *run(): Task<StopReason | undefined> {
    const { ownRelation: relation, effort } = this;
    const { options, tuning } = this.context;
    relation.start();
    const trees = relation.treeView();
    const survey = (this.survey = new Survey(relation, trees, effort));
    const collectAt = Math.min(tuning.collectAt, (options.maxMemoryMiB ?? Infinity) * WORDS_PER_MIB);
    for (let share = 1; ; share = LATER_SURVEY) {
      // Sets may have met many members since the last time. In `auto`, the others go on.
      const obstacle = obstacleTo(this.system, options);
      if (obstacle && options.strategy === "auto") return "max-memory";
      if (obstacle) throw new SpecError(obstacle);
      const outdatedIn = this.space?.stateAtFault;
      this.space = undefined;
      yield* survey.run(outdatedIn, tuning.surveyAttempts * share);
      if (obstacleTo(this.system, options)) continue;
      const variables = trees.variables.map((slot) => this.system.slots.list[slot]);
      const levels = yield* levelsFor(variables, [...survey.footprints.values()], effort);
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
    const transitions = counts && transitionsOf(this.ownRelation, counts);
    return {
      states: Math.min(Number(states), Number.MAX_VALUE),
      exactStates: String(states),
      transitions: Number.isFinite(transitions) ? transitions : undefined,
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
    const examiner = (this.examiner = new SetExaminer(space, this.context));
    for (let lookAt = effort.done + 4 * tuning.symbolicStretch; !space.isComplete;) {
      space.advance();
      const stoppedBy = yield* examiner.readNews();
      if (stoppedBy || space.isComplete || effort.done >= lookAt) {
        const [before, lessons] = [effort.done, effort.onLessons];
        space.look();
        this.states = yield* space.census.exactSizeOf(space.reached);
        const verdict = stoppedBy ?? (yield* examiner.judgeStates());
        if (verdict) return verdict;
        if (this.states > (options.maxStates ?? Infinity)) return "max-states";
        const cost = effort.done - before - (effort.onLessons - lessons);
        lookAt = effort.done + Math.max(4 * tuning.symbolicStretch, WORK_BETWEEN_LOOKS * cost);
      }
      if (effort.isPauseDue) yield* effort.pause();
    }
    return undefined;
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
    verdicts.failure = yield* vacuityIn(space, verdicts.undecided);
    if (verdicts.failure) return "error";
    verdicts.close();
    const rests = new Map<PropertyKind, RestingStates>();
    function* judge(property: SystemProperty): Task<Ruling> {
      const { kind } = property;
      if (kind === "noDeadlock") return yield* judgeDeadlocks(space, property);
      const rest = rests.get(kind) ?? (yield* RestingStates.of(space, kind));
      rests.set(kind, rest);
      return yield* kind === "alwaysPossible" ? rest.judgePossibility(property) : rest.judgeQuiescence(property);
    }
    for (const property of verdicts.undecided) {
      yield* verdicts.decideByCases(property, judge);
      if (verdicts.failure) return "error";
    }
    return undefined;
  }
}
