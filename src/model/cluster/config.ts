import type { ActionOptions, StepContext } from "../action.js";
import type { Transition } from "../declarations.js";
import type { Envelope, Link, NodeId, Step } from "../step.js";
import type { Fairness } from "../system.js";
import type { Membership, NodeContext, Typed } from "./role.js";

/** A role, and how many nodes play it. */
export interface Placement {
  readonly init: (node: never) => object;
  readonly types?: { readonly state: unknown; readonly message: Typed; readonly event: unknown };
  /** Makes the nodes `role1`, `role2` and so on. With neither this nor `ids` there is one, named after the role. */
  readonly count?: number;
  readonly ids?: readonly NodeId[];
  /** The nodes are interchangeable, so states that differ only in their names are explored once. This is checked. */
  readonly symmetric?: boolean;
}

export type Roles = Readonly<Record<string, Placement>>;
export type StateOf<R extends Placement> = ReturnType<R["init"]>;
export type MessageOf<R extends Roles> = NonNullable<R[keyof R]["types"]>["message"];
export type EventOf<R extends Roles> = NonNullable<R[keyof R]["types"]>["event"];

type MessageTest<Message, State> = (message: Message, state: Readonly<State>, link: Link) => boolean;

/** A test of a message against the state at one end of its link: for every role, or role by role. */
type MessageTests<Message, R extends Roles> =
  | MessageTest<Message, { [Name in keyof R]: StateOf<R[Name]> }[keyof R]>
  | { readonly [Name in keyof R]?: MessageTest<Message, StateOf<R[Name]>> };

export interface Network<Message extends Typed = Typed, R extends Roles = Roles> {
  /** A link is a queue (the default), a multiset, or a set whose messages stay after delivery. */
  readonly order?: "fifo" | "unordered" | "duplicating";
  /** Names for several links between each pair, with no order among them. The first is the default. */
  readonly channels?: readonly string[];
  /** Types of periodic messages: one is not sent while another of its type is on the link. */
  readonly coalesce?: readonly Message["type"][];
  /** A bound: a step that would put more messages than this on a link is cut. */
  readonly capacity?: number;
  /** A bound: a step that would leave more messages than this on all links together is cut. */
  readonly maxInFlight?: number;
  /** The longest that a message takes, on every link or link by link. Without it a message may take any time. */
  readonly maxDelay?: number | ((link: Link) => number | undefined);
  /** Whether a receiver in this state will ignore the message from now on. The search drops it, and checks the claim. */
  readonly obsolete?: MessageTests<Message, R>;
  /** Whether a sender in this state will ignore every answer to a request that does nothing else. Dropped and checked. */
  readonly abandoned?: MessageTests<Message, R>;
  /** The fairness of delivery, on every link or link by link. */
  readonly fair?: Fairness | ((link: Link) => Fairness | undefined);
}

/** Of the messages already sent: the search tries every possible loss (the default), or all are lost, or none. */
export type InFlight = "any" | "lost" | "kept";

export interface LinkFault {
  readonly budget: number;
  /** The links that it may hit; all by default. */
  readonly links?: (link: Link) => boolean;
}

export interface LossFault<Message> extends LinkFault {
  /** The messages that it may hit; all by default. */
  readonly messages?: (message: Message) => boolean;
}

export interface CrashFault {
  readonly budget: number;
  /** The roles or node ids that it may hit; all by default. */
  readonly nodes?: readonly string[];
  /** What becomes of the messages that the node has sent. */
  readonly inFlight?: InFlight;
}

export interface RestartFault extends CrashFault {
  /** The fairness of coming back up. The crash itself is never fair. */
  readonly fair?: Fairness;
}

export interface PartitionFault {
  readonly budget: number;
  /** The groups that may be cut off from the rest; by default any. */
  readonly sides?: readonly (readonly NodeId[])[];
  /** What becomes of the messages that are crossing the cut. */
  readonly inFlight?: InFlight;
  /** False for a partition that lasts. */
  readonly heals?: boolean;
  /** The fairness of healing. */
  readonly fair?: Fairness;
}

export interface PauseFault {
  readonly budget: number;
  /** The roles or node ids that it may hit; all by default. */
  readonly nodes?: readonly string[];
  /** The fairness of resuming. */
  readonly fair?: Fairness;
  /** How long a pause may last; any time by default. */
  readonly longest?: number;
}

/** Each fault has a budget: how often it may strike in one run. A bare number is a budget. */
export interface Faults<Message = Typed> {
  /** One message vanishes, from any position. */
  readonly losses?: number | LossFault<Message>;
  /** A link loses its newest messages, one or more. */
  readonly resets?: number | LinkFault;
  /** A node stops for good. */
  readonly crashes?: number | CrashFault;
  /** A node crashes, and later restarts with its durable fields. */
  readonly restarts?: number | RestartFault;
  /** The cluster splits in two, and messages sent across are lost until it heals. One at a time. */
  readonly partitions?: number | PartitionFault;
  /** A node does nothing for a while, and its clock goes on. What comes due meanwhile waits until it resumes. */
  readonly pauses?: number | PauseFault;
}

export interface Time {
  /** A timer may take this many percent less or more than its length. 0 by default. */
  readonly driftPercent?: number;
}

export interface ClusterConfig<R extends Roles, Ghost> {
  readonly roles: R;
  readonly network?: NoInfer<Network<MessageOf<R>, R>>;
  readonly faults?: NoInfer<Faults<MessageOf<R>>>;
  readonly time?: Time;
  /** The initial ghost state: facts that properties and the environment see, and handlers do not. */
  readonly ghost?: Ghost;
}

export interface NodeView<State> {
  readonly id: NodeId;
  readonly up: boolean;
  readonly state: Readonly<State>;
}

/** Ground truth: what properties and the environment see. */
export interface World<R extends Roles, Ghost = undefined, Tag = undefined> {
  readonly nodes: { readonly [Name in keyof R]: readonly NodeView<StateOf<R[Name]>>[] };
  readonly node: <Name extends keyof R>(role: Name, id: NodeId) => NodeView<StateOf<R[Name]>>;
  /** The messages from one node to another, next to arrive first; on every channel unless one is named. */
  readonly link: (from: NodeId, to: NodeId, channel?: string) => readonly Envelope<MessageOf<R>, Tag>[];
  /** Every message on every link. */
  readonly inFlight: () => readonly Envelope<MessageOf<R>, Tag>[];
  /** How many messages are on all links together. Far cheaper than `inFlight().length`. */
  readonly inFlightCount: () => number;
  /** Whether no partition separates two nodes. */
  readonly connected: (one: NodeId, other: NodeId) => boolean;
  readonly isPaused: (id: NodeId) => boolean;
  readonly ghost: Ghost;
}

export type ClusterStep<R extends Roles, Tag = undefined> = Step<MessageOf<R>, EventOf<R>, Tag>;

export type ClusterTransition<R extends Roles, Ghost = undefined, Tag = undefined> = Transition<
  World<R, Ghost, Tag>,
  ClusterStep<R, Tag>
>;

/** The world as an environment action runs: `ghost` may be changed, and `nodes` shows the action's own calls. */
export interface Environment<R extends Roles, Ghost, Tag> extends World<R, Ghost, Tag>, StepContext<EventOf<R>> {
  /** Runs a handler on a node, unless the node is down or paused. */
  readonly call: <Name extends keyof R>(
    role: Name,
    id: NodeId,
    handler: (me: StateOf<R[Name]>, context: NodeContext<MessageOf<R>, EventOf<R>>) => void,
  ) => void;
  /** Stops a node for good, as the `crashes` fault does. */
  readonly crash: (id: NodeId, inFlight?: InFlight) => void;
}

/** Something outside the nodes that acts on them: a failure detector, gossip, an operator. */
export interface EnvironmentAction<R extends Roles, Ghost, Tag, Subject> extends ActionOptions {
  /** Makes one action for each item, such as each pair of nodes. */
  readonly each?: (cluster: Membership) => readonly Subject[];
  readonly when?: (world: World<R, Ghost, Tag>, subject: Subject) => boolean;
  readonly run: (environment: Environment<R, Ghost, Tag>, subject: Subject) => void;
}

/** A bound on each node of some roles. It costs the tables nothing, unlike a bound on the whole world. */
export type NodeBound<R extends Roles> = { readonly [Name in keyof R]?: (me: Readonly<StateOf<R[Name]>>) => boolean };

/** Everything that a cluster was told, with its types erased. */
export interface ClusterPlan extends ClusterConfig<Roles, unknown> {
  readonly environment: ReadonlyMap<string, EnvironmentAction<Roles, unknown, unknown, unknown>>;
  readonly observers: readonly ((ghost: unknown, step: Step, before: unknown, after: unknown) => void)[];
  readonly nodeBounds: readonly (readonly [name: string, bound: NodeBound<Roles>])[];
  readonly tagger?: (sent: Link & { readonly message: Typed }, step: Step) => unknown;
}
