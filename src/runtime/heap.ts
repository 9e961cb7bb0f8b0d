import { totalmem } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { resourceLimits } from "node:worker_threads";

export const MIB = 2 ** 20;

/** Where V8 sizes the heap by itself, the young generation gets less than this share. */
const MOST_YOUNG_SHARE = 1 / 8;

/** An array that grows to twice this ends the process, however large the heap. */
const MOST_FOR_ONE_CALL = 512 * MIB;
const LEAST_FOR_ONE_CALL = 16 * MIB;

let available: number | undefined;

/** What the machine has, or its container. Asking reads files, so it is done once. */
export function availableMemory(): number {
  return (available ??= Math.min(totalmem(), process.constrainedMemory() || Infinity));
}

/**
 * The bytes of lasting objects at which V8 aborts. The limit that V8 reports also counts the young generation, whose
 * size differs between versions of Node and which only a worker thread is told.
 */
export function oldGenerationLimit(): number {
  const { heap_size_limit: whole } = getHeapStatistics();
  const [percent, mebibytes] = [flag("max-old-space-size-percentage"), flag("max-old-space-size")];
  if (percent) return Math.min(whole, (availableMemory() * percent) / 100);
  if (mebibytes) return Math.min(whole, mebibytes * MIB);
  const young = resourceLimits.maxYoungGenerationSizeMb;
  return whole - (young === undefined ? whole * MOST_YOUNG_SHARE : young * MIB);
}

/** This thread's heap, and the buffers that it holds. */
export function ownMemory(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

/** Memory that has been let go of counts toward the limit until V8 comes round to freeing it. */
export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}

/** The bytes that one call of user code may take. Enough is left to end it, and to go on with other runs. */
export function memoryForOneCall(): number {
  const free = oldGenerationLimit() - getHeapStatistics().used_heap_size;
  return Math.max(LEAST_FOR_ONE_CALL, Math.min(MOST_FOR_ONE_CALL, free / 4, availableMemory() / 8));
}

/** The last value given to one of Node's numeric flags; 0 for none. */
function flag(name: string): number {
  const given = `${process.env.NODE_OPTIONS} ${process.execArgv.join(" ")}`.replaceAll("_", "-");
  return Number([...given.matchAll(new RegExp(`-${name}[= ]"?([\\d.]+)`, "g"))].at(-1)?.[1] ?? 0);
}
