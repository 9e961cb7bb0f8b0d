import type { Route } from "../../model/concrete.js";
import { isLiveness } from "../../model/properties.js";
import type { Slot } from "../../model/slots.js";
import type { System } from "../../model/system.js";
import { collectGarbage } from "../../runtime/heap.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import { leastWorkPerState } from "../work.js";
import type { Checker, Conclusions, StopReason } from "../checker.js";
import type { ExploreOptions, SearchDetails, SearchFigures, SearchName } from "../exploration.js";
import type { Keeper, SearchContext } from "../search.js";
import type { Tuning } from "../tuning.js";
import { needsGraph, Verdicts } from "../verdicts.js";
import { Member } from "./member.js";
import { Odometer, OUTRUN_AT } from "./odometer.js";
import { STRATEGIES } from "./strategies.js";

/** While breadth-first search seems about to finish, it may do this many times its share. */
const FINISHING_SHARE = 4;
/** A shortest counterexample is seldom shorter than this share of a shrunk one. */
const LIKELY_SHORTEST = 0.9;

/** Runs the chosen strategy, or for `auto` all of them by turns. Turns go by counted work, so a run repeats. */
export class Portfolio implements Checker<SearchFigures, SearchDetails> {
  readonly coverage = "exhaustive";
  private readonly relation: TransitionRelation;
  private readonly verdicts: Verdicts;
  private readonly shared: Omit<SearchContext, "spend">;
  private readonly odometer: Odometer;
  /** The first leads: when it ends, so does the run. */
  private members: Member[];
  /** The one whose turn it is. */
  private current: Member;
  /** The one whose figures are reported. */
  private answering: Member;
  private isMemoryShort = false;

  constructor(system: System, options: ExploreOptions, tuning: Tuning, keeper?: Keeper) {
    // Fairness and the items of `each` speak of single nodes, which a representative does not keep apart.
    const namesNodes = system.properties.some(({ kind, cases }) => isLiveness(kind) || cases);
    const symmetry = (options.symmetry ?? true) && !namesNodes && options.strategy !== "symbolic";
    this.relation = new TransitionRelation(system, { ...tuning, symmetry });
    this.verdicts = new Verdicts(this.relation);
    this.shared = { relation: this.relation, verdicts: this.verdicts, options, tuning, keeper };
    this.odometer = new Odometer(options.odometer);
    this.odometer.workPerState = leastWorkPerState(this.relation);
    this.members = namesFor(system, options).map((name, at) => {
      const delay = at === 0 ? 0 : tuning.headStart * (STRATEGIES[name].headStarts ?? 1);
      return new Member(name, this.shared, this.odometer, delay);
    });
    this.current = this.answering = this.members[0];
  }

  get isFull(): boolean {
    return this.current.search.isFull;
  }

  get isBuildingCounterexample(): boolean {
    return this.current.search.isBuildingCounterexample;
  }

  *run(): Task<StopReason | undefined> {
    yield* this.shared.keeper?.recall(this.relation) ?? [];
    this.relation.start();
    this.verdicts.judgeStart();
    for (;;) {
      if (this.isMemoryShort && this.members.length > 1 && !this.isSettled) this.leaveMemoryToOne();
      const next = this.nextMember();
      if (!next) return this.endSettled();
      const undecided = this.verdicts.undecided.length;
      const ending = yield* (this.current = next).takeTurn();
      this.noteFinder(next, undecided);
      if (!ending) continue;
      const { stoppedBy } = ending;
      if (next !== this.lead && stoppedBy !== undefined && stoppedBy !== "error") this.retire(next);
      else if (stoppedBy === undefined && this.verdicts.undecided.length > 0) this.leaveToBreadthFirst();
      else return this.endWith(next, stoppedBy);
    }
  }

  economize(): void {
    this.isMemoryShort = true;
    if (this.members.length === 1) this.lead.search.economize?.();
  }

  progress(): SearchFigures {
    return this.answering.search.progress();
  }

  *salvage(): Task {
    yield* this.lead.search.salvage?.() ?? [];
  }

  *routeToFault(): Task<Route | undefined> {
    const task = this.current.search.routeToFault?.();
    return task && (yield* task);
  }

  valuesOf(slot: Slot): readonly unknown[] {
    return (this.answering.search.ownRelation ?? this.relation).valuesOf(slot);
  }

  result(): Conclusions & SearchDetails {
    const { findings, failure } = this.verdicts;
    return { ...this.answering.search.result(), findings, failure, strategy: this.answering.name };
  }

  dispose(): void {
    for (const member of this.members) member.dispose();
  }

  private get lead(): Member {
    return this.members[0];
  }

  /** None, if the question is answered and no more is to be had cheaply. */
  private nextMember(): Member | undefined {
    const [lead, ...others] = this.members;
    const { undecided } = this.verdicts;
    // One whose figures are to be reported first gets to where they are whole.
    if (this.isSettled && this.answering === lead && !lead.isBetweenSteps) return lead;
    if (this.isSettled) return this.isWorthGoingOn() ? lead : undefined;
    const useful = others.filter(({ name, isRetired }) => !isRetired && undecided.some(STRATEGIES[name].helpsWith));
    const isOutrun = useful.some((member) => this.outrunsLead(member));
    const dueAt = (member: Member): number => member.dueAt * (member === lead && isOutrun ? OUTRUN_AT : 1);
    const next = useful.reduce((first, member) => (dueAt(member) < dueAt(first) ? member : first), lead);
    const isAboutToFinish = (): boolean => (lead.search.workDownTo?.(Infinity) ?? Infinity) < 2 * lead.work;
    return next.dueAt * FINISHING_SHARE > lead.dueAt && next !== lead && isAboutToFinish() ? lead : next;
  }

  private outrunsLead({ statesKnown }: Member): boolean {
    return statesKnown * this.odometer.workPerState > OUTRUN_AT * this.lead.work;
  }

  /** Together they would all run out. The lead goes on, unless the states are known to be far too many for it. */
  private leaveMemoryToOne(): void {
    const heir = this.members.find((member) => !member.isRetired && this.outrunsLead(member)) ?? this.lead;
    for (const member of this.members) if (member !== heir) member.release();
    this.members = [heir];
    this.current = this.answering = heir;
    collectGarbage();
  }

  private get isSettled(): boolean {
    const { verdicts, options } = this.shared;
    return this.isDecided || (verdicts.provisional.size > 0 && !options.keepGoing);
  }

  private get isDecided(): boolean {
    const { verdicts, options } = this.shared;
    return options.until !== undefined && !verdicts.undecided.some(({ name }) => options.until?.includes(name));
  }

  /** Whether the lead is near a shortest counterexample, or near the end that `keepGoing` asks for. */
  private isWorthGoingOn(): boolean {
    const { verdicts, options, tuning } = this.shared;
    const depths = Array.from(verdicts.provisional, ([property, { route }]) =>
      needsGraph(property) && property.kind !== "noDeadlock" ? Infinity : (route?.moves.length ?? 0) * LIKELY_SHORTEST,
    );
    const depth = options.keepGoing ? Math.max(0, ...depths) : Math.min(...depths);
    return verdicts.isBroken && this.lead.work + (this.lead.search.workDownTo?.(depth) ?? 0) < tuning.patience;
  }

  /** The figures are those of the search whose counterexample stands, or that decided the last property. */
  private noteFinder(member: Member, undecidedBefore: number): void {
    const { provisional, undecided } = this.verdicts;
    const hasDecided = undecided.length < undecidedBefore;
    if (hasDecided && (provisional.size > 0 || this.isSettled) && member !== this.lead) this.answering = member;
    else if (provisional.size === 0 && member === this.lead) this.answering = member;
  }

  private retire(member: Member): void {
    member.isRetired = true;
    member.dispose();
  }

  /** Every state has been seen, and what is left needs the whole graph. */
  private leaveToBreadthFirst(): void {
    if (this.lead.name !== "bfs") this.members.unshift(new Member("bfs", this.shared, this.odometer, 0));
    for (const member of this.members.slice(1)) this.retire(member);
  }

  private endSettled(): StopReason {
    return this.verdicts.isBroken && !this.shared.options.keepGoing ? "violation" : "decided";
  }

  private endWith(member: Member, stoppedBy: StopReason | undefined): StopReason | undefined {
    if (stoppedBy !== "max-states" && stoppedBy !== "max-depth") this.answering = member;
    else if (this.isSettled) return this.endSettled();
    return stoppedBy;
  }
}

function namesFor(system: System, options: ExploreOptions): SearchName[] {
  const { strategy = "bfs", maxDepth } = options;
  if (strategy !== "auto") return [strategy];
  // Only breadth-first search knows a state's depth.
  if (maxDepth !== undefined) return ["bfs"];
  const names = (Object.keys(STRATEGIES) as SearchName[]).filter((name) => name !== options.leavesOut);
  return names.filter((name) => STRATEGIES[name].suits?.(system, options) ?? true);
}
