import type { Orders } from "../values/places.js";
import type { Conflict } from "./consistency/claim.js";
import type { Doubts } from "./doubts.js";
import type { Meter } from "./meter.js";
import type { PropertyKind } from "./properties.js";
import type { Slot, Slots } from "./slots.js";
import type { SpecError } from "./spec-error.js";
import type { Envelope, NodeId, Step, StepKind, StepRecord } from "./step.js";
import type { Transaction } from "./transaction.js";

export type Fairness = "weak" | "strong";

/** Fairness for several rules as one: a step of any of them will do. */
export interface FairnessDemand {
  /** As it was declared, which may be for several groups. */
  readonly name: string;
  readonly title: string;
  readonly fair: Fairness;
}

/** A judge evaluates a predicate of states, and makes no step. */
export type RuleKind = StepKind | "judge";

/** One kind of step at one place: deliver on this link, fire that node's timer. */
export interface Rule {
  readonly kind: RuleKind;
  /** Tells apart rules of one kind that do different things: an action's name, or what a crash leaves its node. */
  readonly variant?: string;
  /** Its entry in `System.actions`, if that is neither `variant` nor up to the message. */
  readonly action?: string;
  /** For a node's action that has `each`, its item. */
  readonly peer?: string;
  /** Plain data that identifies the rule. Renaming the node ids in it gives its image under a permutation. */
  readonly key: readonly [name: string, ...subjects: unknown[]];
  /** Names the rule in messages. */
  readonly title: string;
  /** A system may rest while an optional rule is enabled. */
  readonly optional?: boolean;
  readonly fair?: Fairness;
  readonly groups?: readonly FairnessDemand[];
  /** Returns undefined when the rule is not enabled. */
  run(transaction: Transaction): StepRecord | undefined;
}

/**
 * One predicate of a property. A run that meets it adds `mark` to its marks. "Meets" means that the predicate is
 * false for `always`, `everyStep` and the kinds that are about rest, and true for every other kind.
 */
export interface Condition {
  readonly mark: number;
  /** Evaluates a predicate of states. A predicate of steps has none: every rule evaluates it. */
  readonly judge?: Rule;
}

export interface SystemProperty {
  readonly name: string;
  readonly kind: PropertyKind;
  readonly description?: string;
  /** One condition, or for `leadsTo` the trigger and then the goal. With `cases`, those of each in turn. */
  readonly conditions: readonly Condition[];
  /** Whether it is about steps, and has a predicate of its own for the initial states. */
  readonly testsStart?: boolean;
  /** For a property with `each`: the claim for every item, and in such a case its item. */
  readonly cases?: readonly SystemProperty[];
  readonly item?: unknown;
  /** For a property about the calls of clients. */
  readonly calls?: {
    /** Marks the steps in which a call returns a result. */
    readonly answerMark: number;
    conflictIn(transaction: Transaction, step: StepRecord): Conflict | undefined;
  };
  /** The spec's own words on why the property fails in this state, or in the step that `transaction` ran. */
  explain(transaction: Transaction, step?: StepRecord): string | undefined;
}

/** A state as a person sees it. */
export interface Picture {
  readonly nodes: readonly { id: NodeId; role: string; up: boolean; state: unknown }[];
  /** Link by link, in the order of delivery. */
  readonly inFlight: readonly Envelope[];
  /** The two sides, while there is a partition. */
  readonly partition?: readonly (readonly NodeId[])[];
  /** In a cluster with pauses. */
  readonly paused?: readonly NodeId[];
  /** A cluster's ghost state. */
  readonly ghost?: unknown;
  /** A machine's state. */
  readonly state?: unknown;
  /** The fields that the spec hides, which are left out of those two. */
  readonly hidden?: Readonly<Record<string, unknown>>;
}

/** Looks out for what the user's code does besides what it was called for. Each method may throw a `SpecError`. */
export interface CodeWatch {
  /** Whether the code is seen to change something outside the state, such as a cache. */
  writesOutside(): boolean;
  beforeRun(isRecorded: boolean): void;
  /** Returns a mistake that belongs to the run that has just ended. */
  afterRun(): SpecError | undefined;
  /** Must be called before any result is believed, and before the model is lowered again. */
  finish(): void;
  /** The settings, the code's text and all that it reads outside the state, by name. A run may fill caches among them. */
  constants(): (readonly [name: string, value: unknown])[];
}

/**
 * Of a system that drops obsolete messages. Its rules note each drop and each step of a node as they run, so a rule must
 * be run, on real ids, at least once for every different thing that it reads, mirror images included.
 */
export interface Dropping {
  /** Whether links are queues, and whether a message stays on its link when it is delivered. */
  readonly isOrdered: boolean;
  readonly keepsDelivered: boolean;
  /** Audits the drops so far. Must be called between runs of rules, before any result is believed. Throws `Reshape`. */
  check(system: System): void;
  /** What the audit has been told so far, as plain data. The list only grows. */
  readonly notes: readonly unknown[];
  /** Tells it one of the notes of an earlier search, whose rules will not be run again. */
  recall(note: unknown): void;
  /** For a run that describes itself. */
  droppedIn(transaction: Transaction): readonly Envelope[];
}

/** Every assumption and bound of a model, in words. Among the bounds are budgets, which cut no step. */
export interface Premises {
  readonly assumptions: readonly string[];
  readonly bounds: readonly string[];
  /** The actions with a budget of 0. */
  readonly switchedOff: readonly string[];
}

/** Time passes for ever in a loop if its states show both of these signs between them. */
export const ROUND_ENDED = 1;
export const ROUND_WENT_ON = 2;
export const TIME_PASSES = ROUND_ENDED | ROUND_WENT_ON;

/** Of a cluster that keeps time. Its states are classes, each of which stands for many times. */
export interface Timing {
  /** Holds the class. */
  readonly slot: Slot;
  /** Whether every state of one class is also in another. */
  includes(outer: unknown, inner: unknown): boolean;
  /** Only in a system with a property about liveness or rest. */
  signsOf(stateClass: unknown): number;
  /** A time for each step of a run, from its start. The steps must have described themselves. */
  timesOf(steps: readonly StepRecord[]): number[];
  /** Why a timer cannot fire in this state, if time is the reason. */
  obstacleTo(timer: Pick<Step, "node" | "name" | "subject">, valueOf: (slot: Slot) => unknown): string | undefined;
}

/** A model lowered to rules over slots: all that the checker knows of it. */
export interface System {
  readonly kind: "cluster" | "machine";
  readonly slots: Slots;
  readonly orders: Orders;
  /** Run on the slots' initial values, its steps lead to the initial states. */
  readonly start: Rule;
  readonly rules: readonly Rule[];
  readonly properties: readonly SystemProperty[];
  /** Only in a search that is profiled. */
  readonly meter?: Meter;
  /** Every action, handler and fault that could fire. */
  readonly actions: readonly string[];
  /** Groups of interchangeable node ids. */
  readonly symmetric: readonly (readonly NodeId[])[];
  /** The bounds that cut steps. */
  readonly bounds: readonly string[];
  readonly premises: Premises;
  /** For each kind of rule, the assumptions that have so far removed one of its steps. */
  readonly removedBy: Map<RuleKind, Set<string>>;
  readonly watch?: CodeWatch;
  /** Called now and then in work that cannot be paused. It throws to end that work. */
  readonly checkpoint?: () => void;
  readonly dropping?: Dropping;
  readonly timing?: Timing;
  /** The live roles with a fingerprint. Only this process knows which history each of their states stands for. */
  readonly mergedRoles?: readonly string[];
  /** The faults whose filters could leave them nothing to strike, by their entries in `actions`. */
  readonly filteredFaults: readonly string[];
  /** Whether each concrete step is checked for a dependence on order. */
  readonly checksOrder: boolean;
  /** Whether it starts from the middle of a run, which need not be symmetric. */
  readonly startsMidway?: boolean;
  /** For a search that never says "holds": what is learned is not checked for a dependence on order, or for symmetry. */
  readonly isScouted?: boolean;
  /** A step as a trace shows it: sorted, but for the order that matters. */
  shown(step: StepRecord): StepRecord;
  picture(valueOf: (slot: Slot) => unknown): Picture;
  /** The figures that the spec names, in this state. */
  figures(valueOf: (slot: Slot) => unknown): Record<string, unknown>;
}

export interface LowerOptions {
  /** Check only these properties. */
  readonly properties?: readonly string[];
  /**
   * Flatten machine and ghost state over many slots, except at these paths. Rules and choices are numbered the same
   * either way. Without it nothing is flattened.
   */
  readonly flattenExcept?: readonly (readonly unknown[])[];
  /** For steps that no search has made: check each for a dependence on order, which throws `Reshape`. */
  readonly checksOrder?: boolean;
  /** Drop obsolete messages, but for those in doubt. Rules are numbered the same either way, and choices are not. */
  readonly doubts?: Doubts;
}

/** What a spec builds for a run. */
export interface Model {
  lower(options?: LowerOptions): System;
}
