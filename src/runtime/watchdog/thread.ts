import { once } from "node:events";
import { createRequire } from "node:module";
import { MessageChannel, threadId, Worker } from "node:worker_threads";
import { heartbeat } from "../../model/execute.js";
import { startGuarding, withoutChance } from "../../model/purity.js";
import { memoryForOneCall, MIB, ownMemory } from "../heap.js";
import { withCoolDown } from "./cool-down.js";
import { BETWEEN_SLICES, IN_SLICE, OUT_OF_MEMORY, type WatchdogSetUp } from "./protocol.js";
import { SliceLost, takeBlame, takeOverrun } from "./timed.js";

/**
 * Runs slices while another thread watches the heartbeat. To end a slice is to unwind all the way to the event loop, so
 * a slice has an event to itself, and the event after it, on a port made right after, clears up and takes the result.
 */
export class WatchdogThread {
  private readonly phase = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly bytes = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT));
  private readonly sliceChannel = new MessageChannel();
  private readonly afterChannel = new MessageChannel();
  private readonly worker: Worker;
  private readonly started: Promise<unknown>;
  private failure: Error | undefined;
  private hadMemoryAlarm = false;

  constructor(private readonly seconds: number) {
    const workerData: WatchdogSetUp = { watched: threadId, heartbeat, phase: this.phase, seconds, bytes: this.bytes };
    this.worker = new Worker(createRequire(import.meta.url).resolve("#watchdog-worker"), { workerData, execArgv: [] });
    this.worker.on("error", (error) => (this.failure = new Error(`The watchdog thread failed: ${error.message}`)));
    this.started = once(this.worker, "message").catch(() => undefined);
  }

  async run(slice: () => void): Promise<void> {
    await this.started;
    const memoryBefore = ownMemory();
    this.bytes[0] = memoryForOneCall();
    const { phase, sliceChannel, afterChannel } = this;
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      let stopGuarding: () => void;
      const blame = (): Error =>
        phase[0] === OUT_OF_MEMORY ? this.blameForMemory(memoryBefore) : takeOverrun(this.seconds);
      let settle = (): void => reject(withCoolDown(blame));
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
        while (Atomics.compareExchange(phase, 0, IN_SLICE, BETWEEN_SLICES) !== IN_SLICE);
        settle = ending;
      });
      afterChannel.port1.once("message", () => {
        settle();
        Atomics.store(phase, 0, BETWEEN_SLICES);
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

  /** The watchdog sees only the whole process, which another thread may have made grow. That is believed once. */
  private blameForMemory(memoryBefore: number): Error {
    const error = takeBlame(`took over ${Math.round(this.bytes[0] / MIB)} MiB of memory in one call`);
    const isOwn = this.hadMemoryAlarm || ownMemory() - memoryBefore > this.bytes[0] / 4;
    this.hadMemoryAlarm = true;
    return isOwn ? error : new SliceLost();
  }
}
