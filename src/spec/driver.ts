/** What a spec provides so that `everyrun confirm` can force its traces on real servers. */
import type { Envelope, NodeId, Sent, Step } from "../model/step.js";

/** The program that a driver runs. */
export interface ServerProgram {
  /** Its name on `PATH`, such as `redis-server`. */
  readonly command: string;
  /** Finds the version, as its first group, in what `command --version` prints. */
  readonly version: RegExp;
  /** Why this version will not do, if it will not. */
  readonly objection?: (version: string) => string | undefined;
  /** What to install, as a sentence. */
  readonly install: string;
}

export interface ServerProcess {
  /** The end of what it has printed. */
  output(): string;
  /** Kills it, as a crash would. A process that ends in any other way fails the next `until`. */
  kill(): Promise<void>;
}

/** Lends a driver what it needs, and takes all of it back however the run ends. */
export interface Lab {
  /** The version of the server that was found. */
  readonly version: string;
  /** An empty temporary folder. */
  readonly folder: string;
  /** Aborted when the user interrupts. */
  readonly signal: AbortSignal;
  /** A port that is free on 127.0.0.1, and a different one each time. */
  freePort(): Promise<number>;
  /** Starts the server program in `folder`. `name` is for messages. */
  launch(name: string, args: readonly string[]): ServerProcess;
  /** Registers a clean-up. They run newest first, before the servers are killed. */
  defer(cleanUp: () => unknown): void;
  /** Polls until `probe` gives something truthy. After `seconds` (10 by default) it throws "gave up waiting for `what`". */
  until<T>(what: string, probe: () => T | Promise<T>, seconds?: number): Promise<NonNullable<Exclude<T, false>>>;
}

/** A message of the trace. Its id ties the step that sent it to the step that delivers or loses it. */
export interface NumberedMessage<Message = unknown> extends Envelope<Message> {
  readonly id: number;
  /** Why it never entered the link, if it did not. */
  readonly dropped?: Sent["dropped"] | "duplicate";
}

/** The model's cluster at one point of a trace. */
export interface Moment<State = unknown, Message = unknown> {
  readonly nodes: readonly {
    readonly id: NodeId;
    readonly role: string;
    readonly up: boolean;
    readonly state: State;
  }[];
  /** Link by link, next to arrive first. */
  readonly inFlight: readonly NumberedMessage<Message>[];
  readonly partition?: readonly (readonly NodeId[])[];
  readonly ghost?: unknown;
  /** The state of a `machine`. */
  readonly state?: unknown;
}

export interface DriverStep<State = unknown, Message = unknown, Event = unknown> extends Omit<
  Step<Message, Event>,
  "sent"
> {
  readonly delivered?: NumberedMessage<Message>;
  readonly sent: readonly NumberedMessage<Message>[];
  /** The messages that a fault took out of the links. */
  readonly lost: readonly NumberedMessage<Message>[];
  readonly before: Moment<State, Message>;
  readonly after: Moment<State, Message>;
}

/** The same facts twice, as plain data: as the model has them, and as the servers do. */
export interface Views {
  readonly model: unknown;
  readonly real: unknown;
}

/** A running system. */
export interface Session<State = unknown, Message = unknown, Event = unknown> {
  /** Makes the step happen. Throws, with the reason, if it cannot. */
  perform(step: DriverStep<State, Message, Event>): Promise<void>;
  /** Looks at the servers at the start and after each step. Undefined where there is nothing to see, but not at the end. */
  observe(moment: Moment<State, Message>): Promise<Views | undefined>;
  /** For a trace that ends at rest: lets the servers run freely for a while. They are then observed once more. */
  settle?(): Promise<void>;
  /** Sentences for the report, asked for last: what the servers themselves show, and what had to be approximated. */
  evidence?(): Promise<readonly string[]>;
}

export interface Driver<State = unknown, Message = unknown, Event = unknown> {
  readonly server: ServerProgram;
  /** Starts the servers in the state where the trace begins. */
  start(lab: Lab, run: DriverRun<State, Message, Event>): Promise<Session<State, Message, Event>>;
}

export interface DriverRun<State = unknown, Message = unknown, Event = unknown> {
  readonly engine: string;
  readonly params: Readonly<Record<string, string | number | boolean>>;
  readonly initial: Moment<State, Message>;
  /** All the steps to come, for a driver that must look ahead or refuse early. */
  readonly steps: readonly DriverStep<State, Message, Event>[];
}
