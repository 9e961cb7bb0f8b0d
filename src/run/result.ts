/** What a command found. Everything here is plain data, so it can cross threads and be saved. */
import type { PropertyKind } from "../model/properties.js";
import type { StopReason } from "../checkers/checker.js";
import type { Exploration } from "../checkers/exploration.js";
import type { Params } from "../spec/spec.js";
import type { Execution, Trace } from "../trace/trace.js";

/** What the search showed. Only a simulation gives `nothing-found`, and it never gives `holds`. */
export type Verdict = "holds" | "violated" | "incomplete" | "nothing-found";

/** How a run or a command stands against what was asked of it: exit code 0, 1, 2 or 3, in this order. */
export type Status = "passed" | "failed" | "error" | "incomplete";

/** A mistake in a spec or in the way it was asked for, or a fault of the machine. */
export interface Problem {
  /** The cause and the remedy. */
  readonly message: string;
  /** Where in the user's code. The path is absolute. */
  readonly place?: SourcePlace;
  /** The steps that lead to the state where it shows. */
  readonly story?: Execution;
}

export interface SourcePlace {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

export interface PropertyResult {
  readonly name: string;
  readonly kind: PropertyKind;
  readonly description?: string;
  readonly verdict: "holds" | "violated" | "undecided";
  /** A re-checked counterexample, or from `find` a witness. An unreached `sometimes` is violated and has none. */
  readonly trace?: Trace;
  /** For liveness: in how many states a bound cut a fair step while the goal was still owed. */
  readonly endsAtBound?: number;
}

/** One spec, engine and scenario, explored. */
export interface RunResult extends Pick<
  Exploration,
  "fired" | "cuts" | "initialCuts" | "symmetry" | "threads" | "growing" | "profile" | "checkpoint"
> {
  readonly spec: string;
  readonly description?: string;
  /** What to type for this spec: a shipped spec's name, or a path from the working directory. */
  readonly source: string;
  readonly engine: string;
  readonly engineDescription?: string;
  readonly scenario: string;
  readonly scenarioDescription?: string;
  readonly params: Params;
  /** The parameters that `--set` changed. */
  readonly overrides: Params;
  /** The properties that the scenario expects this engine to break. Only `verify` judges by them. */
  readonly expected: readonly string[];
  /** Set if `verify` only hunted here: it passes once those are broken, whatever else is undecided. */
  readonly hunt?: true;
  /** With `--from`: every run began with the steps of that trace, up to this one. */
  readonly after?: Trace["after"];
  readonly verdict: Verdict;
  /** The search that gave the verdict, and whose figures these are. Absent for `simulate`, and if none began. */
  readonly strategy?: Exploration["strategy"];
  readonly status: Status;
  /** Violated, and failing the run: under `verify` those not expected, otherwise all. */
  readonly unexpected: readonly string[];
  /** Under `verify`: expected to break, and shown to hold. */
  readonly missed: readonly string[];
  /** Rounded, past 2^53. */
  readonly states: number;
  /** The same count in decimal, never rounded. */
  readonly exactStates: string;
  /** Absent, as are the entries of `fired` and `cuts`, after a symbolic search that did not finish. */
  readonly transitions?: number;
  /** Absent after a symbolic search. */
  readonly depth?: number;
  readonly seconds: number;
  readonly properties: readonly PropertyResult[];
  /** The model's other properties, which `--property` left out. */
  readonly unchecked: readonly string[];
  /** The actions with a budget of 0, which `fired` leaves out. */
  readonly switchedOff: readonly string[];
  /** Absent when every state was explored. */
  readonly stoppedBy?: StopReason;
  /** Under `verify`: the properties that hold here, and that no scenario expects any engine to break. */
  readonly neverBroken: readonly string[];
  /** The bounds, then the budgets. `cuts` says how many steps and initial states each bound cut. */
  readonly bounds: readonly string[];
  /** The scenario's assumptions, then the model's, then those of its network, its faults and its fairness. */
  readonly assumptions: readonly string[];
  /** Only from `simulate`, where `states` is 0 and `transitions` counts the steps taken. */
  readonly simulation?: {
    readonly seed: number;
    readonly runs: number;
    readonly steps: number;
    /** About how many different states the runs passed through, leaving aside the messages in flight. */
    readonly covered: number;
    /** What `covered` is estimated from, until the shares of the threads are joined. */
    readonly sketch?: Uint8Array;
    /** With this seed, the failing run comes first. */
    readonly failingRun?: { readonly index: number; readonly seed: number };
  };
  readonly error?: Problem;
}

/** Part `index` of `count`, from 1. `plan` is a digest of all the runs that the parts share out. */
export interface Shard {
  readonly index: number;
  readonly count: number;
  readonly plan: string;
}

export interface CommandResult {
  readonly command: "check" | "verify" | "simulate" | "find";
  /** Whether `status` is `passed`. */
  readonly ok: boolean;
  readonly status: Status;
  /** In the order of the specs, then of their scenarios, then of their engines. */
  readonly runs: readonly RunResult[];
  /** Problems that belong to no run, such as a spec that does not load. */
  readonly errors: readonly Problem[];
  /** Slow scenarios that `verify` left out. */
  readonly skipped: readonly { readonly spec: string; readonly scenario: string }[];
  readonly shard?: Shard;
  readonly seconds: number;
}

export const EXIT_CODES: Readonly<Record<Status, number>> = { passed: 0, failed: 1, error: 2, incomplete: 3 };

/** Gives a command its status: an error beats a failure, which beats an incomplete search. */
export function conclude(result: Omit<CommandResult, "ok" | "status">): CommandResult {
  const statuses = [...result.runs.map((run) => run.status), ...result.errors.map(() => "error")];
  const status = (["error", "failed", "incomplete"] as const).find((worst) => statuses.includes(worst)) ?? "passed";
  return { ...result, ok: status === "passed", status };
}
