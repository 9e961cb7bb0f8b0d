import { pack, packsAlike } from "../../tables/layout.js";
import type { Learner } from "../../tables/learn/learner.js";
import type { Tables } from "../../tables/tables.js";
import type { Walker } from "../../tables/compile/walker.js";
import type { ExploreOptions, Tuning } from "../exploration.js";
import type { Pass } from "./searcher.js";
import { CROWDED, CROWDED_ON_THE_WANE } from "../../store/visited-set.js";
import type { Task } from "../../runtime/task.js";
import { WorkerPool } from "./workers/pool.js";

/** With more misses than this for each state, the main thread is the bottleneck and other threads would only wait. */
const MOST_MISSES_FOR_THREADS = 0.5;
/** A state is about this many times more work under symmetry. Without, a level must be that much wider. */
const SYMMETRY_COST = 4;
/** A rebuilt index has room for this many times its states. */
const AMPLE_GROWTH = 3;
const MODEST_GROWTH = 1.5;

/** The search proper, a level at a time: it keeps the threads, the learner and the layout in step. */
export class BreadthFirst {
  readonly pool: WorkerPool;
  /** The main thread's walker, which holds the counts and misses of all. */
  readonly walker: Walker;
  /** Whether this level is wider than the last. If so, most of the states are likely still to come. */
  isWidening = true;
  private missesInLastPass = 0;

  constructor(
    private readonly tables: Tables,
    private readonly learner: Learner,
    private readonly tuning: Tuning,
  ) {
    // Which of two steps comes first in rule order is not the same for a state and its representative.
    const reduction = tuning.skipCommuting && !tables.symmetry ? "sleep-sets" : "self-loops";
    this.pool = new WorkerPool(tables, { reduction, compileAfter: tuning.compileAfter });
    this.walker = this.pool.coordinator.expander.walker;
  }

  *seed(initial: readonly Int32Array[]): Task {
    const { successors, layout } = this.walker;
    for (const ids of initial) {
      pack(layout, ids, successors.reserve(successors.stride), successors.end);
      successors.end += successors.stride;
    }
    yield* this.pool.finish({ kind: "drain" });
  }

  /** Before a level of this width: brings in more threads if they would pay. */
  *addWorkers(width: number, workers: ExploreOptions["workers"] = 1): Task {
    const { pool, tuning } = this;
    const isForced = tuning.threadsFrom === 0;
    const isWide = width >= tuning.threadsFrom * (this.tables.symmetry ? 1 : SYMMETRY_COST);
    const pays = isWide && this.missesInLastPass < width * MOST_MISSES_FOR_THREADS;
    if (!pool.hasSpawned && (pays || isForced)) pool.spawn(typeof workers === "function" ? workers() : workers);
    if (pool.hasSpawned) yield* pool.admit(isForced);
  }

  /** Walks some trees over a whole level. Gives up, and returns false, once more than `maxStates` are stored. */
  *run(pass: Pass, maxStates: number): Task<boolean> {
    const { pool, tables, walker } = this;
    this.missesInLastPass = 0;
    for (let kind: "begin" | "continue" = "begin"; ; kind = "continue") {
      let isDone = pool.size === 1 ? pool.work({ kind, pass }) : yield* pool.round({ kind, pass });
      while (walker.misses.end > 0) {
        this.missesInLastPass++;
        this.learner.resolveOne(pool.coordinator.expander);
        if (tables.domains.outgrowsLayout) yield* this.makeRoom();
        if (walker.successors.end > 0) isDone = false;
        if (walker.misses.end > 0) yield;
      }
      if (pool.stored > maxStates) return false;
      if (pool.load > (this.isWidening ? CROWDED : CROWDED_ON_THE_WANE)) {
        yield* pool.finish({ kind: "drain" });
        yield* pool.rebuild(this.growth);
        if (pool.stored > maxStates) return false;
      }
      if (isDone) return true;
      yield;
    }
  }

  /** Threads fill their indexes side by side, so for them another rebuild costs less than the spare room would. */
  private get growth(): number {
    return this.isWidening && this.pool.size === 1 ? AMPLE_GROWTH : MODEST_GROWTH;
  }

  private *makeRoom(): Task {
    const { pool, tables } = this;
    const mustRepack = !packsAlike(tables.layout, tables.nextLayout());
    if (mustRepack) yield* pool.finish({ kind: "drain" });
    tables.relayOut();
    pool.coordinator.expander.adopt(tables.shared);
    if (mustRepack) yield* pool.rebuild(this.growth);
  }
}
