/** Consistency by trying every order of the calls, with objects of its own and nothing taken from src/. */

export const WAIT = Symbol("wait");

/** Each step is `(state, call, client) => [state, result]`. `null` is no value. */
export const PLAIN_OBJECTS = {
  register: {
    init: 0,
    calls: [
      { call: "read" },
      { call: "write", value: 1 },
      { call: "write", value: 2 },
      { call: "compareAndSet", expected: 1, value: 0 },
    ],
    step: (held, { call, value, expected }) =>
      ({ read: [held, held], write: [value, null], compareAndSet: held === expected ? [value, true] : [held, false] })[
        call
      ],
  },
  keyValueStore: {
    init: {},
    calls: ["x", "y"].flatMap((key) => [
      { call: "get", key },
      { call: "put", key, value: 1 },
      key === "x" ? { call: "delete", key } : { call: "compareAndSet", key, expected: null, value: 2 },
    ]),
    step(held, { call, key, value = null }) {
      const [old, written] = [held[key] ?? null, { ...held, [key]: value }];
      if (call === "compareAndSet") return old === null ? [written, true] : [held, false];
      return call === "get" ? [held, old] : [written, null];
    },
  },
  queue: {
    init: [],
    calls: [{ call: "dequeue" }, { call: "enqueue", value: 1 }, { call: "enqueue", value: 2 }],
    step: (held, { call, value }) => (call === "enqueue" ? [[...held, value], null] : [held.slice(1), held[0] ?? null]),
  },
  lock: {
    init: null,
    calls: [{ call: "acquire" }, { call: "tryAcquire" }, { call: "release" }],
    step(holder, { call }, client) {
      if (call === "release") return [holder === client ? null : holder, null];
      if (call === "tryAcquire") return [holder ?? client, holder === null];
      return holder === null ? [client, null] : [holder, WAIT];
    },
  },
};

/** `history` is a list of events, each with its `client`. */
export function isConsistent(condition: string, { init, step }, history): boolean {
  const operations = history.flatMap((event, made) => {
    if (!("call" in event)) return [];
    const next = history.findIndex((other, at) => at > made && other.client === event.client);
    if (next >= 0 && "fails" in history[next]) return [];
    return next >= 0 && "returns" in history[next]
      ? { event, made, returned: next, result: history[next].returns }
      : { event, made, returned: Infinity };
  });
  const precedes = (one, other) =>
    one.returned < other.made && (condition === "linearizable" || one.event.client === other.event.client);
  const canFinish = (state, left): boolean =>
    left.every(({ returned }) => returned === Infinity) ||
    left.some((next) => {
      if (left.some((other) => precedes(other, next))) return false;
      const [after, result] = step(state, next.event, next.event.client);
      const fits = result !== WAIT && (next.returned === Infinity || result === next.result);
      return (
        fits &&
        canFinish(
          after,
          left.filter((other) => other !== next),
        )
      );
    });
  return canFinish(init, operations);
}
