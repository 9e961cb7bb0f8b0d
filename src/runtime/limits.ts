import { getHeapStatistics } from "node:v8";
import { availableMemory, collectGarbage, MIB, oldGenerationLimit } from "./heap.js";

const PROGRESS_SECONDS = 0.2;
/** After an interrupt, how long a violation that is already known may take to get its trace. */
const GRACE_SECONDS = 0.5;
/** The share of the machine, or of its container, that a search may take by default. */
const DEFAULT_MEMORY_SHARE = 0.8;
/** A `Map` that doubles takes a lot at once, so the heap counts this much extra toward the limit. */
const HEAP_HEADROOM = 0.5;

/** From this share of the limit, a search that can do with less memory is told to. */
const SHORT_OF_MEMORY = 0.7;

export interface Allowance {
  readonly timeoutSeconds?: number;
  /** For the whole process. By default it follows the machine and its container. */
  readonly maxMemoryMiB?: number;
  readonly signal?: AbortSignal;
}

export type LimitReason = "timeout" | "max-memory" | "interrupt";

/** Ends work that could not be paused. */
export class LimitReached extends Error {
  constructor(readonly reason: LimitReason) {
    super(reason);
  }
}

export function memoryLimitOf({ maxMemoryMiB }: Allowance): number {
  return maxMemoryMiB === undefined ? availableMemory() * DEFAULT_MEMORY_SHARE : maxMemoryMiB * MIB;
}

/** For the whole process, whatever its threads' heaps hold. */
export function isShortOfMemory(allowance: Allowance): boolean {
  return process.memoryUsage.rss() > SHORT_OF_MEMORY * memoryLimitOf(allowance);
}

/** Says whether time, memory or the user has ended a run. */
export class Watch {
  memoryBytes = process.memoryUsage.rss();
  private readonly startedAt = performance.now();
  private readonly memoryLimit: number;
  private readonly heapLimit = oldGenerationLimit();
  /** How much of the tighter limit is in use. */
  private memoryShare = 0;
  private hasCollected = false;
  private reportedAt = 0;
  private graceEnds = Infinity;

  constructor(private readonly options: Allowance) {
    this.memoryLimit = memoryLimitOf(options);
  }

  get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  /** As of the last `reasonToStop`. */
  get isMemoryShort(): boolean {
    return this.memoryShare > SHORT_OF_MEMORY;
  }

  isTimeToReport(): boolean {
    const isTime = this.seconds >= this.reportedAt + PROGRESS_SECONDS;
    if (isTime) this.reportedAt = this.seconds;
    return isTime;
  }

  isOutOfGrace(): boolean {
    if (this.options.signal?.aborted) this.graceEnds = Math.min(this.graceEnds, this.seconds + GRACE_SECONDS);
    return this.seconds >= this.graceEnds;
  }

  reasonToStop(): LimitReason | undefined {
    const { signal, timeoutSeconds = Infinity } = this.options;
    if (signal?.aborted) return "interrupt";
    if (this.seconds >= timeoutSeconds) return "timeout";
    this.memoryBytes = process.memoryUsage.rss();
    const { used_heap_size: heap } = getHeapStatistics();
    const headroom = heap * HEAP_HEADROOM;
    if (heap + headroom > this.heapLimit && !this.hasCollected) {
      // It may be garbage, such as all that a runaway handler of an earlier run has left.
      this.hasCollected = true;
      collectGarbage();
      return this.reasonToStop();
    }
    this.memoryShare = Math.max((this.memoryBytes + headroom) / this.memoryLimit, (heap + headroom) / this.heapLimit);
    return this.memoryShare > 1 ? "max-memory" : undefined;
  }
}
