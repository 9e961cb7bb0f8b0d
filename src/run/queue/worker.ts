/** `everyrun worker`: takes the jobs of any number of commands from a queue, until it is told to leave. */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Job } from "bullmq";
import * as v from "valibot";
import { JobThreads } from "../../checkers/partitioned/jobs/job-threads.js";
import type { JobOrder, JobReply } from "../../checkers/partitioned/jobs/order.js";
import { connect, type Connection, QUEUE_NAME } from "./connection.js";
import { GIVEN_BACK, ORDER, WISHES, type Wishes, wishesKey } from "./protocol.js";
import { RunTaker } from "./run-taker.js";

/** Jobs run on other threads, so this one is free to renew its locks, and a dead worker's job soon goes to another. */
const STALLS = { lockDuration: 4000, stalledInterval: 1000, maxStalledCount: 10 };
const LEAVING_MILLISECONDS = 5000;

export interface WorkerOptions {
  readonly queue: string;
  /** How many jobs to do at once. */
  readonly workers: number;
  /** For whole runs, in place of their commands' limit. */
  readonly maxMemoryMiB?: number;
  readonly signal: AbortSignal;
  readonly onNotice: (notice: string) => void;
}

/** Resolves to the number of jobs that it did. Rejects with a `Refusal` if it cannot reach the server at the start. */
export async function serveQueue(options: WorkerOptions): Promise<number> {
  const { workers, signal, onNotice } = options;
  const connection = await connect(options.queue);
  const { bullmq, redis, address } = connection;
  // One BullMQ worker for each thread, since commands count those to see how many jobs can be under way.
  const takers = Array.from({ length: workers }, () => new JobTaker(connection, options));
  const consumers = takers.map((taker) =>
    new bullmq.Worker(QUEUE_NAME, (job) => taker.take(job), { connection: redis, ...STALLS })
      .on("failed", (_, { message }) => onNotice(message))
      .on("error", () => undefined),
  );
  await Promise.all(consumers.map((consumer) => consumer.waitUntilReady()));
  onNotice(`Taking jobs from ${address}, ${workers} at a time.`);
  const noticeLoss = (): unknown =>
    redis.once("reconnecting", () => onNotice(`Lost the server at ${address}. Trying again.`));
  noticeLoss();
  redis.on("ready", () => {
    onNotice(`Taking jobs from ${address} again.`);
    noticeLoss();
  });
  if (!signal.aborted) await once(signal, "abort");
  const closing = Promise.allSettled(consumers.map((consumer) => consumer.close()));
  await Promise.race([closing, setTimeout(LEAVING_MILLISECONDS)]);
  await Promise.all(takers.map((taker) => taker.close()));
  redis.disconnect();
  return takers.reduce((sum, { done }) => sum + done, 0);
}

/** Does one job at a time. */
class JobTaker {
  done = 0;
  private readonly jobThread = new JobThreads(1);
  private readonly runTaker = new RunTaker();

  constructor(
    private readonly connection: Connection,
    private readonly options: WorkerOptions,
  ) {}

  async take(job: Job): Promise<unknown> {
    try {
      const answer = await this.answerTo(job);
      if (answer !== GIVEN_BACK) this.done++;
      return answer;
    } catch (error) {
      throw new Error(this.signed(error instanceof Error ? error.message : String(error)), { cause: error });
    }
  }

  async close(): Promise<void> {
    this.runTaker.stop();
    await this.jobThread.close();
  }

  private async answerTo(job: Job): Promise<unknown> {
    const { signal, maxMemoryMiB } = this.options;
    const order = v.parse(ORDER, job.data);
    const wishes = await this.wishesOf(order.command);
    if (!wishes) return GIVEN_BACK;
    if (order.kind === "partition") return this.performOnFiles(order.order);
    const id = String(job.id);
    if (!(id in wishes)) return GIVEN_BACK;
    let isGivenBack = false;
    const wish = async (): Promise<number | undefined> => {
      const now = signal.aborted ? undefined : await this.wishesOf(order.command);
      isGivenBack ||= !now;
      return now && id in now ? (now[id] ?? Infinity) : undefined;
    };
    const report = (progress: object): void => void job.updateProgress(progress).catch(() => undefined);
    const result = await this.runTaker.perform(order, { wish, report }, maxMemoryMiB);
    return isGivenBack ? GIVEN_BACK : result;
  }

  private async performOnFiles(order: JobOrder): Promise<JobReply> {
    if (!existsSync(order.folder))
      throw new Error(
        `there is no folder ${order.folder}. Mount the checkpoint's folder at that path on every machine.`,
      );
    const reply = await this.jobThread.perform(order);
    return "mishap" in reply ? { mishap: { ...reply.mishap, message: this.signed(reply.mishap.message) } } : reply;
  }

  private async wishesOf(command: string): Promise<Wishes | undefined> {
    const text = await this.connection.redis.get(wishesKey(command));
    return text === null ? undefined : v.parse(WISHES, JSON.parse(text));
  }

  private signed(message: string): string {
    return `The worker on ${hostname()} could not do a job: ${message}`;
  }
}
