import { createRequire } from "node:module";
import { MessageChannel, threadId, Worker } from "node:worker_threads";
import { heartbeat } from "../../model/execute.js";
import { startGuarding, withoutChance } from "../../model/purity.js";
import { BETWEEN_SLICES, DOOMED, IN_SLICE, type WatchdogSetUp } from "./protocol.js";
import { takeOverrun } from "./timed.js";

/**
 * Runs slices while another thread watches the heartbeat. To end a slice is to unwind all the way to the event loop, so
 * a slice has an event to itself, and the event after it, on a port made right after, clears up and takes the result.
 */
export class WatchdogThread {
  private readonly phase = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly sliceChannel = new MessageChannel();
  private readonly afterChannel = new MessageChannel();
  private readonly worker: Worker;
  private failure: Error | undefined;

  constructor(private readonly seconds: number) {
    const workerData: WatchdogSetUp = { watched: threadId, heartbeat, phase: this.phase, seconds };
    this.worker = new Worker(createRequire(import.meta.url).resolve("#watchdog-worker"), { workerData, execArgv: [] });
    this.worker.on("error", (error) => (this.failure = new Error(`The watchdog thread failed: ${error.message}`)));
  }

  run(slice: () => void): Promise<void> {
    const { phase, sliceChannel, afterChannel } = this;
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      let stopGuarding: () => void;
      let settle = (): void => reject(takeOverrun(this.seconds));
      sliceChannel.port1.once("message", () => {
        afterChannel.port2.postMessage(undefined);
        stopGuarding = startGuarding();
        Atomics.store(phase, 0, IN_SLICE);
        let ending: () => void = resolve;
        try {
          withoutChance(slice);
        } catch (error) {
          ending = () => reject(error);
        }
        // If the end is already on its way, it must not fall on other code.
        while (Atomics.compareExchange(phase, 0, IN_SLICE, BETWEEN_SLICES) === DOOMED);
        settle = ending;
      });
      afterChannel.port1.once("message", () => {
        Atomics.store(phase, 0, BETWEEN_SLICES);
        settle();
        stopGuarding();
      });
      sliceChannel.port2.postMessage(undefined);
    });
  }

  dispose(): void {
    this.sliceChannel.port1.close();
    this.afterChannel.port1.close();
    void this.worker.terminate();
  }
}
