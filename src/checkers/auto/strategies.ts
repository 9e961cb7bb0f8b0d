import type { SystemProperty } from "../../model/system.js";
import { BreadthFirstSearch } from "../bfs/search.js";
import type { SearchName } from "../exploration.js";
import type { Search, SearchContext } from "../search.js";

export interface StrategyEntry {
  readonly create: (context: SearchContext) => Search;
  /** Whether `auto` has a use for it while this property is undecided. */
  readonly helpsWith: (property: SystemProperty) => boolean;
  /** In `auto`: how much work breadth-first search may do, past its head start, before this one does more than `work`. */
  readonly dueAt: (work: number) => number;
}

export const STRATEGIES: Readonly<Record<SearchName, StrategyEntry>> = {
  bfs: { create: (context) => new BreadthFirstSearch(context), helpsWith: () => true, dueAt: (work) => work },
};
