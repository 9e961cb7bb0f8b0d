import type { Task } from "../../runtime/task.js";
import type { StateBatch } from "../../store/index.js";
import type { ExpansionReport, LearningGenerator, SharedTables } from "../../tables/index.js";
import type { SearchContext } from "../search.js";
import { claimThreads, SearchThread } from "../search-thread.js";

/** A smaller batch is expanded before a thread would have heard of it. */
const LEAST_SHARED_BATCH = 256;

export interface CrewRequest {
  readonly roots: readonly number[];
  readonly batch: StateBatch;
  /** Comes with the first request, and whenever it has changed. */
  readonly shared: SharedTables | undefined;
}

export interface CrewReply {
  readonly edges: Int32Array;
  readonly report: ExpansionReport;
}

/**
 * The other threads of a guided search. Each expands a slice of the batch and finds the representatives. Storing and
 * ranking stay with the main thread, so the order of the search does not depend on them.
 */
export class Crew {
  private starting: SearchThread<CrewRequest, CrewReply>[] | undefined;
  private threads: readonly SearchThread<CrewRequest, CrewReply>[] = [];

  constructor(
    private readonly context: SearchContext,
    private readonly generator: LearningGenerator,
  ) {}

  get size(): number {
    return 1 + this.threads.length;
  }

  /** Calls `drain` whenever the generator holds one thread's edges. The misses of all are left with it. */
  *expand(batch: StateBatch, drain: () => void): Task {
    const { generator } = this;
    const { stepRoots: roots, shared } = this.context.relation;
    if (this.threads.length === 0) yield* this.recruit(batch.to);
    const slice = (at: number): StateBatch => {
      const [from, to] = [at, at + 1].map((edge) => Math.floor((edge * batch.to) / this.size));
      return { ...batch, from, to };
    };
    this.threads.forEach((thread, at) => thread.post({ roots, batch: slice(at), shared: thread.newsOf(shared) }));
    generator.expand(roots, slice(this.threads.length));
    drain();
    for (const thread of this.threads) {
      const { edges, report } = yield* thread.reply();
      generator.absorb(report, edges);
      drain();
    }
  }

  dismiss(): void {
    for (const thread of this.starting ?? []) thread.dismiss();
  }

  private *recruit(batchSize: number): Task {
    const { options, tuning } = this.context;
    const isForced = tuning.threadsFrom === 0;
    if (batchSize < LEAST_SHARED_BATCH && !isForced) return;
    const setUp = { compileAfter: tuning.compileAfter };
    if (!this.starting?.length) {
      const length = claimThreads(options.workers) - 1;
      this.starting = Array.from({ length }, () => new SearchThread("#guided-worker", setUp));
    }
    for (const thread of this.starting) if (!(yield* thread.isReady(isForced))) return;
    this.threads = this.starting;
  }
}
