/** What a thread that does jobs is told, and what it answers. */
import type { SharedTables } from "../../../tables/index.js";
import type { Section } from "../format/folder.js";
import type { Job, JobOutcome } from "./job.js";

export interface JobOrder {
  /** Tells apart the searches that share a thread. */
  readonly search: string;
  readonly folder: string;
  readonly mostGarbage: number;
  readonly job: Job;
  /** For a walk: the tables in this process, numbered anew whenever they are another object, or a file that holds them. */
  readonly tables?: { readonly shared: SharedTables; readonly edition: number } | Section;
}

/** An error that is no fault of everyrun's. `code` is that of a system call. */
export interface Mishap {
  readonly message: string;
  readonly code?: string;
}

export type JobReply = { readonly outcome: JobOutcome } | { readonly mishap: Mishap };
