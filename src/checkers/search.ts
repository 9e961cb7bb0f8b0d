/** What the exhaustive strategies have in common, so that one can run alone or several can take turns. */
import type { Task } from "../runtime/task.js";
import type { TransitionRelation } from "../tables/index.js";
import type { Checker, Totals } from "./checker.js";
import type { ExploreOptions, SearchDetails, SearchFigures } from "./exploration.js";
import type { Tuning } from "./tuning.js";
import type { Verdicts } from "./verdicts.js";

export interface SearchContext {
  /**
   * It has been started, and `verdicts` has judged the start. In `auto` it is breadth-first search's alone, since a new
   * layout would have that repack its store.
   */
  readonly relation: TransitionRelation;
  readonly verdicts: Verdicts;
  readonly options: ExploreOptions;
  readonly tuning: Tuning;
  /** Counts work, in units of about a microsecond. Learning is counted without it. Others may take turns at any yield. */
  readonly spend: (work: number) => Task;
  readonly keeper?: Keeper;
}

/** Keeps a search between commands. */
export interface Keeper {
  /** Gives a relation that has not been started what an earlier search knew. */
  recall(relation: TransitionRelation): Task;
  /** In place of the strategy's own. */
  createSearch(context: SearchContext): Search;
}

/** `run` returns nothing only if it has seen every state. What it decides goes to the `Verdicts`. */
export interface Search extends Omit<Checker<SearchFigures, SearchDetails>, "coverage" | "valuesOf" | "result"> {
  /** If it learns in tables of its own. */
  readonly ownRelation?: TransitionRelation;
  /** For a search that counts states faster than they can be visited: how many it knows to exist. */
  readonly statesKnown?: number;
  result(): SearchResult;
  /** For a search that goes by depth: about how much more work it takes to get there. */
  workDownTo?(depth: number): number;
}

export type SearchResult = Totals & Omit<SearchDetails, "strategy">;
