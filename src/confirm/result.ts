import type { Problem, Status } from "../run/result.js";
import type { Replay } from "../trace/replay.js";
import type { Trace } from "../trace/trace.js";
import type { Forcing } from "./force.js";

/** A trace that real servers were taken through, as far as they went. */
export interface Attempt extends Forcing {
  readonly outcome: "confirmed" | "ran-clean" | "parted";
  readonly trace: Trace;
  readonly engine: string;
  /** How the steps go on the model as it is today. The servers are compared with this. */
  readonly replay: Omit<Replay, "error">;
}

export type ConfirmResult =
  Attempt | { readonly outcome: "could-not-start" | "interrupted"; readonly errors: readonly Problem[] };

export const STATUS_OF: Readonly<Record<ConfirmResult["outcome"], Status>> = {
  "ran-clean": "passed",
  confirmed: "failed",
  "could-not-start": "error",
  parted: "incomplete",
  interrupted: "incomplete",
};
