import type { Code } from "./syntax.js";

/** A function of the user's that a run may call. */
export interface Root {
  readonly code: Code;
  /** Its `this`. */
  readonly self: unknown;
  /** It is there to change its first argument, and its result is not used. */
  readonly isHandler: boolean;
}
