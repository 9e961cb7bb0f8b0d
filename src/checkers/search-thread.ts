import { createRequire } from "node:module";
import { MessageChannel, Worker } from "node:worker_threads";
import type { Task } from "../runtime/task.js";
import type { SharedTables } from "../tables/index.js";
import type { ExploreOptions } from "./exploration.js";
import { Wire, type WireEnd } from "./wire.js";

/** Past this the barriers cost more than the threads bring. */
const MAX_THREADS = 32;
const WAIT_MILLISECONDS = 20;

/** How many threads a search may use, its own included. Asking may claim them. */
export function claimThreads(workers: ExploreOptions["workers"] = 1): number {
  return Math.min(typeof workers === "function" ? workers() : workers, MAX_THREADS);
}

/** A thread that reads the tables and never loads the spec. Its first message says that it is ready. */
export class SearchThread<Request, Reply> {
  private readonly worker: Worker;
  private readonly wire: Wire<Request, Reply>;
  private hasStarted = false;
  /** Requests not answered yet; more than one only if a task was abandoned while it waited. */
  private owed = 1;
  private shared: SharedTables | undefined;
  private failure: Error | undefined;

  /** `entry` is one of the package's imports. The thread's `workerData` is `setUp`, with its `wireEnd`. */
  constructor(entry: string, setUp: object) {
    const { port1, port2 } = new MessageChannel();
    const posted = new Int32Array(new SharedArrayBuffer(8));
    const wireEnd: WireEnd = { port: port2, posted, side: 1 };
    const file = createRequire(import.meta.url).resolve(entry);
    this.worker = new Worker(file, { workerData: { ...setUp, wireEnd }, transferList: [port2], execArgv: [] });
    this.worker.on("error", (error) => (this.failure ??= new Error(`A search thread failed: ${error.message}`)));
    this.worker.on("exit", () => (this.failure ??= new Error("A search thread ended before the search did.")));
    this.wire = new Wire({ port: port1, posted, side: 0 });
  }

  *isReady(waits: boolean): Task<boolean> {
    return (this.hasStarted ||= Boolean(waits ? yield* this.reply() : this.receive(0)));
  }

  /** The tables, unless it has been given these already. */
  newsOf(shared: SharedTables): SharedTables | undefined {
    return this.shared === shared ? undefined : (this.shared = shared);
  }

  post(request: Request): void {
    this.owed++;
    this.wire.post(request);
  }

  /** Yields while it waits, because a thread's death is announced only through the event loop. */
  *reply(): Task<Reply> {
    for (;;) {
      const reply = this.receive(WAIT_MILLISECONDS);
      if (reply) return reply;
      yield;
    }
  }

  dismiss(): void {
    void this.worker.terminate();
  }

  private receive(milliseconds: number): Reply | undefined {
    if (this.failure) throw this.failure;
    const reply = this.wire.receive(milliseconds);
    return reply && --this.owed === 0 ? reply : undefined;
  }
}
