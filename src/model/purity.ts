import { running } from "./execute.js";
import { SpecError } from "./spec-error.js";

const USE_CHOOSE = "Use choose([...]), so that every outcome is explored.";
const USE_ACTION = "Model a timer as an action that may fire at any moment.";

let isForbiddenThroughout = false;

/** Runs `body` with the clock and random numbers off limits to any handler or property that it calls, or to all of it. */
export function withoutChance(body: () => void, { throughout = false } = {}): void {
  isForbiddenThroughout = throughout;
  const restores = [
    forbid(Math, "random", `Math.random() was called. ${USE_CHOOSE}`),
    forbid(Date, "now", `Date.now() was called. ${USE_ACTION}`),
    forbid(performance, "now", `performance.now() was called. ${USE_ACTION}`),
    forbid(process, "hrtime", `process.hrtime() was called. ${USE_ACTION}`),
    forbid(process.hrtime, "bigint", `process.hrtime.bigint() was called. ${USE_ACTION}`),
    forbid(globalThis, "Date", `the clock was read through Date. ${USE_ACTION}`, (values) => values.length === 0),
  ];
  try {
    body();
  } finally {
    for (const restore of restores.reverse()) restore();
  }
}

function forbid<Owner>(
  owner: Owner,
  name: keyof Owner,
  message: string,
  isChance: (values: unknown[]) => boolean = () => true,
): () => void {
  const original = owner[name] as Owner[keyof Owner] & ((...values: unknown[]) => unknown);
  const check = (values: unknown[]): void => {
    if ((running.transaction || isForbiddenThroughout) && isChance(values)) throw new SpecError(message);
  };
  owner[name] = new Proxy(original, {
    apply: (target, self, values) => (check(values), Reflect.apply(target, self, values)),
    construct: (target, values, newTarget) => (check(values), Reflect.construct(target, values, newTarget)),
  });
  return () => void (owner[name] = original);
}
