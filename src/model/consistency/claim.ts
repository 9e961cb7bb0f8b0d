import type { NodeId } from "../step.js";

/** What an object does when its calls come one at a time. */
export interface SequentialObject<State = unknown, Call = unknown, Client = NodeId> {
  readonly init: State;
  /** Changes `state` in place, and returns the call's result. */
  apply(state: State, call: Call, client: Client): unknown;
  /** A call takes effect only while this is true, and waits until then. */
  when?(state: State, call: Call, client: Client): boolean;
}

export interface ConsistencyClaim {
  readonly condition: "linearizable" | "sequentiallyConsistent";
  readonly object: SequentialObject<unknown, unknown, unknown>;
}

/** An answer that no order of the calls explains. */
export interface Conflict {
  /** Its position among the events of its step. */
  readonly event: number;
  /** The results that some order would have explained. */
  readonly possible: readonly unknown[];
}
