import type { Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import { isDeadEnd } from "../route-builder.js";
import type { Search, SearchContext, SearchResult } from "../search.js";
import { totalsOf } from "../totals.js";
import { vacuityOf } from "../vacuity.js";
import { BestFirstSearch } from "./best-first.js";

/**
 * Looks for a violation that lies too deep for breadth-first search. Going for what is new makes learning most of its
 * work, and most of that is the checks of order and symmetry, which only "holds" needs. So it first scouts, on tables
 * of its own without them, and checks only the routes that it finds. If that ends, it searches again on the real tables.
 */
export class GuidedSearch implements Search {
  private search: BestFirstSearch | undefined;

  constructor(private readonly context: SearchContext) {}

  get ownRelation(): TransitionRelation {
    return (this.search?.context ?? this.context).relation;
  }

  get isFull(): boolean {
    return this.ownRelation.isFull;
  }

  get isBuildingCounterexample(): boolean {
    return this.search?.isBuildingCounterexample ?? false;
  }

  *run(): Task<StopReason | undefined> {
    const stoppedBy = yield* this.scout();
    if (stoppedBy) return stoppedBy;
    // Beside breadth-first search it has done its part: that one counts as fast, and knows the depths.
    if (this.context.options.strategy === "auto") return "decided";
    this.dispose();
    const search = (this.search = new BestFirstSearch(this.context));
    return (yield* search.run()) ?? (yield* this.conclude(search));
  }

  economize(): void {
    this.search?.economize();
  }

  progress(): SearchFigures {
    return this.search?.progress() ?? { states: 0, transitions: 0, depth: 0 };
  }

  *routeToFault(): Task<Route | undefined> {
    return this.search && (yield* this.search.routeToFault());
  }

  result(): SearchResult {
    const { ownRelation: relation, search } = this;
    const totals = totalsOf(relation, search?.counts ?? [], relation.initialCuts);
    return { ...totals, symmetry: relation.isSymmetric, threads: search?.threads ?? 1 };
  }

  dispose(): void {
    this.search?.dispose();
  }

  private *scout(): Task<StopReason | undefined> {
    const { system, isSymmetric: symmetry } = this.context.relation;
    const relation = new TransitionRelation({ ...system, isScouted: true }, { ...this.context.tuning, symmetry });
    relation.start();
    this.search = new BestFirstSearch({ ...this.context, relation });
    try {
      return yield* this.search.run();
    } catch (error) {
      // The spec is not symmetric, and the real tables will say where.
      if (isDeadEnd(error)) return undefined;
      throw error;
    }
  }

  private *conclude(search: BestFirstSearch): Task<StopReason | undefined> {
    const { relation, verdicts } = this.context;
    verdicts.failure = yield* vacuityOf(relation, verdicts.undecided, search.counts, (rules) =>
      search.someStepMoves(rules),
    );
    if (verdicts.failure) return "error";
    verdicts.close();
    return undefined;
  }
}
