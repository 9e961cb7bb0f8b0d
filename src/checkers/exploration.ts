/** What goes into a search and what comes out. */
import type { Route } from "../model/concrete.js";
import type { SpecError } from "../model/spec-error.js";

export interface Limits {
  readonly maxStates?: number;
  readonly maxDepth?: number;
  readonly timeoutSeconds?: number;
  /** For the whole process. By default it follows the machine and its container. */
  readonly maxMemoryMiB?: number;
}

export interface ExploreOptions extends Limits {
  /** Check only these properties. */
  readonly properties?: readonly string[];
  /** Go on after a violation, until every property is decided and every state is counted. */
  readonly keepGoing?: boolean;
  /** On by default. A run with a liveness property does without. */
  readonly symmetry?: boolean;
  /** The most threads to use, this one included. A function is asked when more would pay, and may claim them then. */
  readonly workers?: number | (() => number);
  readonly signal?: AbortSignal;
  /** Called several times a second. */
  readonly onProgress?: (progress: Progress) => void;
  readonly tuning?: Partial<Tuning>;
}

/** Thresholds that change how fast an answer comes and never the answer. Tests lower them to reach every path. */
export interface Tuning {
  /** States to expand before the tables are compiled; Infinity for never. */
  readonly compileAfter: number;
  /** The width of a level, under symmetry, from which threads are worth starting; at 0 the search waits for them. */
  readonly threadsFrom: number;
  /** Skip steps that are known to commute with an earlier one. */
  readonly skipCommuting: boolean;
  /** Leaves that a rule may learn before it must show that they pay; 0 for no tables. */
  readonly freeLeaves: number;
  /** How long one call of user code may take. */
  readonly handlerSeconds: number;
}

export interface Progress {
  readonly states: number;
  readonly transitions: number;
  readonly depth: number;
  readonly seconds: number;
  readonly memoryBytes: number;
}

export type StopReason = "violation" | "error" | "max-states" | "max-depth" | "timeout" | "max-memory" | "interrupt";

export interface Finding {
  readonly name: string;
  readonly verdict: "holds" | "violated" | "undecided";
  /** A shortest counterexample, not yet re-checked. An unreached `sometimes` is violated and has none. */
  readonly route?: Route;
  /** For liveness: in how many states a bound cut a fair step while the goal was still owed. Such a run proves nothing. */
  readonly endsAtBound?: number;
}

/** A mistake in the spec that the search ran into, with the run that leads to the state where it shows. */
export interface Failure {
  readonly error: SpecError;
  readonly route?: Route;
}

export interface Exploration extends Progress {
  /** Absent when every state was explored. */
  readonly stoppedBy?: StopReason;
  readonly findings: readonly Finding[];
  readonly failure?: Failure;
  /** How many steps each of `System.actions` made; 0 for one that never fired. */
  readonly fired: Readonly<Record<string, number>>;
  /** How many steps each bound cut. */
  readonly cuts: Readonly<Record<string, number>>;
  /** Whether `states` counts classes under symmetry. */
  readonly symmetry: boolean;
  readonly threads: number;
  /** After a limit: the parts of the state that took the most different values, most first. */
  readonly growing: readonly { readonly part: string; readonly values: number }[];
}
