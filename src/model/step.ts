/** A node's name, such as `voter1`. */
export type NodeId = string;

/** One direction of one connection. */
export interface Link {
  readonly from: NodeId;
  readonly to: NodeId;
  readonly channel: string;
}

/** A message on a link, with the ghost tag that handlers cannot see. */
export interface Envelope<Message = unknown, Tag = unknown> extends Link {
  readonly message: Message;
  readonly tag: Tag;
}

export interface Sent<Message = unknown, Tag = unknown> extends Envelope<Message, Tag> {
  /** Why the message never entered the link, if it did not. */
  readonly dropped?: "down" | "partition" | "coalesced";
}

export interface Emitted<Event = unknown> {
  /** The node whose handler emitted it; absent for the environment and in a machine. */
  readonly node?: NodeId;
  readonly event: Event;
}

export type StepKind =
  | "start"
  | "action"
  | "deliver"
  | "timer"
  | "environment"
  | "lose"
  | "reset"
  | "crash"
  | "restart"
  | "partition"
  | "heal"
  | "pause"
  | "overdue"
  | "resume";

/** Tells apart a node's timers of one name: a peer, say, or the number of a request. */
export type TimerKey = string | number;

/** A timer that a step set, or with no `length` cleared. */
export interface TimerChange {
  readonly node: NodeId;
  readonly name: string;
  readonly key?: TimerKey;
  readonly length?: { readonly min: number; readonly max: number };
}

/** What happened in one step. */
export interface Step<Message = unknown, Event = unknown, Tag = unknown> {
  readonly kind: StepKind;
  /** The name of the action or timer, the type of the delivered message, or the kind of fault. */
  readonly name: string;
  /** The node that acted, received, crashed or restarted. */
  readonly node?: NodeId;
  /** The item of `each` for an action; a timer's key; the link for a loss or reset; the two sides for a partition or heal. */
  readonly subject?: unknown;
  readonly delivered?: Envelope<Message, Tag>;
  readonly sent: readonly Sent<Message, Tag>[];
  readonly events: readonly Emitted<Event>[];
  /** What each call of `choose` returned. */
  readonly chosen: readonly unknown[];
}

/** A step with what only the checker needs. */
export interface StepRecord extends Step {
  /** The entry of `System.actions` that this step counts toward. */
  readonly action: string;
  readonly sent: Sent[];
  readonly events: Emitted[];
  readonly chosen: unknown[];
  /** Messages that a fault took out of links. Filled in only when the run describes itself. */
  readonly lost: Envelope[];
  /** Likewise, where delays count: how many older copies of a lost message stay on its link. */
  equalsAheadOfLost?: number;
  /** Likewise. */
  timers?: TimerChange[];
  /** Likewise: for a live node's timer or failed call, what to say in place of its name and choices. */
  caption?: string;
}

export function newStep(
  kind: StepKind,
  name: string,
  action: string,
  about: Pick<Step, "node" | "subject" | "delivered"> = {},
): StepRecord {
  const { node, subject, delivered } = about;
  return { kind, name, action, node, subject, delivered, sent: [], events: [], chosen: [], lost: [] };
}

/** The step for one observer or property, which cannot change what the next one sees. A search does not know `lost`. */
export function copyOfStep(step: StepRecord): Omit<StepRecord, "lost"> {
  const { kind, name, action, node, subject, delivered, sent, events, chosen } = step;
  return { kind, name, action, node, subject, delivered, sent: [...sent], events: [...events], chosen: [...chosen] };
}

/** The start of a cluster counts as a step, for observers and for properties of steps, if it sends or emits anything. */
export function isEventful({ sent, events }: Step): boolean {
  return sent.length + events.length > 0;
}
