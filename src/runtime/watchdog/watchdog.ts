import { holdGuards, withoutChance } from "../../model/purity.js";
import { loadParser } from "../../model/source/syntax.js";
import { memoryForOneCall, MIB } from "../heap.js";
import { withCoolDown } from "./cool-down.js";
import { WatchdogThread } from "./thread.js";
import { endsWithin, SliceLost, takeOverrun } from "./timed.js";

/** A thread costs as much as a small check does, so none is started for this long. */
const YOUNG_MILLISECONDS = 1000;
/** Until then nothing sees memory within a slice, which is ended before it could have taken too much at this rate. */
const BYTES_PER_SECOND = 1500 * MIB;

/** Catches user code that never returns, or allocates without end. Neither a stopped process nor the checker's own work counts against a call. */
export class Watchdog {
  private needsThread = false;
  private readonly startedAt = performance.now();
  private readonly releaseGuards = holdGuards();
  private thread: WatchdogThread | undefined;

  /** `seconds` is how long one call of user code may take. */
  constructor(private readonly seconds: number) {
    // A module whose loading is ended halfway stays broken, and an early slice may be ended anywhere.
    loadParser();
  }

  /** Rejects with a `SpecError` that names the call that took too much, with `SliceLost`, or as the slice does. */
  async run(slice: () => void): Promise<void> {
    if (this.seconds === Infinity) return withoutChance(slice);
    // Under Node's permission model a thread cannot reach this one through the inspector: trying aborts the process.
    if (process.permission) return this.runByTheClock(slice, this.seconds, (overrun) => overrun);
    if (this.needsThread || performance.now() - this.startedAt > YOUNG_MILLISECONDS)
      this.thread ??= new WatchdogThread(this.seconds);
    if (this.thread) return this.thread.run(slice);
    this.runByTheClock(slice, Math.min(memoryForOneCall() / BYTES_PER_SECOND, this.seconds), () => {
      this.needsThread = true;
      return new SliceLost();
    });
  }

  /** From now on no slice is ended merely for being slow. */
  bePatient(): void {
    this.needsThread = true;
  }

  dispose(): void {
    this.thread?.dispose();
    this.releaseGuards();
  }

  private runByTheClock(slice: () => void, seconds: number, errorFor: (overrun: Error) => Error): void {
    let overrun: Error | undefined;
    withoutChance(() => {
      if (!endsWithin(seconds, slice)) overrun = withCoolDown(() => takeOverrun(this.seconds));
    });
    if (overrun) throw errorFor(overrun);
  }
}
