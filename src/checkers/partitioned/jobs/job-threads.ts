import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import type { JobOrder, JobReply } from "./order.js";

/** Threads that take jobs in turn. Each starts when it is first needed. */
export class JobThreads {
  private readonly limit: LimitFunction;
  private readonly idle: Worker[] = [];
  private readonly started: Worker[] = [];

  constructor(readonly size: number) {
    this.limit = pLimit(size);
  }

  perform(order: JobOrder): Promise<JobReply> {
    return this.limit(async () => {
      const thread = this.idle.pop() ?? this.start();
      thread.postMessage(order);
      const [reply] = await once(thread, "message");
      this.idle.push(thread);
      return reply as JobReply;
    });
  }

  /** The jobs that are under way never settle. */
  async close(): Promise<void> {
    this.limit.clearQueue();
    await Promise.all(this.started.map((thread) => thread.terminate()));
  }

  private start(): Worker {
    const thread = new Worker(createRequire(import.meta.url).resolve("#job-worker"), { execArgv: [] });
    this.started.push(thread);
    return thread;
  }
}
