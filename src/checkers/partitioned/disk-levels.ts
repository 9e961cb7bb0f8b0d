import type { Task } from "../../runtime/task.js";
import type { LearningGenerator, Packing, TransitionRelation } from "../../tables/index.js";
import type { LevelStore } from "../bfs/level-store.js";
import { stateWorkIn } from "../work.js";
import { reductionFor } from "../bfs/levels.js";
import type { Pass } from "../bfs/searcher.js";
import type { SearchContext } from "../search.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Dispatcher } from "./dispatcher.js";
import { statesAt, sum } from "./format/level-files.js";
import { Partitions } from "./format/partitions.js";
import type { WalkJob, WalkOutcome } from "./jobs/job.js";
import { Outbox } from "./jobs/outbox.js";
import { type PartitionFrontier, Shelves } from "./shelves.js";

/** A walk may meet this many misses in the first round of a pass, and twice as many in each round after. */
const FIRST_MISSES = 1024;
/** The misses of all the walks of a round, which the coordinator holds at once. */
const MOST_MISSES = 2 ** 18;
/** A walk's successors are written once there are this many for each partition, if they are not few in all. */
const SUCCESSORS_PER_SECTION = 2 ** 13;
const FEW_SUCCESSORS = 2 ** 18;

type Share = PartitionFrontier & { readonly from: number };

/**
 * The levels of a breadth-first search on disk. A pass is rounds of walks, between which the coordinator learns what
 * they missed, and after an expansion a round of merges. The checkpoint is saved whenever a level opens.
 */
export class DiskLevels implements LevelStore {
  readonly isFull = false;
  readonly isRebuilding = false;
  states: number;
  /** How many levels have been opened. */
  private opened: number;
  private readonly relation: TransitionRelation;
  /** It gathers the counts and misses of all, and expands nothing. */
  private readonly generator: LearningGenerator;
  private readonly shelves: Shelves;
  private readonly outbox = new Outbox();
  /** By this process, whose tables started empty. */
  private expanded = 0;

  constructor(
    private readonly context: SearchContext,
    private readonly checkpoint: Checkpoint,
    private readonly dispatcher: Dispatcher,
  ) {
    const { relation, tuning } = context;
    this.relation = relation;
    this.generator = relation.generator(reductionFor(relation, tuning));
    this.shelves = new Shelves(checkpoint.folder, dispatcher, tuning.partitionFrom, checkpoint.levels);
    this.states = sum(this.shelves.widths);
    this.opened = checkpoint.levels?.depth ?? 0;
  }

  get counts(): Float64Array {
    return this.generator.counts;
  }

  get threads(): number {
    return this.dispatcher.size;
  }

  get hasNext(): boolean {
    return this.shelves.widths[this.opened] > 0;
  }

  get widths(): readonly number[] {
    return this.shelves.widths.slice(0, this.opened);
  }

  get stateWork(): number {
    return stateWorkIn(this.relation);
  }

  *seed(): Task {
    const { generator, checkpoint } = this;
    if (checkpoint.levels) {
      yield* this.shelves.verify();
      return checkpoint.recallResults(this.context, generator);
    }
    const states = this.relation.initialStates();
    generator.inject({ states, from: 0, to: states.length / generator.words });
    yield* this.resolveMisses();
    yield* this.merge();
  }

  *openNext(): Task {
    yield* this.close();
    this.opened++;
    // A search that is resumed past its widest level still has all the states to merge with.
    this.dispatcher.expect(this.widths.reduce((widest, width) => Math.max(widest, width)));
  }

  close(): Task {
    const { shelves, dispatcher } = this;
    const inUse = [...shelves.filesInUse, ...dispatcher.filesInUse];
    return this.checkpoint.save(this.context, shelves.saved, this.counts, inUse);
  }

  *run(pass: Pass, maxStates: number): Task<boolean> {
    let shares = this.shelves.frontiers.map((frontier): Share => ({ ...frontier, from: 0 }));
    for (let misses = FIRST_MISSES; shares.length > 0; misses *= 2) {
      const jobs = this.walksOf(shares, pass, Math.ceil(Math.min(misses, MOST_MISSES / shares.length)));
      const outcomes = yield* this.dispatcher.performAll(jobs);
      outcomes.forEach((outcome, at) => this.absorb(jobs[at], outcome));
      yield* this.resolveMisses();
      shares = shares
        .map((share, at) => ({ ...share, from: outcomes[at].next }))
        .filter(({ file, from }) => from < statesAt(file, pass.depth));
    }
    yield* this.audit(pass);
    if (pass.expands) yield* this.merge();
    return this.states <= maxStates;
  }

  *statesAt(depth: number): Task<Iterable<Int32Array>> {
    yield;
    return this.shelves.level(depth, this.packing);
  }

  /** The threads end with the search, which waits for them. */
  dispose(): void {}

  /** That of the tables, by column. */
  private get packing(): Packing {
    return this.checkpoint.inColumns(this.relation.packing);
  }

  private walksOf(shares: readonly Share[], { depth, roots, expands }: Pass, mostMisses: number): WalkJob[] {
    const { relation, generator, packing } = this;
    const { tuning } = this.context;
    const partitions = this.shelves.partitionCount;
    generator.adopt(relation.shared);
    const enough = Math.max(FEW_SUCCESSORS, partitions * SUCCESSORS_PER_SECTION);
    return shares.map((share) => ({
      ...share,
      kind: "walk",
      depth,
      roots,
      expands,
      reduction: reductionFor(relation, tuning),
      compileAfter: tuning.compileAfter === Infinity ? null : tuning.compileAfter,
      mostSuccessors: Math.max(1, Math.min(enough, this.dispatcher.roomFor(generator.stride))),
      mostMisses,
      packing,
      partitions,
    }));
  }

  private absorb(job: WalkJob, { next, counts, misses, sent }: WalkOutcome): void {
    const { folder } = this.checkpoint;
    this.generator.absorb({
      counts: Float64Array.from(counts),
      misses: misses ? folder.read(misses) : new Int32Array(0),
    });
    this.shelves.expect(sent, job.packing);
    if (job.expands) this.relation.noteExpanded((this.expanded += next - job.from));
  }

  /** Finding the representative of a successor may miss in turn. */
  private *resolveMisses(): Task {
    const { generator, outbox, shelves } = this;
    while (generator.missCount > 0 || generator.hasSuccessors) {
      yield* generator.resolveMisses(leaveStored);
      generator.drain(outbox.take);
      if (outbox.count === 0) continue;
      const { packing } = this;
      shelves.expect(outbox.send(this.checkpoint.folder, new Partitions(packing, shelves.partitionCount)), packing);
    }
  }

  /** The tables are held against the user's code on states of one partition, another at each level. */
  private *audit({ depth, roots }: Pass): Task {
    const [states] = this.shelves.level(depth, this.packing, depth);
    this.generator.sample(roots, states);
    yield* this.generator.audit(leaveStored);
  }

  private *merge(): Task {
    yield* this.shelves.merge(this.packing, this.generator.sleepSetWords);
    this.states = sum(this.shelves.widths);
  }
}

/** Files say how they are packed, and the next merge repacks them. */
function* leaveStored(layOut: () => void): Task {
  layOut();
  yield;
}
