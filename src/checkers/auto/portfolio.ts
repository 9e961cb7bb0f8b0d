import type { Route } from "../../model/concrete.js";
import { isLiveness } from "../../model/properties.js";
import type { Slot } from "../../model/slots.js";
import type { System } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import type { Checker, Conclusions, StopReason } from "../checker.js";
import type { ExploreOptions, SearchDetails, SearchFigures, SearchName } from "../exploration.js";
import type { SearchContext } from "../search.js";
import type { Tuning } from "../tuning.js";
import { Verdicts } from "../verdicts.js";
import { Member } from "./member.js";
import { STRATEGIES } from "./strategies.js";

/** Runs the chosen strategy, or for `auto` all of them by turns. Turns go by counted work, so a run repeats. */
export class Portfolio implements Checker<SearchFigures, SearchDetails> {
  readonly coverage = "exhaustive";
  private readonly relation: TransitionRelation;
  private readonly verdicts: Verdicts;
  private readonly members: readonly Member[];
  /** The one whose turn it is. */
  private current: Member;
  /** The one whose figures are reported. */
  private answering: Member;

  constructor(system: System, options: ExploreOptions, tuning: Tuning) {
    const hasLiveness = system.properties.some(({ kind }) => isLiveness(kind));
    this.relation = new TransitionRelation(system, { ...tuning, symmetry: (options.symmetry ?? true) && !hasLiveness });
    this.verdicts = new Verdicts(this.relation);
    const shared: Omit<SearchContext, "spend"> = { relation: this.relation, verdicts: this.verdicts, options, tuning };
    this.members = namesFor(options).map((name, at) => new Member(name, shared, at === 0 ? 0 : tuning.headStart));
    this.current = this.answering = this.members[0];
  }

  get isFull(): boolean {
    return this.current.search.isFull;
  }

  get isBuildingCounterexample(): boolean {
    return this.current.search.isBuildingCounterexample;
  }

  *run(): Task<StopReason | undefined> {
    this.relation.start();
    this.verdicts.judgeStart();
    for (;;) {
      this.current = this.nextMember();
      const ending = yield* this.current.takeTurn();
      if (!ending) continue;
      this.answering = this.current;
      return ending.stoppedBy;
    }
  }

  progress(): SearchFigures {
    return this.answering.search.progress();
  }

  *salvage(): Task {
    yield* this.current.search.salvage?.() ?? [];
  }

  *routeToFault(): Task<Route | undefined> {
    const task = this.current.search.routeToFault?.();
    return task && (yield* task);
  }

  valuesOf(slot: Slot): readonly unknown[] {
    return this.relation.valuesOf(slot);
  }

  result(): Conclusions & SearchDetails {
    const { findings, failure } = this.verdicts;
    return { ...this.answering.search.result(), findings, failure, strategy: this.answering.name };
  }

  dispose(): void {
    for (const member of this.members) member.dispose();
  }

  private nextMember(): Member {
    const [first, ...others] = this.members;
    const { undecided } = this.verdicts;
    const useful = others.filter(({ name }) => undecided.some(STRATEGIES[name].helpsWith));
    return useful.reduce((next, member) => (member.dueAt < next.dueAt ? member : next), first);
  }
}

function namesFor({ strategy = "bfs", maxDepth }: ExploreOptions): SearchName[] {
  if (strategy !== "auto") return [strategy];
  // Only breadth-first search knows a state's depth.
  return maxDepth === undefined ? (Object.keys(STRATEGIES) as SearchName[]) : ["bfs"];
}
