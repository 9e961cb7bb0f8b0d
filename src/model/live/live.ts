/** A role whose nodes are ordinary code, with promises, timers, classes and imports. */
import { snapshot } from "../../values/snapshot.js";
import { aBudget, type ActionOptions } from "../action.js";
import type { NodeContext, Typed } from "../cluster/role.js";
import { aFunction, fields, listOf, notEmpty, that, wholeNumber } from "../settings.js";
import { blame, SpecError } from "../spec-error.js";
import type { NodeId } from "../step.js";
import type { RemoteReply } from "./calls.js";

/** `T` with each method returning a promise. */
export type Remote<T> = {
  readonly [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Result
    ? T[Name] extends (...args: never) => Promise<unknown>
      ? T[Name]
      : (...args: Args) => Promise<Result>
    : never;
};

/** How far a promise has got. It can stand in a view. */
export interface Tracked {
  readonly status: "pending" | "fulfilled" | "rejected";
  /** What it was rejected with, as text. */
  readonly reason?: string;
}

type Powers = "self" | "ids" | "peers" | "send" | "broadcast" | "emit" | "choose";

export interface LiveContext<Message = never, Event = never, Disk = undefined> extends Pick<
  NodeContext<Message, Event>,
  Powers
> {
  /** Stands in for a service, or for what a live node serves. Each call and each reply crosses the network. */
  readonly remote: <T>(id: NodeId) => Remote<T>;
  /** Follows a promise, and handles its rejection unless that is a slip such as a `TypeError`. */
  readonly track: (promise: PromiseLike<unknown>) => Tracked;
  /** Change it in place. It is all that survives a crash. */
  readonly disk: Disk;
  /** How often the node has restarted. */
  readonly restarts: number;
}

export interface LiveAction extends ActionOptions {
  readonly when?: () => boolean;
  readonly run: () => unknown;
}

/** What the checker may do with a running node. */
export interface LiveNode<View, Message extends Typed = never> {
  /** Plain data: all that properties and traces see of the node. */
  readonly view?: () => View;
  readonly on?: {
    readonly [Type in Message["type"]]?: (
      message: Message & { readonly type: Type },
      link: { readonly from: NodeId; readonly channel: string },
    ) => unknown;
  };
  /** An object whose methods other nodes call through `remote`. */
  readonly serve?: object;
  /** Commands from outside, which may come whenever `when` is true. */
  readonly actions?: Readonly<Record<string, LiveAction>>;
  /** Plain data that, with the view, decides all that the node will do. Nodes that agree on it are merged. This is audited. */
  readonly fingerprint?: () => unknown;
}

export interface LiveOptions<Disk> {
  /** What each node's disk holds at first. */
  readonly disk?: Disk;
  /** How many calls may fail in one run, whether or not they take effect, as when a connection is reset. */
  readonly failedCalls?: number;
  /** A bound on the messages, replies, timers and actions that one node takes between restarts. */
  readonly maxInputs?: number;
  /** The milliseconds that may have passed, besides the timers', when a step reads the clock. Each is tried. */
  readonly elapsed?: readonly number[];
  /** The subclasses of `Error` that its calls may be rejected with. */
  readonly errors?: readonly (abstract new (...args: never) => Error)[];
}

export interface LiveDefinition extends LiveOptions<unknown> {
  readonly setUp: (context: LiveContext<Typed, unknown, unknown>) => LiveNode<object, Typed> | void;
}

export type LiveState<View, Disk> = View &
  (Disk extends undefined ? unknown : { readonly disk: Disk }) & {
    /** The rejection or exception that nothing caught, and that ended the node. */
    readonly uncaught?: string;
  };

export interface LiveRole<State, Message extends Typed, Event> {
  readonly live: LiveDefinition;
  /** Never called, like `types`: they carry the types to `cluster`. */
  readonly init: (node: never) => State;
  readonly types?: { readonly state: State; readonly message: Message | RemoteReply; readonly event: Event };
}

const checkOptions = fields({
  disk: that((disk) => typeof disk === "object" && disk !== null, "an object, which the node changes in place"),
  failedCalls: aBudget,
  maxInputs: wholeNumber(1),
  elapsed: notEmpty(listOf(wholeNumber(0))),
  errors: listOf(that((kind) => Object(kind).prototype instanceof Error, "a subclass of Error")),
});

/** `setUp` starts one node. It runs again for each run that is tried, so it must make all that the node changes. */
export function live<
  View extends object = object,
  Message extends Typed = never,
  Event = never,
  Disk extends object | undefined = undefined,
>(
  setUp: (context: LiveContext<Message, Event, Disk>) => LiveNode<View, NoInfer<Message>> | void,
  options: LiveOptions<Disk> = {},
): LiveRole<LiveState<View, Disk>, Message, Event> {
  aFunction(setUp, "the first argument of live");
  checkOptions(options, "live's options");
  try {
    snapshot(options.disk);
  } catch (error) {
    throw blame("the disk", error);
  }
  const init = (): never => {
    throw new SpecError("a live role is run only by check, verify and the other commands, from a spec.");
  };
  return { init, live: { ...options, setUp: setUp as unknown as LiveDefinition["setUp"] } };
}

export function liveDefinitionOf(role: object): LiveDefinition | undefined {
  return (role as { live?: LiveDefinition }).live;
}
