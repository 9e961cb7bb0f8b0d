import { randomUUID } from "node:crypto";
import { memoryLimitOf } from "../../runtime/limits.js";
import { MIB } from "../../runtime/heap.js";
import { waitFor } from "../../runtime/slices.js";
import type { Task } from "../../runtime/task.js";
import type { SharedTables } from "../../tables/index.js";
import { Refusal } from "../refusal.js";
import type { SearchContext } from "../search.js";
import { claimThreads } from "../search-thread.js";
import { checksumOf, type Folder, type Section } from "./format/folder.js";
import { JobThreads } from "./jobs/job-threads.js";
import type { Job, JobOutcome, OutcomeOf } from "./jobs/job.js";
import type { JobOrder, JobReply } from "./jobs/order.js";
import { JobPerformer } from "./jobs/performer.js";

/** The share of the limit on memory that jobs may hold together. As much again may be garbage. */
const JOBS_SHARE = 1 / 5;
/** One thread is started for this much of the limit. */
const MEMORY_PER_THREAD = 160 * MIB;
/** A job holds a successor about this many times over, with its index. */
const COPIES = 4;

/** Threads, or the workers of a queue. */
export interface JobTakers {
  readonly size: number;
  perform(order: JobOrder): Promise<JobReply>;
}

/** Has jobs done: by a queue's workers if there is one, and otherwise here or, where that pays, on threads. */
export class Dispatcher {
  private readonly search = randomUUID();
  private readonly memoryLimit: number;
  private performer: JobPerformer | undefined;
  private threads: JobThreads | undefined;
  private edition: { readonly shared: SharedTables; readonly edition: number } | undefined;
  private published: Section | undefined;

  constructor(
    private readonly context: SearchContext,
    private readonly folder: Folder,
    private readonly queue: JobTakers | undefined,
  ) {
    this.memoryLimit = memoryLimitOf(context.options);
  }

  /** How many jobs can be under way at once. */
  get size(): number {
    return (this.queue ?? this.threads)?.size ?? 1;
  }

  /** The file of the tables, which may serve the next level too. */
  get filesInUse(): string[] {
    return this.published ? [this.published.name] : [];
  }

  /** How many successors of this many words one job may hold. */
  roomFor(stride: number): number {
    return Math.floor(Math.min(2 ** 28, this.bytesPerJob / 4 / COPIES) / (stride + 1));
  }

  /** Brings in threads, if a level this wide would pay for them. */
  expect(width: number): void {
    const { options, tuning } = this.context;
    if (this.queue || this.threads || width < tuning.threadsFrom) return;
    const size = Math.min(claimThreads(options.workers), Math.floor(this.memoryLimit / MEMORY_PER_THREAD));
    if (size < 2) return;
    this.threads = new JobThreads(size);
    this.performer = undefined;
  }

  /** Nothing may be learned meanwhile. */
  *performAll<Given extends Job>(jobs: readonly Given[]): Task<OutcomeOf<Given>[]> {
    const takers = this.queue ?? this.threads;
    return (yield* takers ? this.handOut(jobs, takers) : this.performHere(jobs)) as OutcomeOf<Given>[];
  }

  async close(): Promise<void> {
    await this.threads?.close();
  }

  private get bytesPerJob(): number {
    return (this.memoryLimit * JOBS_SHARE) / (this.threads?.size ?? 1);
  }

  private *performHere(jobs: readonly Job[]): Task<JobOutcome[]> {
    const performer = (this.performer ??= new JobPerformer(this.folder, this.bytesPerJob));
    const outcomes: JobOutcome[] = [];
    for (const job of jobs) outcomes.push(yield* performer.perform(job, this.context.relation.shared));
    return outcomes;
  }

  private *handOut(jobs: readonly Job[], takers: JobTakers): Task<JobOutcome[]> {
    const tables = jobs[0]?.kind !== "walk" ? undefined : this.queue ? this.publishTables() : this.shareTables();
    const order = { search: this.search, folder: this.folder.path, mostGarbage: this.bytesPerJob, tables };
    const perform = async (job: Job): Promise<JobOutcome> => {
      const reply = await takers.perform({ ...order, job });
      if ("outcome" in reply) return reply.outcome;
      throw Object.assign(new Refusal(reply.mishap.message), { code: reply.mishap.code });
    };
    return yield* waitFor(() => Promise.all(jobs.map(perform)));
  }

  private shareTables(): JobOrder["tables"] {
    const { shared } = this.context.relation;
    if (this.edition?.shared !== shared) this.edition = { shared, edition: (this.edition?.edition ?? 0) + 1 };
    return this.edition;
  }

  private publishTables(): Section {
    const { folder, published } = this;
    const parts = this.context.relation.exported();
    if (published?.checksum === parts.reduce((sum, part) => checksumOf(part, sum), 0)) return published;
    if (published) folder.remove(published.name);
    return (this.published = folder.write("work", parts));
  }
}
