/** The node whose code is running in this thread, as the platform's functions see it. */
import type { SpecError } from "../../model/spec-error.js";
import type { Printed } from "./protocol.js";
import type { TimerQueue } from "./timer-queue.js";

export interface Performer {
  readonly timers: TimerQueue;
  readonly printed: Printed[];
  /** In milliseconds since the first start. */
  readClock(): number;
  random(): number;
  /** Notes that its code cannot be checked, which the code cannot then hide by catching the error. */
  refusal(complaint: string): SpecError;
  dieOf(thrown: unknown): void;
}

/** A thread is spoiled by real work that is under way in it. */
export const stage: { node?: Performer; isSpoiled?: boolean; hasDrawnRealChance?: boolean } = {};

/** Puts a function in the place of one of the platform's, for as long as a node runs. Modules that load get the real one. */
export function standIn<Args extends unknown[]>(
  owners: object | readonly object[],
  key: string,
  virtual: (node: Performer, args: Args, real: (...args: unknown[]) => unknown) => unknown,
  onRealCall?: () => void,
): void {
  const [owner, ...others] = [owners].flat();
  const real: unknown = Reflect.get(owner, key);
  if (typeof real !== "function") return;
  function replacement(this: unknown, ...args: unknown[]): unknown {
    const callReal = (...given: unknown[]): unknown => Reflect.apply(real as () => unknown, this, given);
    if (stage.node) return virtual(stage.node, args as Args, callReal);
    onRealCall?.();
    return callReal(...args);
  }
  Object.defineProperties(replacement, {
    ...Object.getOwnPropertyDescriptors(real),
    prototype: { value: real.prototype },
  });
  for (const one of [owner, ...others])
    Object.defineProperty(one, key, { value: replacement, writable: true, configurable: true });
}
