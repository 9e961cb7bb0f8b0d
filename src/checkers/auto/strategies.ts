import { isLiveness } from "../../model/properties.js";
import type { System, SystemProperty } from "../../model/system.js";
import { BreadthFirstSearch } from "../bfs/search.js";
import type { ExploreOptions, SearchName } from "../exploration.js";
import { GuidedSearch } from "../guided/search.js";
import type { Search, SearchContext } from "../search.js";
import { obstacleTo } from "../symbolic/obstacle.js";
import { SymbolicSearch } from "../symbolic/search.js";

export interface StrategyEntry {
  readonly create: (context: SearchContext) => Search;
  /** Whether `auto` may use it at all. */
  readonly suits?: (system: System, options: ExploreOptions) => boolean;
  /** How many head starts breadth-first search has on it, if not one. */
  readonly headStarts?: number;
  /** Whether `auto` has a use for it while this property is undecided. */
  readonly helpsWith: (property: SystemProperty) => boolean;
  /** In `auto`: how much work breadth-first search may do, past its head start, before this one does more than `work`. */
  readonly dueAt: (work: number) => number;
}

/** A bug that guided search finds, it mostly finds soon. So it begins with the larger share, which then dwindles. */
const GUIDED_FIRST_SHARE = 2;
const GUIDED_EVEN_UNTIL = 6_000_000;
/** Symbolic search must learn everything before it gains, so it comes in last. It then goes from a double share to an even one. */
const SYMBOLIC_HEAD_STARTS = 5;
const SYMBOLIC_FIRST_SHARE = 2;
const SYMBOLIC_EVEN_FROM = 20_000_000;

export const STRATEGIES: Readonly<Record<SearchName, StrategyEntry>> = {
  bfs: { create: (context) => new BreadthFirstSearch(context), helpsWith: () => true, dueAt: (work) => work },
  guided: {
    create: (context) => new GuidedSearch(context),
    helpsWith: ({ kind }) => !isLiveness(kind),
    dueAt: (work) => (work * (1 + work / GUIDED_EVEN_UNTIL)) / GUIDED_FIRST_SHARE,
  },
  symbolic: {
    create: (context) => new SymbolicSearch(context),
    // Its count leaps, so a limit on states would end the run before the others had had their chance.
    suits: (system, options) => options.maxStates === undefined && !obstacleTo(system, options),
    headStarts: SYMBOLIC_HEAD_STARTS,
    helpsWith: () => true,
    dueAt: (work) => (work * Math.min(SYMBOLIC_FIRST_SHARE, 1 + work / SYMBOLIC_EVEN_FROM)) / SYMBOLIC_FIRST_SHARE,
  },
};
