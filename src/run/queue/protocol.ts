/** What goes through the queue: integers, options and the names of files, and never code. */
import * as v from "valibot";
import { whole } from "../../checkers/partitioned/format/schema.js";
import { JOB, section } from "../../checkers/partitioned/jobs/job.js";
import type { Json } from "../../values/json.js";

const partitionOrder = v.object({
  search: v.string(),
  folder: v.string(),
  mostGarbage: v.number(),
  job: JOB,
  tables: v.optional(section),
});

const wholeRun = v.object({
  /** The spec, as its command named it and as a path on that machine. */
  source: v.string(),
  file: v.string(),
  isShipped: v.boolean(),
  digests: v.record(v.string(), v.string()),
  /** A `RunOrder`. */
  order: v.custom<Json>((order) => typeof order === "object"),
});

export const ORDER = v.variant("kind", [
  v.object({ kind: v.literal("partition"), command: v.string(), order: partitionOrder }),
  v.object({ kind: v.literal("run"), command: v.string(), ...wholeRun.entries }),
]);

export type Order = v.InferOutput<typeof ORDER>;
export type WholeRun = v.InferOutput<typeof wholeRun>;

/** A worker gives a job back if it is leaving, or cannot tell that the job is still wanted. */
export const GIVEN_BACK = "given back";

/**
 * While a command lives it keeps a key that expires. That holds, for each of its whole runs that is to go on, how many
 * random runs to make at most.
 */
export const WISHES = v.record(v.string(), v.nullable(whole));
export type Wishes = v.InferOutput<typeof WISHES>;
export const HEARTBEAT_MILLISECONDS = 500;
export const WISHES_LAST_MILLISECONDS = 10_000;

export function wishesKey(command: string): string {
  return `everyrun:command:${command}`;
}
