/** A live node is a function of the inputs that it has had. These are what goes to its code, and what comes back. */
import type { Json } from "../../values/json.js";
import type { ActionOptions } from "../action.js";
import type { Typed } from "../cluster/role.js";
import type { NodeId } from "../step.js";

/** Values are in their JSON form, in which a history is cheap to compare and to send, and its ids can be renamed. */
export type Stimulus =
  | { readonly kind: "start"; readonly restarts: number; readonly clock: number; readonly disk: Json }
  | { readonly kind: "message"; readonly from: NodeId; readonly channel: string; readonly message: Json }
  /** By position among those that are pending. */
  | { readonly kind: "timer" | "failure"; readonly at: number }
  | { readonly kind: "action"; readonly name: string };

/** With the label of the option that each call of `choose` returns. Later calls take the first option. */
export type Input = Stimulus & { readonly choices: readonly Json[] };

/** It begins with a start. */
export type History = readonly Input[];

export type LiveOutput =
  | readonly [kind: "send", message: Typed, channel: string | undefined, to: NodeId]
  | readonly [kind: "broadcast", message: Typed, channel: string | undefined]
  | readonly [kind: "emit", event: unknown];

export interface PendingTimer {
  readonly kind: "timeout" | "interval" | "immediate";
  readonly delay: number;
  /** Such as "wallet.ts:27". */
  readonly site: string | undefined;
  /** The position of one that must fire before it, if it cannot be the next. */
  readonly waitsFor: number | undefined;
  /** Only in a timed cluster: the number that it goes by there. */
  readonly key: number | undefined;
}

export interface PendingCall {
  readonly call: string;
  readonly to: NodeId;
  readonly method: string;
}

/** What a node offers to the others. All the nodes of a role have the same. */
export interface Surface {
  readonly handles: readonly string[];
  readonly serves: readonly string[];
  readonly actions: Readonly<Record<string, ActionOptions>>;
  readonly hasFingerprint: boolean;
}

/** Where a node stands once it has nothing left to run. */
export interface LiveStanding {
  readonly view: Readonly<Record<string, unknown>>;
  readonly disk: unknown;
  readonly uncaught: string | undefined;
  readonly timers: readonly PendingTimer[];
  readonly calls: readonly PendingCall[];
  /** The actions whose guards are true. */
  readonly enabled: readonly string[];
  /** The user's, with all else that is known to bear on the node's future. */
  readonly fingerprint: unknown;
}

/** What came of the last input of a history. */
export interface Response {
  readonly outputs: readonly LiveOutput[];
  /** The labels of the options, for each call of `choose`. */
  readonly asked: readonly (readonly unknown[])[];
  readonly standing: LiveStanding;
  /** Only in a timed cluster: the keys of the timers that it started. */
  readonly started: readonly PendingTimer["key"][] | undefined;
  /** Only if the role says how much time may pass. */
  readonly clock: number | undefined;
  /** Only after a start. */
  readonly surface: Surface | undefined;
}

export interface LiveIdentity {
  readonly role: string;
  readonly self: NodeId;
  /** The ids of each role. */
  readonly members: Readonly<Record<string, readonly NodeId[]>>;
  /** Whether a reply may come again after it has been delivered. */
  readonly repliesRepeat: boolean;
  readonly isTimed: boolean;
}

/** Runs a history on a fresh instance of a node. Throws a `SpecError` if the code cannot be checked. */
export type Replayer = (node: LiveIdentity, history: History) => Response;
