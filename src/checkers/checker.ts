/** What every strategy offers to the supervisor, and what comes out of any of them. */
import type { Route } from "../model/concrete.js";
import type { Slot } from "../model/slots.js";
import type { SpecError } from "../model/spec-error.js";
import type { Allowance, LimitReason } from "../runtime/limits.js";
import type { Task } from "../runtime/task.js";
import type { Profile } from "../profile/profile.js";
import type { Tuning } from "./tuning.js";

/** One strategy at work on one system. `Figures` say how far it has come, and `Details` what else it has to report. */
export interface Checker<Figures, Details> {
  readonly coverage: Coverage;
  /** Whether it can number or store no more. */
  readonly isFull: boolean;
  /** True while a violation is known and its route is not. Only an interrupt stops it then. */
  readonly isBuildingCounterexample: boolean;
  /** All the work, and all calls of user code. Returns why it ended early, if it did. */
  run(): Task<StopReason | undefined>;
  progress(): Figures;
  /** Memory is running short. A strategy that can go on without taking more does so. */
  economize?(): void;
  /** After a limit has cut `run` short: keeps what the unfinished part has shown. */
  salvage?(): Task;
  /** After `run` has thrown a `SpecError`: the way to the state that user code was running on, if there is one. */
  routeToFault?(): Task<Route | undefined>;
  /** The values that a slot has taken, in the order in which they were met. */
  valuesOf(slot: Slot): readonly unknown[];
  result(): Conclusions & Details;
  dispose?(): void;
}

/** An exhaustive check that nothing stopped has seen every state. A sampled one never shows that a property holds in all. */
export type Coverage = "exhaustive" | "sampled";

export type StopReason = "violation" | "decided" | "error" | "max-states" | "max-depth" | LimitReason;

/** Whether a limit or an interrupt ended a run before it had its answer. */
export function isCutShort(reason: StopReason | undefined): boolean {
  return reason !== undefined && !["violation", "decided", "error"].includes(reason);
}

export interface CheckerOptions<Figures> extends Allowance {
  /** Check only these properties. */
  readonly properties?: readonly string[];
  /** Called several times a second. */
  readonly onProgress?: (progress: Figures & Usage) => void;
  /** Time the user's code, and say what makes the space large. */
  readonly profile?: boolean;
  readonly tuning?: Partial<Tuning>;
}

export interface Usage {
  readonly seconds: number;
  readonly memoryBytes: number;
}

export interface Finding {
  readonly name: string;
  readonly verdict: "holds" | "violated" | "undecided";
  /** A counterexample, not yet re-checked. An unreached `sometimes` is violated and has none. */
  readonly route?: Route;
  /** Set unless the route is known to be a shortest one. */
  readonly mayBeLonger?: true;
  /** For a property about rest: set if the search did not list the states of the resting place, which may then be any number. */
  readonly isRestUnlisted?: true;
  /**
   * For liveness: in how many states a bound cut a fair step while the goal was still owed. Such a run proves nothing.
   * For `alwaysPossible`: how many states can reach a bound, and not the goal. With `each`, the most for any item.
   */
  readonly endsAtBound?: number;
}

/** A mistake in the spec that the search ran into, with the run that leads to the state where it shows. */
export interface Failure {
  readonly error: SpecError;
  readonly route?: Route;
}

export interface Totals {
  /** How many steps each of `System.actions` made; 0 for one that never fired. */
  readonly fired: Readonly<Record<string, number>>;
  /** How many steps and initial states each bound cut. */
  readonly cuts: Readonly<Record<string, number>>;
  /** How many of those were initial states. */
  readonly initialCuts: Readonly<Record<string, number>>;
}

export interface Conclusions extends Totals {
  readonly findings: readonly Finding[];
  readonly failure?: Failure;
}

export interface CheckerResult extends Conclusions, Usage {
  readonly coverage: Coverage;
  /** Absent when the strategy did all that it set out to do. */
  readonly stoppedBy?: StopReason;
  /** After a limit: the parts of the state that took the most different values, most first. */
  readonly growing: readonly { readonly part: string; readonly values: number }[];
  /** If it was asked for, or in its short form after a limit. */
  readonly profile?: Profile;
}
