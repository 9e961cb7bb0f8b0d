/** The thread that runs a spec's live nodes. A step is synchronous, so it waits here while their promises run there. */
import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { heartbeat } from "../../model/execute.js";
import { SpecError } from "../../model/spec-error.js";
import type { SpecFile } from "../discover.js";
import {
  ANSWERED,
  ASKED,
  type LiveAnswer,
  type LiveQuestion,
  type LiveThreadSetUp,
  type ReplayOrder,
} from "./protocol.js";

const TICK_MILLISECONDS = 50;
const LOAD_SECONDS = 90;
const HEAP_MIB = 1024;

export class LiveThread {
  private readonly signals = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  private readonly port;
  private readonly worker: Worker;
  private isLoaded = false;
  isStopped = false;

  constructor(from: SpecFile, name: string) {
    const { port1, port2 } = new MessageChannel();
    const workerData: LiveThreadSetUp = { from, name, port: port2, signals: this.signals };
    this.port = port1;
    this.worker = new Worker(createRequire(import.meta.url).resolve("#live-worker"), {
      workerData,
      transferList: [port2],
      // It loads node:sqlite, only to guard it.
      execArgv: ["--disable-warning=ExperimentalWarning"],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB },
    });
    // One that runs out of memory says so only once nobody waits for it any more.
    this.worker.on("error", () => this.stop()).unref();
  }

  /** Undefined if no answer came in time. The thread has then been ended. */
  ask(order: ReplayOrder, seconds: number): LiveAnswer | undefined {
    if (!this.isLoaded) {
      const loading = this.exchange(undefined, LOAD_SECONDS);
      if (!loading)
        throw new SpecError(`the thread for its live roles did not load the spec within ${LOAD_SECONDS} s.`);
      if (loading.refusal) return loading;
      this.isLoaded = true;
    }
    return this.exchange(order, seconds);
  }

  stop(): void {
    this.isStopped = true;
    this.port.close();
    void this.worker.terminate();
  }

  /** The watchdog may end this anywhere, so answers are numbered. */
  private exchange(order: ReplayOrder | undefined, seconds: number): LiveAnswer | undefined {
    const { signals, port } = this;
    const question: LiveQuestion = { number: signals[ASKED] + 1, order };
    port.postMessage(question);
    Atomics.store(signals, ASKED, question.number);
    Atomics.notify(signals, ASKED);
    // The watchdog must see a new beat in each wait, but turns go by the count of beats, so that is put back.
    const beat = heartbeat[0];
    let answer: LiveAnswer | undefined;
    // Time is counted in ticks, of which a process that was stopped misses all but one.
    for (let ticks = 0; !answer && ticks * TICK_MILLISECONDS < seconds * 1000;) {
      heartbeat[0] = beat + 2 * (question.number + ticks);
      const answered = Atomics.load(signals, ANSWERED);
      const received: LiveAnswer | undefined = receiveMessageOnPort(port)?.message;
      if (received?.number === question.number || received?.refusal?.isFatal) answer = received;
      else if (!received && Atomics.wait(signals, ANSWERED, answered, TICK_MILLISECONDS) === "timed-out") ticks++;
    }
    heartbeat[0] = beat;
    if (!answer || answer.refusal?.isFatal) this.stop();
    return answer;
  }
}
