import type { Task } from "../../runtime/task.js";
import type { Packing } from "../../tables/index.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Folder, Section } from "./format/folder.js";
import { fileAt, type LevelFile, levelIn, sectionOf, statesAt, sum } from "./format/level-files.js";
import { converted } from "./format/packing.js";
import { MOST_PARTITIONS } from "./format/partitions.js";
import type { SavedLevels } from "./format/schema.js";
import type { MergeJob, MergeOutcome, WalkJob } from "./jobs/job.js";
import { rewrites, successorsIn } from "./jobs/merge.js";
import { Scratch } from "./jobs/scratch.js";

/** With several jobs for each thread or worker, few wait for the last one. */
const JOBS_PER_TAKER = 4;

/** One partition's share of the newest level. */
export type PartitionFrontier = Pick<WalkJob, "file" | "filePacking" | "sleepSets">;

/** Every state found so far, by partition and level, and the successors that are on their way there. */
export class Shelves {
  /** The states of each level. The newest may be empty. */
  readonly widths: number[];
  private partitions: readonly MergeOutcome[];
  private packing: Packing;
  private sent: { readonly packing: Packing; readonly files: (readonly Section[])[] }[] = [];

  constructor(
    private readonly folder: Folder,
    private readonly dispatcher: Dispatcher,
    private readonly partitionFrom: number,
    saved: SavedLevels | undefined,
  ) {
    this.partitions = (saved?.partitions ?? [[]]).map((files) => ({ files }));
    this.packing = saved?.packing ?? { words: 1, fields: [] };
    this.widths = new Array<number>(saved ? saved.depth + 1 : 0).fill(0);
    for (const { depth, counts } of saved?.partitions.flat() ?? [])
      counts.forEach((count, level) => (this.widths[depth + level] += count));
  }

  get partitionCount(): number {
    return this.partitions.length;
  }

  get saved(): SavedLevels {
    return { depth: this.depth, packing: this.packing, partitions: this.partitions.map(({ files }) => files) };
  }

  /** Besides those that are saved. */
  get filesInUse(): string[] {
    return this.partitions.flatMap(({ sleepSets }) => sleepSets?.name ?? []);
  }

  get frontiers(): PartitionFrontier[] {
    return this.partitions.flatMap(({ files, sleepSets }) => {
      const file = fileAt(files, this.depth);
      return file ? { file, filePacking: this.packing, sleepSets } : [];
    });
  }

  /** A partition's states at a time, in this packing. Each array lasts until the next is asked for. */
  *level(depth: number, packing: Packing, from = 0): Generator<Int32Array> {
    const { words } = this.packing;
    const scratch = new Scratch();
    const files = this.partitions.flatMap(({ files }) => fileAt(files, depth) ?? []);
    for (let turn = 0; turn < files.length; turn++) {
      const file = files[(from + turn) % files.length];
      yield converted(levelIn(this.read(file, scratch), file, depth, words), this.packing, packing);
    }
  }

  /** Throws a `Refusal` if a file is damaged. */
  *verify(): Task {
    const scratch = new Scratch();
    for (const file of this.partitions.flatMap(({ files }) => files)) yield void this.read(file, scratch);
  }

  /** Takes note of a file of successors, which has a section for each partition. */
  expect(sections: readonly Section[], packing: Packing): void {
    if (sections.length === 0) return;
    const last = this.sent.at(-1);
    if (last && JSON.stringify(last.packing) === JSON.stringify(packing)) last.files.push(sections);
    else this.sent.push({ packing, files: [sections] });
  }

  /** Makes the next level of the successors that are new. From then on every file has this packing. */
  *merge(packing: Packing, sleepSetWords: number): Task {
    const depth = this.depth + 1;
    const inputs = this.partitions.map(({ files }, partition) => {
      const sent = this.sent.map(({ packing, files }) => {
        return { packing, sections: files.map((sections) => sections[partition]).filter(({ words }) => words > 0) };
      });
      return { files, filePacking: this.packing, sent, sleepSetWords };
    });
    const parts = this.partsFor(inputs.map(successorsIn), packing.words + sleepSetWords);
    const partitions = inputs.length * parts;
    const jobs = Array.from({ length: partitions }, (_, partition): MergeJob => {
      const input = inputs[Math.floor(partition / parts)];
      return { kind: "merge", depth, partition, partitions, isSplit: parts > 1, packing, ...input };
    });
    const needed = jobs.filter((job) => successorsIn(job) > 0 || rewrites(job));
    const outcomes = yield* this.dispatcher.performAll(needed);
    const merged = jobs.map(({ files }): MergeOutcome => ({ files }));
    needed.forEach(({ partition }, at) => (merged[partition] = outcomes[at]));
    [this.partitions, this.packing, this.sent] = [merged, packing, []];
    this.widths.push(sum(merged.flatMap(({ files }) => files.map((file) => statesAt(file, depth)))));
  }

  private get depth(): number {
    return this.widths.length - 1;
  }

  /**
   * Into how many parts to split each partition. Each must fit in a job's memory. Beyond that more of them suit the
   * processor's caches and more threads, while the sections that they exchange shrink with the square of their number.
   */
  private partsFor(successors: readonly number[], stride: number): number {
    const { dispatcher, partitionCount } = this;
    const most = sum(successors) / this.partitionFrom;
    const wanted = Math.max(Math.sqrt(most), Math.min(most, JOBS_PER_TAKER * dispatcher.size)) / partitionCount;
    const needed = Math.max(...successors) / dispatcher.roomFor(stride);
    return Math.min(2 ** Math.ceil(Math.log2(Math.max(1, wanted, needed))), MOST_PARTITIONS / partitionCount);
  }

  private read(file: LevelFile, scratch: Scratch): Int32Array {
    const section = sectionOf(file, this.packing.words);
    return this.folder.read(section, scratch.reserve(section.words));
  }
}
