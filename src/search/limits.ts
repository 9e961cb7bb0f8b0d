import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { MAX_VALUES } from "../tables/domains.js";
import type { Tables } from "../tables/tables.js";
import type { ExploreOptions, StopReason, Tuning } from "./exploration.js";

const MIB = 2 ** 20;
/** The share of the machine, or of its container, that a search may take by default. */
const DEFAULT_MEMORY_SHARE = 0.8;
/** A `Map` that doubles takes a lot at once, so the heap counts this much extra toward the limit. */
const HEAP_HEADROOM = 0.5;

export const DEFAULT_TUNING: Tuning = {
  compileAfter: 20_000,
  threadsFrom: 20_000,
  skipCommuting: true,
  freeLeaves: 20_000,
  handlerSeconds: 10,
};

/** Says whether time, memory or the user has ended a run. */
export class Watch {
  memoryBytes = process.memoryUsage.rss();
  private readonly startedAt = performance.now();
  private readonly memoryLimit: number;

  constructor(private readonly options: Pick<ExploreOptions, "signal" | "timeoutSeconds" | "maxMemoryMiB">) {
    const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    this.memoryLimit =
      options.maxMemoryMiB === undefined ? available * DEFAULT_MEMORY_SHARE : options.maxMemoryMiB * MIB;
  }

  get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  reasonToStop(tables: Tables): StopReason | undefined {
    const { signal, timeoutSeconds = Infinity } = this.options;
    if (signal?.aborted) return "interrupt";
    if (this.seconds >= timeoutSeconds) return "timeout";
    this.memoryBytes = process.memoryUsage.rss();
    const { used_heap_size: heap, heap_size_limit: heapLimit } = getHeapStatistics();
    const headroom = heap * HEAP_HEADROOM;
    const isFull = this.memoryBytes + headroom > this.memoryLimit || heap + headroom > heapLimit;
    return isFull || tables.domains.mostValues >= MAX_VALUES ? "max-memory" : undefined;
  }
}
