/** What goes into a search of the state space and what comes out. */
import type { Allowance } from "../runtime/limits.js";
import type { Strategy } from "../spec/strategy.js";
import type { CheckerOptions, CheckerResult, Usage } from "./checker.js";

export type SearchName = Exclude<Strategy, "auto">;

export interface Limits extends Omit<Allowance, "signal"> {
  readonly maxStates?: number;
  readonly maxDepth?: number;
}

export interface ExploreOptions extends Limits, CheckerOptions<SearchFigures> {
  /** Breadth-first search, unless another is named. */
  readonly strategy?: Strategy;
  /** Go on after a violation, until every property is decided and every state is counted. */
  readonly keepGoing?: boolean;
  /** Stop once these properties are decided. Without it a search that breaks none counts every state. */
  readonly until?: readonly string[];
  /** On by default. A run with a liveness property does without. */
  readonly symmetry?: boolean;
  /** For guided searches side by side: each number but 0 weighs what is promising in a way of its own. */
  readonly variant?: number;
  /** The most threads to use, this one included. A function is asked when more would pay, and may claim them then. */
  readonly workers?: number | (() => number);
  /** In a race: the strategy that `auto` leaves to the other side, and the memory of this side's `Odometer`. */
  readonly leavesOut?: SearchName;
  readonly odometer?: SharedArrayBuffer;
}

export interface SearchFigures {
  readonly states: number;
  /** The count in decimal, from a search whose counts can pass 2^53. */
  readonly exactStates?: string;
  /** Symbolic search counts the steps only once it has every state, and never knows the depth. */
  readonly transitions?: number;
  readonly depth?: number;
  /** In progress: those of the states that an earlier command had left in a checkpoint. */
  readonly resumedStates?: number;
}

export interface Progress extends SearchFigures, Usage {}

export interface SearchDetails {
  /** The one that gave the verdict. The figures are its own. */
  readonly strategy: SearchName;
  /** Whether `states` counts classes under symmetry. */
  readonly symmetry: boolean;
  readonly threads: number;
}

/** Where a search on disk stands. */
export interface CheckpointFigures {
  readonly folder: string;
  /** The level from which this command went on, if an earlier one had begun the search. */
  readonly resumedAt?: number;
  /** The level from which the next one would. */
  readonly depth: number;
  /** On disk. */
  readonly bytes: number;
}

export interface Exploration extends CheckerResult, SearchFigures, SearchDetails {
  readonly checkpoint?: CheckpointFigures;
}
