/**
 * A counterexample as plain data. The saved JSON has this shape, field for field, and is described in
 * docs/formats.md. Fields may be added; any other change needs a new version.
 */
import type { PropertyKind } from "../model/properties.js";
import type { Emitted, Envelope, NodeId, Sent, StepKind, TimerChange } from "../model/step.js";
import type { Fairness } from "../model/system.js";
import type { Params } from "../spec/spec.js";

export const TRACE_FORMAT = "everyrun-trace";
export const TRACE_VERSION = 1;

/** The run that a trace was found in. */
export interface Origin {
  readonly spec: string;
  /** The spec's file, relative to the working directory and with `/`; or the name of a spec that ships with everyrun. */
  readonly source: string;
  readonly engine: string;
  readonly scenario: string;
  /** Every parameter. */
  readonly params: Params;
  /** The parameters that were set to something other than the scenario's values. */
  readonly overrides: Params;
  /** If the search began at a step of an earlier trace. The file is as it was named, and absent if there was none. */
  readonly after?: { readonly step: number; readonly file?: string };
}

/** A message with an identity, which ties the step that sent it to those that deliver or lose it. */
export interface TraceMessage extends Envelope {
  /** Counts from 1 in the order of sending. */
  readonly id: number;
  /** Why it never entered the link. A `duplicate` was already there, on a network that keeps one copy. */
  readonly dropped?: Sent["dropped"] | "duplicate";
}

/** Everything that a person sees of a state, but the messages in flight. */
export interface TraceState {
  /** Each node's fields, in a cluster. */
  readonly nodes?: Readonly<Record<NodeId, Readonly<Record<string, unknown>>>>;
  readonly down?: readonly NodeId[];
  /** In a cluster with pauses. */
  readonly paused?: readonly NodeId[];
  /** The two sides, while there is a partition. */
  readonly partition?: readonly (readonly NodeId[])[];
  readonly ghost?: unknown;
  /** A machine's state. */
  readonly state?: unknown;
  readonly figures?: Readonly<Record<string, unknown>>;
}

/** One difference between two `TraceState`s. `from` is missing for a new key, and `to` for a deleted one. */
export interface Change {
  /** Keys of records and maps and positions in arrays, such as `["nodes", "voter1", "epoch"]`. */
  readonly path: readonly unknown[];
  readonly from?: unknown;
  readonly to?: unknown;
}

/** What happened in a step, as opposed to what came of it. Replay matches on this. */
export interface Happening {
  readonly kind: StepKind;
  /** The action's name, the type of the delivered message, or the kind of fault. */
  readonly name: string;
  readonly node?: NodeId;
  readonly subject?: unknown;
  readonly delivered?: TraceMessage;
  readonly chosen: readonly unknown[];
  readonly lost: readonly TraceMessage[];
  /** For a timer or a failed call of a live node: what to say in place of the name and the choices. */
  readonly caption?: string;
}

export interface TraceStep extends Happening {
  /** The rule that made the step, in words. */
  readonly rule: string;
  /** In a cluster that keeps time: the earliest at which it can happen, given all the steps of the run. */
  readonly time?: number;
  /** The timers that it set or cleared, if any. */
  readonly timers?: readonly TimerChange[];
  readonly sent: readonly TraceMessage[];
  readonly events: readonly Emitted[];
  readonly changes: readonly Change[];
  /** The ids of the messages in flight afterwards: link by link, in the order of delivery. */
  readonly inFlight: readonly number[];
}

/** A run of a model, with all that it takes to draw it. */
export interface Execution {
  readonly model: "cluster" | "machine";
  readonly nodes: readonly { readonly id: NodeId; readonly role: string }[];
  readonly initial: TraceState;
  /** `steps[0]` is the start, which changes nothing but may send. So `steps[n]` is step n. */
  readonly steps: readonly TraceStep[];
}

/** Why the last state of a counterexample to `atQuiescence` or `noDeadlock` is at rest. */
export interface Rest {
  /** How many states the system goes round among; 1 if nothing changes any more. */
  readonly states: number;
  /** Set if they are too many to list. `states` and `circling` then cover only those that were. */
  readonly partial?: true;
  /** The actions and deliveries that can still happen there. */
  readonly circling: readonly string[];
  /** The faults and optional actions that are possible in the last state. Nothing obliges them to happen. */
  readonly optional: readonly string[];
}

/** Where the goal of an `alwaysPossible` can no longer be reached. */
export interface Trap {
  /** How many states can follow the last one, itself included. */
  readonly states: number;
  /** Set if they are too many to list. */
  readonly partial?: true;
  /** The goal is out of reach after this step, and after each later one. */
  readonly from: number;
  /** Set if that is the start, or if the goal was still within reach before it. */
  readonly isFirst?: true;
}

/** A step, and a count of the calls and answers before this one. */
export interface CallTime {
  readonly step: number;
  readonly moment: number;
}

/** A client's call, in a run that is not linearizable or not sequentially consistent. */
export interface Call {
  readonly client: unknown;
  /** The event, without `client`. */
  readonly call: object;
  readonly made: CallTime;
  readonly answered?: CallTime & { readonly returns?: unknown; readonly fails?: unknown };
  /** Only for the answer that no order explains: the results that some order would have. */
  readonly possible?: readonly unknown[];
}

/** How a liveness counterexample goes on for ever. */
export interface Loop {
  /** The last step leads back to the state after this step. If this is the last step, the run stutters. */
  readonly backTo: number;
  /** For `leadsTo`: the step after which the trigger holds and the goal never does. */
  readonly triggeredAt?: number;
  /** Rules that are possible in the loop and never taken, with the fairness that would force them. Never faults. */
  readonly neglected: readonly { readonly rule: string; readonly needs: Fairness }[];
}

export interface Violation {
  readonly property: string;
  readonly kind: PropertyKind;
  readonly description?: string;
  /** The spec's own words on why it fails here. */
  readonly explanation?: string;
  /** For a property with `each`: the item for which it fails. */
  readonly item?: unknown;
  /** Set for liveness that is about steps. */
  readonly ofSteps?: true;
  readonly calls?: readonly Call[];
  readonly trap?: Trap;
  readonly rest?: Rest;
  readonly loop?: Loop;
  /** Set for a run that was walked by hand, and saved as a witness of its own last state and of no property. */
  readonly byHand?: true;
}

/** A step of a trace that cannot happen on some engine. */
export interface Obstacle {
  readonly step: number;
  readonly reason: string;
  /** What could happen in its place, the most alike first. */
  readonly instead: readonly Happening[];
}

/** How a trace's steps went on another engine. */
export interface Comparison {
  readonly engine: string;
  /** `error` means that the spec threw, and `undecided` that there was too much to look through. */
  readonly outcome: "violated" | "passed" | "blocked" | "undecided" | "error";
  /** The steps that came out otherwise, as they went on that engine. */
  readonly differences: readonly { readonly step: number; readonly instead: TraceStep }[];
  readonly obstacle?: Obstacle;
  /** For a run that passed: why its end is not a violation, where the steps do not show it. Or why it is undecided. */
  readonly remark?: string;
  /** What the engine stands for. */
  readonly description?: string;
  /** What the scenario expects of that engine on the trace's property, by any steps. */
  readonly expected?: "holds" | "violated";
  /** In how many of its fields that engine differs from the trace's. */
  readonly distance?: number;
}

export interface Trace extends Origin, Execution {
  readonly format: typeof TRACE_FORMAT;
  readonly version: typeof TRACE_VERSION;
  /** The scenario's assumptions, then the model's. */
  readonly assumptions: readonly string[];
  readonly bounds: readonly string[];
  readonly violation: Violation;
  /** Whether it is known that no shorter counterexample exists. Never for one with a loop. */
  readonly shortest: boolean;
  readonly comparisons: readonly Comparison[];
  readonly engineDescription?: string;
  readonly scenarioDescription?: string;
  /** If a random run found it: the seed with which that run comes first, and `--steps` if it was given. */
  readonly simulation?: { readonly seed: number; readonly steps?: number };
}

/** Whether it reaches a `sometimes`, and so breaks nothing. */
export function isWitness({ violation }: Trace): boolean {
  return violation.kind === "sometimes";
}

/** Whether a search that does not go by depth found it. A file says nothing of `shortest` unless this is so. */
export function mayHaveDetours({ shortest, violation }: Trace): boolean {
  return !shortest && !violation.loop;
}

/** The number of steps, which leaves out the start. */
export function lengthOf(execution: Execution): number {
  return execution.steps.length - 1;
}
