/** What the checker and the thread that runs live nodes say to each other. */
import type { MessagePort } from "node:worker_threads";
import type { History, LiveIdentity } from "../../model/live/history.js";
import type { Params } from "../../spec/spec.js";
import type { SpecFile } from "../discover.js";

/** Places in `signals`: the numbers of the last question and the last answer. */
export const ASKED = 0;
export const ANSWERED = 1;

export interface LiveThreadSetUp {
  readonly from: SpecFile;
  readonly name: string;
  readonly port: MessagePort;
  readonly signals: Int32Array;
}

export interface ReplayOrder {
  readonly engine: string;
  readonly params: Params;
  readonly node: LiveIdentity;
  readonly history: History;
}

/** With no order, it asks whether the spec has loaded. */
export interface LiveQuestion {
  readonly number: number;
  readonly order?: ReplayOrder;
}

export interface LiveRefusal {
  readonly message: string;
  readonly stack: string | undefined;
  /** Real work has begun in the thread, or the thread is ending, so it can run no other node. */
  readonly isFatal: boolean;
}

export type Printed = readonly [stream: "stdout" | "stderr", text: string];

export interface LiveAnswer {
  readonly number: number;
  /** A `Response`, as the text of its JSON. */
  readonly response?: string;
  readonly printed?: readonly Printed[];
  readonly refusal?: LiveRefusal;
}
