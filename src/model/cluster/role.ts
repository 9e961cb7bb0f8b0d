import { ACTION_OPTIONS, type ActionOptions, type StepContext } from "../action.js";
import { aFunction, aName, fields, listOf, optional, recordOf } from "../settings.js";
import type { NodeId, Step, TimerKey } from "../step.js";

export const checkAction = fields({ ...ACTION_OPTIONS, each: aFunction, when: aFunction, run: aFunction }, ["run"]);

/** What a role may say. */
export const ROLE = {
  init: aFunction,
  durable: listOf(aName),
  on: recordOf(optional(aFunction)),
  actions: recordOf(checkAction),
  timers: recordOf(aFunction),
  start: aFunction,
  recover: aFunction,
};

const checkRole = fields(ROLE, ["init"]);

export interface Typed {
  readonly type: string;
}

/** Who is in the cluster. */
export interface Membership {
  /** The ids of a role's nodes, or of all nodes. */
  readonly ids: (role?: string) => readonly NodeId[];
}

export interface NodeIdentity extends Membership {
  readonly self: NodeId;
  /** The ids of the other nodes, or of the others in one role. */
  readonly peers: (role?: string) => readonly NodeId[];
}

/** A whole number, in any unit that the spec keeps to. The search tries every length in a range. */
export type TimerLength = number | { readonly min: number; readonly max: number };

export interface Timers {
  /** Starts one of the role's `timers`, or starts it again. Timers of one name with different keys run side by side. */
  readonly setTimer: (name: string, length: TimerLength, key?: TimerKey) => void;
  /** Stops it, if it is running. */
  readonly clearTimer: (name: string, key?: TimerKey) => void;
}

export interface NodeContext<Message, Event = never> extends NodeIdentity, StepContext<Event>, Timers {
  /** Sends a copy of the message, on the first channel unless another is named. */
  readonly send: (to: NodeId, message: Message, channel?: string) => void;
  /** Sends to every other node whose role has a handler for the message's type. */
  readonly broadcast: (message: Message, channel?: string) => void;
}

export interface DeliveryContext<Message, Event = never> extends NodeContext<Message, Event> {
  readonly from: NodeId;
  /** The channel that the message came in on. */
  readonly channel: string;
}

export interface TimerContext<Message, Event = never> extends NodeContext<Message, Event> {
  /** The key that the timer was set with. */
  readonly key: TimerKey | undefined;
}

/** A command, or a timeout of any length: something a node does of its own accord. */
export interface NodeAction<State, Message, Event = never> extends ActionOptions {
  /** Makes one action for each of these nodes, passed as `peer`. Without it, `peer` is the node itself. */
  readonly each?: (node: NodeIdentity) => readonly NodeId[];
  readonly when?: (me: Readonly<State>, node: NodeIdentity & { readonly peer: NodeId }) => boolean;
  readonly run: (me: State, context: NodeContext<Message, Event> & { readonly peer: NodeId }) => void;
}

export type Handlers<State, Message extends Typed, Event = never> = {
  readonly [Type in Message["type"]]?: (
    me: State,
    message: Message & { readonly type: Type },
    context: DeliveryContext<Message, Event>,
  ) => void;
};

/** The behaviour of one kind of node. Handlers change `me` in place. */
export interface Role<State, Message extends Typed, Event = never> {
  readonly init: (node: NodeIdentity) => State;
  /** The fields that survive a crash. The others go back to their initial values. */
  readonly durable?: readonly (keyof State & string)[];
  readonly on?: Handlers<State, Message, Event>;
  readonly actions?: Readonly<Record<string, NodeAction<State, Message, Event>>>;
  /** A handler for each name that `setTimer` may be given. */
  readonly timers?: Readonly<Record<string, (me: State, context: TimerContext<Message, Event>) => void>>;
  /** Runs once before the first step. It may send, and `choose` among initial states. */
  readonly start?: (me: State, context: NodeContext<Message, Event>) => void;
  /** Runs when the node restarts after a crash. */
  readonly recover?: (me: State, context: NodeContext<Message, Event>) => void;
  /** Never set: it carries the types to `cluster`. */
  readonly types?: { readonly state: State; readonly message: Message; readonly event: Event };
}

export interface Protocol<Message extends Typed, Event> {
  readonly role: <State extends object>(role: Role<State, Message, Event>) => Role<State, Message, Event>;
}

/** Declares the messages, and the events that handlers emit, once for all roles. */
export function protocol<Message extends Typed = never, Event = never>(): Protocol<Message, Event> {
  return {
    role(role) {
      checkRole(role, "role");
      return role;
    },
  };
}

/** Of a role that stands for a live one: what to keep out of sight, and what to say in its place. */
export interface Machinery {
  readonly hiddenFields: readonly string[];
  /** Entries of `System.actions` that the user did not write, and so need not fire. */
  readonly unlisted: readonly string[];
  readonly bounds: readonly string[];
  readonly assumptions: readonly string[];
  /** The kinds that it adds to the cluster's. */
  readonly faults: readonly string[];
  /** Whether its nodes have fingerprints. */
  readonly isMerged: boolean;
  failedCallIn(step: Step): readonly [to: NodeId, call: string] | undefined;
  /** See `StepRecord.caption`. */
  captionOf(step: Step, before: Readonly<Record<string, unknown>>): string | undefined;
}

/** A role as the lowering sees it. */
export interface AnyRole extends Role<Record<string, unknown>, Typed, unknown> {
  /** Those of a service, which its handlers call. */
  readonly methods?: object;
  readonly machinery?: Machinery;
}
