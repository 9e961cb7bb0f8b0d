import type { Task } from "../../../runtime/task.js";
import { type SharedTables, SuccessorGenerator } from "../../../tables/index.js";
import type { Folder } from "../format/folder.js";
import { levelIn, sectionOf } from "../format/level-files.js";
import { converted } from "../format/packing.js";
import { Partitions } from "../format/partitions.js";
import type { WalkJob, WalkOutcome } from "./job.js";
import { Outbox } from "./outbox.js";
import { Scratch } from "./scratch.js";

const STATES_PER_BATCH = 256;
const BATCHES_PER_YIELD = 16;

/** Does the walks of one search, and keeps its compiled code between them. It runs no user code. */
export class PartitionWalker {
  private generator: SuccessorGenerator | undefined;
  /** The generator knows a list of roots by its identity. */
  private readonly rootLists = new Map<string, readonly number[]>();
  private readonly outbox = new Outbox();
  private readonly contents = new Scratch();
  private readonly sleepSets = new Scratch();

  constructor(private readonly folder: Folder) {}

  *walk(job: WalkJob, tables: SharedTables): Task<WalkOutcome> {
    const { folder, outbox } = this;
    const generator = (this.generator ??= new SuccessorGenerator(tables, job.reduction, job.compileAfter ?? Infinity));
    generator.adopt(tables);
    const roots = this.rootLists.get(job.roots.join()) ?? job.roots;
    this.rootLists.set(roots.join(), roots);
    const states = this.statesOf(job);
    const total = states.length / generator.words;
    const sleepSets = this.sleepSetsOf(job, total * generator.sleepSetWords);
    let from = job.from;
    for (
      let batches = 1;
      from < total && outbox.count < job.mostSuccessors && generator.missCount < job.mostMisses;
      batches++
    ) {
      const batch = { states, sleepSets, from, to: Math.min(total, from + STATES_PER_BATCH) };
      if (job.expands) generator.expand(roots, batch);
      else generator.judge(roots, batch);
      generator.drain(outbox.take);
      from = batch.to;
      if (batches % BATCHES_PER_YIELD === 0) yield;
    }
    const { counts, misses } = generator.takeReport();
    return {
      next: from,
      counts: [...counts],
      misses: misses.length > 0 ? folder.write("work", [misses]) : undefined,
      sent: job.expands ? outbox.send(folder, new Partitions(job.packing, job.partitions)) : [],
    };
  }

  private statesOf({ file, filePacking, packing, depth }: WalkJob): Int32Array {
    const section = sectionOf(file, filePacking.words);
    const contents = this.folder.read(section, this.contents.reserve(section.words));
    return converted(levelIn(contents, file, depth, filePacking.words), filePacking, packing);
  }

  private sleepSetsOf({ sleepSets }: WalkJob, words: number): Int32Array {
    const room = this.sleepSets.reserve(words);
    return sleepSets ? this.folder.read(sleepSets, room) : room.fill(0, 0, words);
  }
}
