import { isLiveness } from "../../model/properties.js";
import type { SystemProperty } from "../../model/system.js";
import { BreadthFirstSearch } from "../bfs/search.js";
import type { SearchName } from "../exploration.js";
import { GuidedSearch } from "../guided/search.js";
import type { Search, SearchContext } from "../search.js";

export interface StrategyEntry {
  readonly create: (context: SearchContext) => Search;
  /** Whether `auto` has a use for it while this property is undecided. */
  readonly helpsWith: (property: SystemProperty) => boolean;
  /** In `auto`: how much work breadth-first search may do, past its head start, before this one does more than `work`. */
  readonly dueAt: (work: number) => number;
}

/** A bug that guided search finds, it mostly finds soon. So it begins with the larger share, which then dwindles. */
const GUIDED_FIRST_SHARE = 2;
const GUIDED_EVEN_UNTIL = 6_000_000;

export const STRATEGIES: Readonly<Record<SearchName, StrategyEntry>> = {
  bfs: { create: (context) => new BreadthFirstSearch(context), helpsWith: () => true, dueAt: (work) => work },
  guided: {
    create: (context) => new GuidedSearch(context),
    helpsWith: ({ kind }) => !isLiveness(kind),
    dueAt: (work) => (work * (1 + work / GUIDED_EVEN_UNTIL)) / GUIDED_FIRST_SHARE,
  },
};
