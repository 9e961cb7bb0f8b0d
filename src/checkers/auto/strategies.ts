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
  readonly dueAt: (work: number, options: ExploreOptions) => number;
}

/** A bug that guided search finds, it mostly finds soon. So it begins with the larger share, which then dwindles. */
const GUIDED_FIRST_SHARE = 4;
/** In a run that must count every state, it can end nothing sooner. */
const GUIDED_SHARE_GOING_ON = 1 / 8;
const GUIDED_EVEN_UNTIL = 2_000_000;
/** Symbolic search must learn everything before it gains, so it comes in last. */
const SYMBOLIC_HEAD_STARTS = 5;

export const STRATEGIES: Readonly<Record<SearchName, StrategyEntry>> = {
  bfs: { create: (context) => new BreadthFirstSearch(context), helpsWith: () => true, dueAt: (work) => work },
  guided: {
    create: (context) => new GuidedSearch(context),
    helpsWith: ({ kind }) => !isLiveness(kind),
    dueAt: (work, { keepGoing, until }) =>
      (work * (1 + work / GUIDED_EVEN_UNTIL)) / (keepGoing && !until ? GUIDED_SHARE_GOING_ON : GUIDED_FIRST_SHARE),
  },
  symbolic: {
    create: (context) => new SymbolicSearch(context),
    // Its count leaps, so a limit on states would end the run before the others had had their chance.
    suits: (system, options) => options.maxStates === undefined && !obstacleTo(system, options),
    headStarts: SYMBOLIC_HEAD_STARTS,
    helpsWith: () => true,
    dueAt: (work) => work,
  },
};
