import type { Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import { isDeadEnd } from "../route-builder.js";
import type { Search, SearchContext, SearchResult } from "../search.js";
import { vacuityOf } from "../vacuity.js";
import { BestFirstSearch } from "./best-first.js";

/**
 * Looks for a violation that lies too deep for breadth-first search. Going for what is new makes learning most of its
 * work, and most of that is the checks of order and symmetry, which only "holds" needs. So it first scouts, on tables
 * of its own without them, and checks only the routes that it finds. If that ends, it searches again on the real tables.
 */
export class GuidedSearch implements Search {
  private search: BestFirstSearch;

  constructor(private readonly context: SearchContext) {
    const { relation, tuning } = context;
    const scouted = new TransitionRelation(
      { ...relation.system, isScouted: true },
      { ...tuning, symmetry: relation.isSymmetric },
    );
    this.search = new BestFirstSearch({ ...context, relation: scouted });
  }

  get isFull(): boolean {
    return this.search.context.relation.isFull;
  }

  get isBuildingCounterexample(): boolean {
    return this.search.isBuildingCounterexample;
  }

  *run(): Task<StopReason | undefined> {
    const stoppedBy = yield* this.scout();
    if (stoppedBy) return stoppedBy;
    // Beside breadth-first search it has done its part: that one counts as fast, and knows the depths.
    if (this.context.options.strategy === "auto") return "decided";
    this.search.dispose();
    this.search = new BestFirstSearch(this.context);
    return (yield* this.search.run()) ?? (yield* this.conclude());
  }

  economize(): void {
    this.search.economize();
  }

  progress(): SearchFigures {
    return this.search.progress();
  }

  routeToFault(): Task<Route | undefined> {
    return this.search.routeToFault();
  }

  result(): SearchResult {
    return this.search.result();
  }

  dispose(): void {
    this.search.dispose();
  }

  private *scout(): Task<StopReason | undefined> {
    this.search.context.relation.start();
    try {
      return yield* this.search.run();
    } catch (error) {
      // The spec is not symmetric, and the real tables will say where.
      if (isDeadEnd(error)) return undefined;
      throw error;
    }
  }

  private *conclude(): Task<StopReason | undefined> {
    const { relation, verdicts } = this.context;
    verdicts.failure = yield* vacuityOf(relation, this.search.counts, (rules) => this.search.someStepMoves(rules));
    if (verdicts.failure) return "error";
    verdicts.close();
    return undefined;
  }
}
