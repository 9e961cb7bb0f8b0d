import type { Task } from "../runtime/task.js";
import { Expander } from "./compile/expander.js";
import type { Reduction, Walker } from "./compile/walker.js";
import { repack } from "./layout.js";
import type { MissResolver, Repack } from "./miss-resolver.js";
import { Partitioner } from "./partitioner.js";
import { Edges } from "./re-expander.js";
import type { StateRecords } from "./records.js";
import type { SharedTables } from "./tables.js";

/** States `from` to `to` of an array, with the sleep set that each had as a successor. */
interface Batch {
  readonly states: Int32Array;
  readonly sleepSets: Int32Array;
  readonly from: number;
  readonly to: number;
}

/** What a generator has met since its last report. Plain data, so it can be posted. */
export interface ExpansionReport {
  readonly counts: Float64Array;
  readonly misses: Int32Array;
}

/** Expands batches of states on any thread. It runs no user code: what the tables cannot answer is kept as a miss. */
export class SuccessorGenerator {
  protected readonly expander: Expander;
  protected readonly walker: Walker;
  /** How many of the successors, from the first, are known to be representatives. */
  protected representatives = 0;
  private lastPartitioner: Partitioner | undefined;

  constructor(shared: SharedTables, reduction: Reduction, compileAfter: number) {
    this.expander = new Expander(shared, reduction, compileAfter);
    this.walker = this.expander.walker;
  }

  /** The size of a state. */
  get words(): number {
    return this.walker.layout.words;
  }

  /** How many words follow a successor's state. They must come back with it when it is expanded. */
  get sleepSetWords(): number {
    return this.walker.successors.extra;
  }

  get hasSuccessors(): boolean {
    return this.walker.successors.end > 0;
  }

  get missCount(): number {
    return this.walker.misses.count;
  }

  /** How often each label was reached, by its index. */
  get counts(): Float64Array {
    return this.walker.counts;
  }

  adopt(shared: SharedTables): void {
    this.expander.adopt(shared);
  }

  /** Walks the trees at `roots` for each state. */
  expand(roots: readonly number[], { states, sleepSets, from, to }: Batch): void {
    this.expander.run(roots, states, sleepSets, from, to);
  }

  /** The same for trees that only judge. */
  judge(roots: readonly number[], { states, sleepSets, from, to }: Batch): void {
    this.expander.judge(roots, states, sleepSets, from, to);
  }

  /** Makes these representatives the successors. They are not canonicalized again, so none can miss. */
  inject({ states, from, to }: Omit<Batch, "sleepSets">): void {
    const { successors } = this.walker;
    const { words } = this;
    const data = successors.reserve((to - from) * successors.stride);
    for (let index = from; index < to; index++, successors.end += successors.stride) {
      for (let word = 0; word < words; word++) data[successors.end + word] = states[index * words + word];
      for (let word = words; word < successors.stride; word++) data[successors.end + word] = 0;
    }
    this.representatives = successors.count;
  }

  /** Hands over the successors, under symmetry as representatives. `take` returns how many words it left at the start. */
  drain(take: (successors: StateRecords) => number): void {
    const { successors } = this.walker;
    if (successors.end === 0) return;
    this.expander.canonicalize(this.representatives);
    successors.end = take(successors);
    this.representatives = successors.count;
  }

  /** The size of a successor, with its sleep set. */
  get stride(): number {
    return this.walker.successors.stride;
  }

  partitioner(partitions: number): Partitioner {
    const { layout } = this.walker;
    if (this.lastPartitioner?.layout !== layout) this.lastPartitioner = new Partitioner(layout, partitions);
    return this.lastPartitioner;
  }

  /** After a layout that packs differently: how to copy stored states from the one before it. Given only once. */
  takeRepacker(): ((source: Int32Array, target: Int32Array, count: number) => void) | undefined {
    const { outgrownLayout: from, layout: to } = this.walker;
    this.walker.outgrownLayout = undefined;
    return from && ((source, target, count) => repack(from, to, source, target, count, 0));
  }

  takeReport(): ExpansionReport {
    const { counts, misses } = this.walker;
    const report = { counts: counts.slice(), misses: misses.data.slice(0, misses.end) };
    counts.fill(0);
    misses.clear();
    return report;
  }
}

/** The generator of the thread that holds the spec. It can resolve misses, its own and those that others report. */
export class LearningGenerator extends SuccessorGenerator {
  /** The successors as edges, if there is no reduction. */
  readonly edges: Edges;

  constructor(
    private readonly resolver: MissResolver,
    reduction: Reduction,
    compileAfter: number,
  ) {
    super(resolver.tables.shared, reduction, compileAfter);
    this.edges = new Edges(this.walker, resolver.tables.labels.list);
  }

  override expand(roots: readonly number[], batch: Batch): void {
    this.resolver.audit.sample(roots, this.walker.layout, batch.states, batch.from, batch.to);
    this.resolver.learner.statesExpanded += batch.to - batch.from;
    super.expand(roots, batch);
  }

  override judge(roots: readonly number[], batch: Batch): void {
    this.resolver.audit.sample(roots, this.walker.layout, batch.states, batch.from, batch.to);
    super.judge(roots, batch);
  }

  /** Offers the audit some states that these trees were walked for elsewhere. */
  sample(roots: readonly number[], states: Int32Array): void {
    this.resolver.audit.sample(roots, this.walker.layout, states, 0, states.length / this.words);
  }

  /** Holds the tables against the user's code on a few of the states expanded since the last call. Throws a `SpecError`. */
  audit(repackStored: Repack): Task {
    return this.resolver.runAudit(this.expander, repackStored);
  }

  /** `successors` are those that the other thread drained, and this one must have drained its own. */
  absorb({ counts, misses }: ExpansionReport, successors?: Int32Array): void {
    if (successors) {
      this.walker.successors.append(successors);
      this.representatives = this.walker.successors.count;
    }
    for (let label = 0; label < counts.length; label++) this.walker.counts[label] += counts[label];
    this.walker.misses.append(misses);
  }

  /** Turns every miss into successors and counts, and returns how many there were. No other thread may be expanding. */
  resolveMisses(repackStored: Repack): Task<number> {
    return this.resolver.resolve(this.expander, repackStored);
  }
}
