import type { Task } from "../../../runtime/task.js";
import type { Folder, Section } from "../format/folder.js";
import { type LevelFile, LevelWriter, sectionOf, SMALL_FILE, sum } from "../format/level-files.js";
import { converted, readsAlike } from "../format/packing.js";
import { Partitions } from "../format/partitions.js";
import { Candidates } from "./candidates.js";
import type { MergeJob, MergeOutcome } from "./job.js";
import type { Scratch } from "./scratch.js";

export function successorsIn({ sent, sleepSetWords }: Pick<MergeJob, "sent" | "sleepSetWords">): number {
  return sum(
    sent.map(({ packing, sections }) => sum(sections.map(({ words }) => words)) / (packing.words + sleepSetWords)),
  );
}

/** Whether the partition's files must be written anew. */
export function rewrites({ isSplit, filePacking, packing }: MergeJob): boolean {
  return isSplit || !readsAlike(filePacking, packing);
}

/** One merge job. It holds the states that were sent, and one file at a time of those that are stored. */
export class Merge {
  private readonly candidates: Candidates;
  private readonly writer: LevelWriter;
  private readonly split: Partitions | undefined;

  constructor(
    private readonly job: MergeJob,
    private readonly folder: Folder,
    private readonly scratch: Scratch,
  ) {
    this.candidates = new Candidates(job.packing.words, job.sleepSetWords, successorsIn(job));
    this.writer = new LevelWriter(folder, job.packing.words);
    this.split = job.isSplit ? new Partitions(job.packing, job.partitions) : undefined;
  }

  *run(): Task<MergeOutcome> {
    const { job, candidates, writer } = this;
    const { words } = job.packing;
    for (const { packing, sections } of job.sent) {
      for (const section of sections) {
        candidates.add(
          this.own(converted(this.read(section), packing, job.packing, job.sleepSetWords), words + job.sleepSetWords),
        );
        yield;
      }
    }
    const isRewritten = rewrites(job);
    for (const file of job.files) {
      const stored = this.read(sectionOf(file, job.filePacking.words));
      const isWritten = isRewritten || (file === job.files.at(-1) && stored.length < SMALL_FILE);
      if (!isWritten) writer.keep(file);
      yield* candidates.strike(isWritten ? this.rewrite(file, stored) : stored);
    }
    const { states, sleepSets } = candidates.takeNew();
    const count = sum(states.map(({ length }) => length)) / words;
    writer.add(job.depth, [count], states);
    return {
      files: writer.finish(),
      sleepSets: count * job.sleepSetWords > 0 ? this.folder.write("work", sleepSets) : undefined,
    };
  }

  /** Gives the writer this partition's part of a file, in the new packing, and returns that. */
  private rewrite({ depth, counts }: LevelFile, stored: Int32Array): Int32Array {
    const { filePacking, packing } = this.job;
    const repacked = converted(stored, filePacking, packing);
    const states = repacked === stored ? stored.slice() : repacked;
    let [start, end] = [0, 0];
    const keepOwn = (count: number): number => {
      const own = this.own(states.subarray(start, (start += count * packing.words)), packing.words);
      states.set(own, end);
      end += own.length;
      return own.length / packing.words;
    };
    const ownCounts = this.split ? counts.map(keepOwn) : counts;
    const own = states.subarray(0, sum(ownCounts) * packing.words);
    this.writer.add(depth, ownCounts, [own]);
    return own;
  }

  private own(records: Int32Array, stride: number): Int32Array {
    return this.split?.select(this.job.partition, records, stride) ?? records;
  }

  private read(section: Section): Int32Array {
    return this.folder.read(section, this.scratch.reserve(section.words));
  }
}
