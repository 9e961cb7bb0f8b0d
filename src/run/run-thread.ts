import assert from "node:assert";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { SpareThreads } from "./budget.js";
import { judge } from "./judge.js";
import { untried } from "./perform.js";
import type { Hooks, RunRequest } from "./request.js";
import type { PlannedRun } from "./plan.js";
import type { RunResult } from "./result.js";
import type { FromRunWorker, RunOrder, ToRunWorker } from "./run-worker.js";

/** Carries out runs on another thread. The thread starts with the first run, and again after it has died. */
export class RunThread {
  private worker: Worker | undefined;

  constructor(private readonly spare: SpareThreads) {}

  async perform(run: PlannedRun, request: RunRequest, hooks: Hooks): Promise<RunResult> {
    const { spec, from, ...portable } = run;
    assert(from, "Only a spec from a file goes to another thread");
    try {
      return await this.carryOut({ run: { ...portable, from }, request }, hooks);
    } catch (cause) {
      const message = `The thread that ran ${spec.name} died: ${String(cause)}. With --workers 1 no thread is started.`;
      const error = { message, place: { file: from.file } };
      return judge(request.command, { ...untried(run, request.properties), stoppedBy: "error", error });
    }
  }

  /** Rejects if the thread dies. */
  async carryOut(order: RunOrder, { signal, onProgress }: Hooks): Promise<RunResult> {
    const worker = (this.worker ??= this.start());
    const send = (message: ToRunWorker): void => worker.postMessage(message);
    const interrupt = (): void => send("interrupt");
    const listeners = new AbortController();
    signal?.addEventListener("abort", interrupt, { signal: listeners.signal });
    const listen = <Payload>(event: string, listener: (payload: Payload) => void): void => {
      worker.on(event, listener);
      listeners.signal.addEventListener("abort", () => worker.off(event, listener));
    };
    try {
      return await new Promise<RunResult>((resolve, reject) => {
        listen("message", (reply: FromRunWorker) =>
          "result" in reply ? resolve(reply.result) : onProgress?.(reply.progress),
        );
        listen("error", reject);
        listen("exit", (code: number) => reject(`it exited with code ${code}`));
        if (signal?.aborted) interrupt();
        send(order);
      });
    } catch (cause) {
      this.stop();
      throw cause;
    } finally {
      listeners.abort();
    }
  }

  stop(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private start(): Worker {
    const worker = new Worker(createRequire(import.meta.url).resolve("#run-worker"), {
      workerData: this.spare.buffer,
      // Options such as --eval and --input-type are about the main program, and a thread refuses them.
      execArgv: [],
    });
    // One that dies between two runs has lost nothing.
    const forget = (): void => void (this.worker === worker && (this.worker = undefined));
    return worker.on("error", forget).on("exit", forget);
  }
}
