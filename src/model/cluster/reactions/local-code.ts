import type { NodeId, TimerKey } from "../../step.js";
import type { Typed } from "../role.js";
import type { StepRun } from "../step-run.js";

/** All that local code is given besides its node's state. */
export interface Occasion {
  readonly node: NodeId;
  /** The sender of a message, an action's item, or a timer's key. */
  readonly peer?: NodeId | TimerKey;
  readonly channel?: string;
  readonly message?: Typed;
}

/** User code that sees only one node: a handler, or an action with its guard. */
export interface LocalCode<Given extends Occasion = Occasion> {
  /** That of the rule which runs it. */
  title(occasion: Given): string;
  /** The user's function to point at if the step turns out to be at fault. */
  handlerFor(occasion: Given): unknown;
  /** Returns false if a guard refuses. */
  run(run: StepRun, occasion: Given): boolean;
}
