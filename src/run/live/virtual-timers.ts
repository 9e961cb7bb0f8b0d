/**
 * Node's timers, on the running node's queue. The libraries of fake timers fire them in one order only, and reject an
 * aborted wait with other errors than Node does.
 */
import { AsyncResource } from "node:async_hooks";
import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { promisify } from "node:util";
import { callSites } from "../../model/call-sites.js";
import { siteAmong } from "./site.js";
import { type Performer, standIn } from "./stage.js";
import type { Timer, TimerQueue } from "./timer-queue.js";

type Callback = (...args: unknown[]) => void;
type Abortable = { readonly signal?: AbortSignal } | undefined;

const LONGEST_DELAY = 2 ** 31 - 1;

/** The handles that have been turned into numbers, by which they can be cleared too. */
const numbered = new WeakMap<TimerQueue, TimerHandle[]>();

/** A timer that is not referenced fires too, since a service has other reasons to stay alive. */
class TimerHandle {
  readonly #queue: TimerQueue;
  readonly #timer: Timer;
  #hasRef = true;

  constructor({ timers }: Performer, kind: Timer["kind"], given: unknown, callback: Callback, args: unknown[] = []) {
    if (typeof callback !== "function") throw new TypeError('The "callback" argument must be of type function.');
    const delay =
      kind === "immediate" ? 0 : Number(given) >= 1 && Number(given) <= LONGEST_DELAY ? Math.trunc(Number(given)) : 1;
    const site = siteAmong(callSites().map((frame) => ({ file: frame.getFileName(), line: frame.getLineNumber() })));
    const context = new AsyncResource("VirtualTimer");
    this.#queue = timers;
    this.#timer = { kind, delay, site, callback: () => context.runInAsyncScope(callback, this, ...args) };
    timers.set(this.#timer);
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  refresh(): this {
    if (!this.#timer.isCleared) this.#queue.set(this.#timer);
    return this;
  }

  close(): this {
    this.#queue.clear(this.#timer);
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    const handles = numbered.get(this.#queue) ?? [];
    numbered.set(this.#queue, handles);
    return handles.indexOf(this) + 1 || handles.push(this);
  }
}

function clear({ timers }: Performer, [given]: unknown[]): void {
  const handle =
    typeof given === "number" || typeof given === "string" ? numbered.get(timers)?.[Number(given) - 1] : given;
  if (handle instanceof TimerHandle) handle.close();
}

function abortError(signal: AbortSignal): Error {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

function wait(
  node: Performer,
  kind: Timer["kind"],
  delay: unknown,
  value: unknown,
  options: Abortable,
): Promise<unknown> {
  const signal = options?.signal;
  if (signal?.aborted) return Promise.reject(abortError(signal));
  let onAbort = (): void => undefined;
  const waiting = new Promise((resolve, reject) => {
    const handle = new TimerHandle(node, kind, delay, resolve, [value]);
    if (signal) signal.addEventListener("abort", (onAbort = () => (handle.close(), reject(abortError(signal)))));
  });
  return signal ? waiting.finally(() => signal.removeEventListener("abort", onAbort)) : waiting;
}

async function* ticks(
  node: Performer,
  [delay, value, options]: [unknown, unknown, Abortable],
): AsyncGenerator<unknown> {
  const signal = options?.signal;
  let unseen = 0;
  let wake = (): void => undefined;
  const handle = new TimerHandle(node, "interval", delay, () => (unseen++, wake()));
  const onAbort = (): void => (handle.close(), wake());
  signal?.addEventListener("abort", onAbort);
  try {
    while (!signal?.aborted) {
      if (unseen === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (; unseen > 0; unseen--) yield value;
    }
    throw abortError(signal);
  } finally {
    handle.close();
    signal?.removeEventListener("abort", onAbort);
  }
}

function timeoutSignal(node: Performer, [delay]: unknown[]): AbortSignal {
  const controller = new AbortController();
  const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
  new TimerHandle(node, "timeout", delay, () => controller.abort(reason));
  return controller.signal;
}

/** Returns a function that clears the real timers which modules have set as they loaded. */
export function installVirtualTimers(): () => void {
  const everywhere = [timers, globalThis];
  const realOnes = new Set<NodeJS.Timeout>();
  const { clearTimeout } = timers;
  for (const [key, kind] of [
    ["setTimeout", "timeout"],
    ["setInterval", "interval"],
  ] as const) {
    const real = timers[key] as (...args: unknown[]) => NodeJS.Timeout;
    const noted = (...args: unknown[]): NodeJS.Timeout => {
      const timer = real(...args);
      realOnes.add(timer);
      return timer;
    };
    Object.assign(timers, { [key]: noted });
    standIn(
      everywhere,
      key,
      (node, [callback, delay, ...args]: [Callback, ...unknown[]]) =>
        new TimerHandle(node, kind, delay, callback, args),
    );
  }
  standIn(
    everywhere,
    "setImmediate",
    (node, [callback, ...args]: [Callback, ...unknown[]]) => new TimerHandle(node, "immediate", 0, callback, args),
  );
  for (const key of ["clearTimeout", "clearInterval", "clearImmediate"]) standIn(everywhere, key, clear);

  standIn(timerPromises, "setTimeout", (node, [delay, value, options]: [unknown, unknown, Abortable]) =>
    wait(node, "timeout", delay, value, options),
  );
  standIn(timerPromises, "setImmediate", (node, [value, options]: [unknown, Abortable]) =>
    wait(node, "immediate", 0, value, options),
  );
  standIn(timerPromises, "setInterval", ticks);
  standIn(timerPromises.scheduler, "wait", (node, [delay, options]: [unknown, Abortable]) =>
    wait(node, "timeout", delay, undefined, options),
  );
  standIn(timerPromises.scheduler, "yield", (node) => wait(node, "immediate", 0, undefined, undefined));
  standIn(AbortSignal, "timeout", timeoutSignal);
  Object.defineProperty(timers.setTimeout, promisify.custom, { value: timerPromises.setTimeout });
  return () => realOnes.forEach((timer) => clearTimeout(timer));
}
