import type { Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import type { Label, TransitionRelation } from "../../tables/index.js";
import { isDeadEnd } from "../route-builder.js";
import { isMarked, type Verdicts } from "../verdicts.js";
import { Counterexamples } from "./counterexamples.js";
import type { LevelStore } from "./level-store.js";
import type { Pass } from "./searcher.js";

/** Turns the labels that a pass has reached into verdicts, each violation or error with its route. */
export class Examiner {
  /** True while a violation is known and its route is not. */
  isBusy = false;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly verdicts: Verdicts,
  ) {}

  hasNews(levels: LevelStore): boolean {
    return this.relation.notableLabels.length > 0 && this.news(levels).length > 0;
  }

  hasViolation(levels: LevelStore): boolean {
    return this.news(levels).some((label) => this.verdicts.brokenBy(label));
  }

  *examine(levels: LevelStore, pass: Pass, isPartial = false): Task {
    const { verdicts } = this;
    const news = this.news(levels);
    const error = news.find((label) => label.error)?.error;
    this.isBusy = true;
    if (error) {
      verdicts.failure = { error };
      verdicts.failure = yield* this.counterexamples(levels, pass, isPartial).toError(error, verdicts.open);
    } else {
      for (const label of news) verdicts.witness(label);
      for (const property of verdicts.open.filter((open) => news.some((label) => isMarked(label, open)))) {
        verdicts.refute(property, yield* this.counterexamples(levels, pass, isPartial).toViolation(property));
      }
    }
    this.isBusy = false;
  }

  /** For a pass that time or memory cut short, where a route may lead through states that were never stored. */
  *examineUnfinished(levels: LevelStore, pass: Pass): Task {
    try {
      yield* this.examine(levels, pass, true);
    } catch (error) {
      if (!isDeadEnd(error)) throw error;
    }
  }

  *routeToFault(levels: LevelStore, pass: Pass): Task<Route | undefined> {
    const state = this.relation.stateAtFault();
    return state && (yield* this.counterexamples(levels, pass, true).toState(state));
  }

  /** The labels that were reached and that show an error or decide an open property. */
  private news({ counts }: LevelStore): Label[] {
    const { open } = this.verdicts;
    return this.relation.notableLabels.filter(
      (label) => counts[label.index] > 0 && (label.error || open.some((property) => isMarked(label, property))),
    );
  }

  private counterexamples(levels: LevelStore, pass: Pass, isPartial: boolean): Counterexamples {
    return new Counterexamples(this.relation, (depth) => levels.statesAt(depth), pass, isPartial);
  }
}
