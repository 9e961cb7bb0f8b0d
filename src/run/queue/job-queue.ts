import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Queue, QueueEvents } from "bullmq";
import { Refusal } from "../../checkers/refusal.js";
import type { Controls } from "../options.js";
import { Attendance } from "./attendance.js";
import { connect, type Connection, QUEUE_NAME } from "./connection.js";
import {
  GIVEN_BACK,
  HEARTBEAT_MILLISECONDS,
  type Order,
  type Wishes,
  WISHES_LAST_MILLISECONDS,
  wishesKey,
} from "./protocol.js";

/** How long to wait for the first worker; and later, when a machine may be on its way back, for one or for the server. */
const PATIENCE_SECONDS = { first: 30, later: 300 };
const FIRST_WORKER_POLL_MILLISECONDS = 100;
/** After this long without an answer, it asks whether the server still has the jobs. */
const QUIET_MILLISECONDS = 2000;
const MOST_EVENTS = 1000;

type Unsigned<Each = Order> = Each extends Order ? Omit<Each, "command"> : never;

export interface RunControls {
  /** How many random runs to make at most, or undefined once the run is to end. */
  readonly wish: () => number | undefined;
  readonly onProgress: (progress: unknown) => void;
}

interface Pending {
  readonly order: Order;
  readonly controls: RunControls | undefined;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: Error) => void;
}

/** A command's end of the queue. BullMQ hands the job of a dead worker to another; one that the server has lost is added again. */
export class JobQueue {
  /** The workers' threads. */
  size = 0;
  private readonly command = randomUUID();
  private readonly queue: Queue;
  private readonly events: QueueEvents;
  private readonly attendance: Attendance;
  private readonly pending = new Map<string, Pending>();
  private readonly heartbeat: NodeJS.Timeout;
  private submitted = 0;
  private heardAt = performance.now();
  private isBeating = false;

  private constructor(
    private readonly connection: Connection,
    lastEventId: string,
    { onNotice = () => undefined }: Controls,
  ) {
    const { bullmq, redis, address } = connection;
    const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
    this.queue = new bullmq.Queue(QUEUE_NAME, {
      connection: redis,
      defaultJobOptions,
      streams: { events: { maxLen: MOST_EVENTS } },
    });
    this.events = new bullmq.QueueEvents(QUEUE_NAME, { connection: redis, lastEventId })
      .on("completed", ({ jobId, returnvalue }) => this.answer(jobId, returnvalue))
      .on("failed", ({ jobId, failedReason }) => this.take(jobId)?.reject(new Refusal(failedReason)))
      .on("progress", ({ jobId, data }) => this.pending.get(jobId)?.controls?.onProgress(data));
    // A lost connection is the heartbeat's to report.
    this.queue.on("error", () => undefined);
    this.events.on("error", () => undefined);
    this.attendance = new Attendance(address, onNotice);
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MILLISECONDS);
  }

  /** Resolves once there is a worker, or the command has been interrupted. Rejects with a `Refusal`. */
  static async open(url: string, controls: Controls & { readonly timeoutSeconds?: number }): Promise<JobQueue> {
    const connection = await connect(url);
    const [seconds] = await connection.redis.time();
    const queue = new JobQueue(connection, `${seconds}000-0`, controls);
    try {
      await queue.awaitWorker(Math.min(PATIENCE_SECONDS.first, controls.timeoutSeconds ?? Infinity), controls.signal);
      return queue;
    } catch (error) {
      await queue.close();
      throw error;
    }
  }

  /** Resolves to what a worker answers. */
  submit(order: Unsigned, controls?: RunControls): Promise<unknown> {
    return new Promise((resolve, reject) =>
      this.add({ order: { ...order, command: this.command }, controls, resolve, reject }),
    );
  }

  /** Its jobs are then no longer wanted, and workers drop them. */
  async close(): Promise<void> {
    const { redis } = this.connection;
    clearInterval(this.heartbeat);
    this.pending.clear();
    const closing = Promise.allSettled([redis.del(wishesKey(this.command)), this.events.close(), this.queue.close()]);
    await Promise.race([closing, setTimeout(QUIET_MILLISECONDS, undefined, { ref: false })]);
    redis.disconnect();
  }

  private get isConnected(): boolean {
    return this.connection.redis.status === "ready";
  }

  private async awaitWorker(patience: number, signal: AbortSignal | undefined): Promise<void> {
    for (this.beat(); this.size === 0 && !signal?.aborted; this.beat()) {
      const refusal = this.attendance.unserved(this.isConnected, patience);
      if (refusal) throw refusal;
      await setTimeout(FIRST_WORKER_POLL_MILLISECONDS);
    }
  }

  private add(job: Pending): void {
    const id = `${this.command}-${this.submitted++}`;
    this.pending.set(id, job);
    this.heardAt = performance.now();
    const published = job.controls ? this.publishWishes() : Promise.resolve();
    published
      .then(() => this.queue.add(job.order.kind, job.order, { jobId: id }))
      .catch((error: Error) => this.fail(error));
  }

  private take(id: string): Pending | undefined {
    const job = this.pending.get(id);
    if (this.pending.delete(id)) this.heardAt = performance.now();
    return job;
  }

  private answer(id: string, answer: unknown): void {
    const job = this.take(id);
    if (answer !== GIVEN_BACK) job?.resolve(answer);
    else if (job && (!job.controls || job.controls.wish() !== undefined)) this.add(job);
  }

  private beat(): void {
    const isServed = this.isConnected && this.size > 0 && !this.isBeating;
    if (isServed || (this.pending.size === 0 && this.submitted > 0)) this.attendance.served();
    const isMissed = !isServed && this.pending.size > 0;
    const refusal = isMissed && this.attendance.unserved(this.isConnected && !this.isBeating, PATIENCE_SECONDS.later);
    if (refusal) this.rejectAll(refusal);
    if (this.isBeating) return;
    this.isBeating = true;
    void this.keepInTouch()
      .catch((error: Error) => this.fail(error))
      .finally(() => (this.isBeating = false));
  }

  private async keepInTouch(): Promise<void> {
    await this.publishWishes();
    // The server lists the clients of all its databases.
    const ownDatabase = this.connection.redis.options.db;
    this.size = (await this.queue.getWorkers()).filter(({ db = ownDatabase }) => Number(db) === ownDatabase).length;
    if (performance.now() - this.heardAt < QUIET_MILLISECONDS) return;
    this.heardAt = performance.now();
    const ids = [...this.pending.keys()];
    const states = await Promise.all(ids.map((id) => this.queue.getJobState(id)));
    for (const [at, id] of ids.entries()) if (states[at] === "unknown") this.answer(id, GIVEN_BACK);
  }

  private async publishWishes(): Promise<void> {
    const wishes: Wishes = {};
    for (const [id, { controls }] of this.pending) {
      const wish = controls?.wish();
      if (wish !== undefined) wishes[id] = wish === Infinity ? null : wish;
    }
    await this.connection.redis.set(wishesKey(this.command), JSON.stringify(wishes), "PX", WISHES_LAST_MILLISECONDS);
  }

  /** What a server refuses while it starts, or is lost with a connection, is made up for later. */
  private fail({ name, message }: Error): void {
    if (name !== "ReplyError" || message.startsWith("LOADING")) return;
    this.rejectAll(new Refusal(`The queue's server at ${this.connection.address} refused a command: ${message}`));
  }

  private rejectAll(refusal: Refusal): void {
    for (const id of this.pending.keys()) this.take(id)?.reject(refusal);
  }
}
