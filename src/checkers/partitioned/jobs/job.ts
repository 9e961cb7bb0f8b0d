/** The two kinds of job that a level is made of. They are integers and names of files, so they can come from a queue. */
import * as v from "valibot";
import { fileName, levelFile, arrayOf, packing, whole } from "../format/schema.js";

export const section = v.object({ name: fileName, start: whole, words: whole, checksum: whole });

/** Walks some trees for one partition's states of a level, and sends each successor toward its partition. */
const walkJob = v.object({
  kind: v.literal("walk"),
  roots: arrayOf(whole),
  expands: v.boolean(),
  reduction: v.picklist(["sleep-sets", "self-loops"]),
  compileAfter: v.nullable(whole),
  depth: whole,
  file: levelFile,
  filePacking: packing,
  /** None are known after a resumption, which only means that fewer steps are skipped. */
  sleepSets: v.optional(section),
  /** The first state to take. It ends early once it has met this many successors or misses. */
  from: whole,
  mostSuccessors: whole,
  mostMisses: whole,
  /** That of the tables. */
  packing,
  partitions: whole,
});

const walkOutcome = v.object({
  /** The first state that it did not take. */
  next: whole,
  counts: arrayOf(whole),
  misses: v.optional(section),
  /** By partition; empty if it had no successor. */
  sent: arrayOf(section),
});

/** Keeps those of the states sent to a partition that it has not seen, as its next level. */
const mergeJob = v.object({
  kind: v.literal("merge"),
  depth: whole,
  partition: whole,
  partitions: whole,
  /** Whether the files and what was sent are those of a larger partition, of which this one is a part. */
  isSplit: v.boolean(),
  files: arrayOf(levelFile),
  filePacking: packing,
  sent: arrayOf(v.object({ packing, sections: arrayOf(section) })),
  sleepSetWords: whole,
  /** For all the files of the outcome. */
  packing,
});

const mergeOutcome = v.object({ files: arrayOf(levelFile), sleepSets: v.optional(section) });

export const JOB = v.variant("kind", [walkJob, mergeJob]);
export const OUTCOMES = { walk: walkOutcome, merge: mergeOutcome };

export type WalkJob = v.InferOutput<typeof walkJob>;
export type MergeJob = v.InferOutput<typeof mergeJob>;
export type Job = WalkJob | MergeJob;
export type WalkOutcome = v.InferOutput<typeof walkOutcome>;
export type MergeOutcome = v.InferOutput<typeof mergeOutcome>;
export type JobOutcome = WalkOutcome | MergeOutcome;
export type OutcomeOf<Given extends Job> = Given extends WalkJob ? WalkOutcome : MergeOutcome;
