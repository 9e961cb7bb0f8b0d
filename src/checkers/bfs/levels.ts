import type { Task } from "../../runtime/task.js";
import { CROWDED, CROWDED_ON_THE_WANE, MAX_STATES_PER_THREAD, type StateStore } from "../../store/index.js";
import type { LearningGenerator, TransitionRelation } from "../../tables/index.js";
import type { ExploreOptions } from "../exploration.js";
import { claimThreads } from "../search-thread.js";
import type { Tuning } from "../tuning.js";
import { needsGraph } from "../verdicts.js";
import { stateWorkIn, SYMMETRY_COST } from "../work.js";
import { statesAhead } from "./forecast.js";
import type { LevelStore } from "./level-store.js";
import { type Pass, Searcher } from "./searcher.js";
import { Subsumption } from "./subsumption.js";
import { WorkerPool } from "./workers/pool.js";

/** With more misses than this for each state, the main thread is the bottleneck and other threads would only wait. */
const MOST_MISSES_FOR_THREADS = 0.5;
/** A rebuilt visited set has room for this many times its states. */
const AMPLE_GROWTH = 3;
const MODEST_GROWTH = 1.5;

/** Which of two steps comes first in rule order is not the same for a state and its representative. */
export function reductionFor({ isSymmetric }: TransitionRelation, tuning: Tuning): "sleep-sets" | "self-loops" {
  return tuning.skipCommuting && !isSymmetric ? "sleep-sets" : "self-loops";
}

/** Level-synchronous search: runs a pass over a whole level, on as many threads as pay, and keeps their stores in shape. */
export class Levels implements LevelStore {
  /** The main thread's states, which are all of them if no other thread has joined. */
  readonly ownStore: StateStore;
  isRebuilding = false;
  /** The main thread's, which gathers the counts and misses of all. */
  private readonly generator: LearningGenerator;
  private readonly pool: WorkerPool;
  private readonly subsumption: Subsumption | undefined;
  /** The states up to and in the open level, and those in it. */
  private known = 0;
  private width = 0;
  readonly widths: number[] = [];
  /** Whether this level is wider than the last. If so, most of the states are likely still to come. */
  private isWidening = true;
  private missesInLastPass = 0;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly tuning: Tuning,
    private readonly workers: NonNullable<ExploreOptions["workers"]> = 1,
  ) {
    const { timing, properties } = relation.system;
    const subsumes = timing && tuning.subsumes && !properties.some(needsGraph);
    const reduction = subsumes ? "self-loops" : reductionFor(relation, tuning);
    this.generator = relation.generator(reduction);
    const coordinator = new Searcher(this.generator);
    this.ownStore = coordinator.store;
    this.subsumption = coordinator.subsumption = subsumes
      ? new Subsumption(relation, timing, this.ownStore)
      : undefined;
    this.pool = new WorkerPool(relation, this.generator, coordinator, { reduction, compileAfter: tuning.compileAfter });
  }

  get states(): number {
    return this.pool.stored;
  }

  get counts(): Float64Array {
    return this.generator.counts;
  }

  get threads(): number {
    return this.pool.size;
  }

  get isFull(): boolean {
    return this.pool.mostStored > MAX_STATES_PER_THREAD;
  }

  get hasNext(): boolean {
    return this.states > this.known;
  }

  get stateWork(): number {
    return stateWorkIn(this.relation);
  }

  *seed(): Task {
    const states = this.relation.initialStates();
    this.generator.inject({ states, from: 0, to: states.length / this.generator.words });
    yield* this.pool.finish({ kind: "drain" });
  }

  *openNext(): Task {
    const width = this.states - this.known;
    this.isWidening = width > this.width;
    this.widths.push((this.width = width));
    this.relation.noteExpanded(this.known);
    this.known += width;
    if (this.subsumption) yield* this.subsumption.sift();
    else if (width >= this.tuning.threadsFrom || this.pool.hasSpawned) yield* this.addWorkers();
  }

  *run(pass: Pass, maxStates: number): Task<boolean> {
    const { pool, generator } = this;
    this.missesInLastPass = 0;
    for (let kind: "begin" | "continue" = "begin"; ; kind = "continue") {
      let isDone = pool.size === 1 ? pool.work({ kind, pass }) : yield* pool.round({ kind, pass });
      if (generator.missCount > 0) {
        this.missesInLastPass += yield* generator.resolveMisses((layOut) => this.rebuild(layOut));
        if (generator.hasSuccessors) isDone = false;
      }
      yield* generator.audit((layOut) => this.rebuild(layOut));
      if (pool.stored > maxStates) return false;
      if (pool.load > CROWDED && !this.mayYetFit()) {
        yield* this.rebuild();
        if (pool.stored > maxStates) return false;
      }
      if (isDone) return true;
      yield;
    }
  }

  /** Every thread's states at one depth. */
  *statesAt(depth: number): Task<Int32Array[]> {
    return this.subsumption?.level(depth, this.generator.words) ?? (yield* this.pool.level(depth));
  }

  dispose(): void {
    this.pool.dismiss();
  }

  /** A crowded visited set is slow, and so is a rebuild. It is borne with only if the search should end in it. */
  private mayYetFit(): boolean {
    const { load, stored } = this.pool;
    const expected = Math.max(stored, this.known + statesAhead(this.widths, Infinity));
    return !this.isWidening && (load * expected) / stored <= CROWDED_ON_THE_WANE;
  }

  /** Brings in more threads if they would pay. */
  private *addWorkers(): Task {
    const { pool, tuning, width, workers } = this;
    const isForced = tuning.threadsFrom === 0;
    const isWide = width >= tuning.threadsFrom * (this.relation.isSymmetric ? 1 : SYMMETRY_COST);
    const pays = isWide && this.missesInLastPass < width * MOST_MISSES_FOR_THREADS;
    if (!pool.hasSpawned && (pays || isForced)) pool.spawn(claimThreads(workers));
    if (pool.hasSpawned) yield* pool.admit(isForced);
  }

  /** For a new layout, or when a visited set is crowded. */
  private *rebuild(layOut?: () => void): Task {
    const { pool } = this;
    yield* pool.finish({ kind: "drain" });
    this.isRebuilding = true;
    layOut?.();
    // Threads fill their visited sets side by side, so for them another rebuild costs less than the spare room would.
    yield* pool.rebuild(this.isWidening && pool.size === 1 ? AMPLE_GROWTH : MODEST_GROWTH);
    this.isRebuilding = false;
  }
}
