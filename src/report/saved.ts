import type { Problem } from "../run/result.js";
import type { Trace } from "../trace/trace.js";

/** What became of a command's reports. */
export interface Saved {
  /** The JSON file of each trace that was saved. */
  readonly files: ReadonlyMap<Trace, string>;
  /** The page, if it was written. */
  readonly index?: string;
  readonly errors: readonly Problem[];
}
