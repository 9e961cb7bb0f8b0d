import { always, cluster, everyStep, linearizable, machine, protocol, refines, register, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { itfJson } from "../../src/report/itf.js";
import { traceMarkdown } from "../../src/report/markdown/trace.js";
import { replayTrace } from "../../src/trace/replay.js";
import { found } from "../trace/found.js";

const { role } = protocol();
const idle = role({ init: () => ({}), on: { PING: () => undefined } });

/** A node that logs its timers as they fire. */
const logger = (start) => {
  const note =
    (name) =>
    (me, { key }) =>
      void me.log.push(key ?? name);
  return role({ init: () => ({ log: [] }), start, timers: { a: note("a"), b: note("b") } });
};

/** Two nodes with a timer each, and the claim that the first fires first. */
const race = (first, second, config = {}) =>
  cluster({
    roles: {
      one: logger((_, { setTimer }) => setTimer("a", first)),
      two: logger((_, { setTimer }) => setTimer("b", second)),
    },
    ...config,
  }).properties({ ordered: always(({ nodes }) => nodes.one[0].state.log.length >= nodes.two[0].state.log.length) });

async function verdictOf(model) {
  const { findings, failure } = await explore(model, { workers: 1 });
  if (failure) throw failure.error;
  return findings[0].verdict;
}

test.each([
  [9, 10, 0, "holds"],
  [10, 10, 0, "violated"],
  [{ min: 1, max: 9 }, { min: 10, max: 20 }, 0, "holds"],
  [{ min: 1, max: 10 }, { min: 10, max: 20 }, 0, "violated"],
  [98, 101, 1, "holds"],
  [99, 101, 1, "violated"],
  [999_998, 1_000_001, 0.0001, "holds"],
  [999_999, 1_000_001, 0.0001, "violated"],
])("a timer of %j before one of %j, at a drift of %f percent: %s", async (first, second, driftPercent, verdict) => {
  expect(await verdictOf(race(first, second, { time: { driftPercent } }))).toBe(verdict);
});

test("timers that a node sets in one step keep their order under drift", async () => {
  const node = logger((_, { setTimer }) => (setTimer("a", 1000), setTimer("b", 1001)));
  const model = cluster({ roles: { node }, time: { driftPercent: 5 } });
  expect(await verdictOf(model.properties({ p: always(({ nodes }) => nodes.node[0].state.log[0] !== "b") }))).toBe(
    "holds",
  );
});

test("setting a timer again restarts it, clearing stops it, and keys tell timers apart", async () => {
  const node = logger((_, { setTimer, clearTimer }) => {
    for (const key of [1, 2, 3]) setTimer("a", key, key);
    setTimer("a", 5, 1);
    clearTimer("a", 2);
    clearTimer("b");
  });
  const model = cluster({ roles: { node } }).properties({
    p: always(({ nodes }) => nodes.node[0].state.log.length < 2),
  });
  const { steps } = await found(model, "p");
  expect(steps.map(({ time, subject }) => [time, subject])).toEqual([
    [0, undefined],
    [3, 3],
    [5, 1],
  ]);
  expect(steps[0].timers.filter(({ length }) => !length)).toEqual([{ node: "node", name: "a", key: 2 }]);
});

test.each([
  [undefined, "violated"],
  [{ budget: 1, longest: 1 }, "holds"],
  [{ budget: 1, longest: 2 }, "violated"],
  [{ budget: 1, nodes: ["two"] }, "holds"],
])("a margin of 2 under pauses of %j: %s", async (pauses = 1, verdict) => {
  expect(await verdictOf(race(8, 10, { faults: { pauses } }))).toBe(verdict);
});

test("the environment sees a pause, and cannot call a paused node", async () => {
  const model = cluster({ roles: { node: logger(undefined) }, faults: { pauses: 1 } })
    .environment("poke", {
      budget: 1,
      when: ({ isPaused }) => isPaused("node"),
      run: ({ call }) => call("node", "node", (me) => void me.log.push("poked")),
    })
    .properties({
      poked: sometimes.step(({ name }) => name === "poke"),
      unmoved: always(({ nodes }) => nodes.node[0].state.log.length === 0),
    });
  const { findings } = await explore(model, { workers: 1 });
  expect(findings.map(({ verdict }) => verdict)).toEqual(["holds", "holds"]);
});

test.each(["fifo", "unordered"])(
  "on %s links, of two equal messages it is the late one that arrives late",
  async (order) => {
    const sender = role({
      init: () => ({ fired: 0 }),
      start: (_, { send, setTimer }) => (send("receiver", { type: "PING" }), setTimer("a", 4)),
      timers: {
        a(me, { send, setTimer }) {
          if (me.fired++ > 0) return;
          send("receiver", { type: "PING" });
          setTimer("a", 4);
        },
      },
    });
    const model = cluster({ roles: { sender, receiver: idle }, network: { order, maxDelay: 5 }, faults: { losses: 1 } })
      .assume({ "only one of two is lost": ({ kind, before }) => kind !== "lose" || before.inFlightCount() === 2 })
      .assume({
        "none arrives early": ({ kind, before }) => kind !== "deliver" || before.nodes.sender[0].state.fired === 2,
      })
      .properties({ p: everyStep(({ kind }) => kind !== "deliver") });
    const { steps } = await found(model, "p");
    expect([steps[2].lost[0].id, steps[4].delivered.id, steps[4].time]).toEqual([1, 2, 8]);
  },
);

test.each([
  [9, "holds"],
  [10, "violated"],
])("refinement and linearizability follow the timers: a copy that is kept for %i of 10 %s", async (trust, verdict) => {
  const owner = role({
    init: () => ({ value: 0 }),
    start: (_, { setTimer }) => setTimer("write", 10),
    timers: {
      write: (me, { emit }) => ((me.value = 1), emit({ call: "write", value: 1 }), emit({ returns: undefined })),
    },
  });
  const cache = role({
    init: () => ({ isValid: true }),
    start: (_, { setTimer }) => setTimer("expiry", trust),
    timers: { expiry: (me) => void (me.isValid = false) },
    actions: {
      read: { when: (me) => me.isValid, run: (_, { emit }) => (emit({ call: "read" }), emit({ returns: 0 })) },
    },
  });
  const inTurn = machine({ init: { isValid: true, value: 0 } })
    .action("expire", { run: (state) => void (state.isValid = false) })
    .action("write", { when: (state) => !state.isValid, run: (state) => void (state.value = 1) });
  const mapped = ({ nodes }) => ({ isValid: nodes.cache[0].state.isValid, value: nodes.owner[0].state.value });
  for (const p of [linearizable(register(0)), refines(inTurn, mapped)])
    expect(await verdictOf(cluster({ roles: { owner, cache } }).properties({ p }))).toBe(verdict);
});

test("the table, the Mermaid diagram and ITF give each step its time", async () => {
  const trace = await found(race(10, 10, { time: { driftPercent: 5 } }), "ordered");
  const markdown = traceMarkdown(trace, "bug.json", []);
  expect(markdown).toContain("| 1 | 9.5 | two: timer b fires |");
  expect(markdown).toContain("1. [t = 9.5] timer b fires");
  expect(JSON.parse(itfJson(trace)).states.map(({ time }) => time)).toEqual(["0", "9.5"]);
});

test("a replay says which timer is in the way, and a model with other lengths gets other times", async () => {
  const trace = await found(race(10, 10), "ordered");
  expect(replayTrace(trace, race(9, 10)).obstacle.reason).toBe("the timer a of one must run out first");
  expect(replayTrace(trace, race(10, 7)).story.steps.map(({ time }) => time)).toEqual([0, 7]);
});

test("a message that only sets a timer is not obsolete", async () => {
  const receiver = { ...logger(undefined), on: { PING: (_, __, { setTimer }) => setTimer("a", 1) } };
  const sender = role({ init: () => ({}), start: (_, { send }) => send("receiver", { type: "PING" }) });
  const model = cluster({ roles: { sender, receiver }, network: { obsolete: () => true } });
  await expect(verdictOf(model.properties({ p: always(() => true) }))).rejects.toThrow("sets or clears the timer a");
});

test.each([
  [({ setTimer }) => setTimer("c", 1), 'no timer "c"'],
  [({ clearTimer }) => clearTimer("constructor"), 'no timer "constructor"'],
  [({ setTimer }) => setTimer("a", 1.5), "round it, or count in a smaller unit"],
  [({ setTimer }) => setTimer("a", 0), "could stop time. Give it { min: 0, max: 1 }"],
  [({ setTimer }) => setTimer("a", { min: 0, max: 0 }), "could stop time"],
  [({ setTimer }) => setTimer("a", -1), "a whole number, 0 or more"],
  [({ setTimer }) => setTimer("a", Infinity), "a whole number, 0 or more"],
  [({ setTimer }) => setTimer("a"), "a whole number, 0 or more"],
  [({ setTimer }) => setTimer("a", 2 ** 51), "Use a larger unit"],
  [({ setTimer }) => setTimer("a", { min: 2, max: 1 }), "Swap them"],
  [({ setTimer }) => setTimer("a", { min: 2 }), 'has no "max"'],
  [({ setTimer }) => setTimer("a", 1, {}), "a string or a number"],
])("a wrong call is an error that says what to do: %s", async (call, words) => {
  const model = cluster({ roles: { node: logger((_, context) => call(context)) } });
  await expect(verdictOf(model.properties({ p: always(() => true) }))).rejects.toThrow(words);
});

test.each([
  [{ time: { driftPercent: 100 } }, "from 0 to below 100"],
  [{ time: { driftPercent: 1 / 3 } }, "at most four decimal places"],
  [{ time: { drift: 1 } }, "driftPercent"],
  [{ network: { maxDelay: 1, order: "duplicating" } }, "cannot go with a duplicating network"],
  [{ network: { maxDelay: 1, obsolete: () => false } }, "cannot go with network.maxDelay"],
  [{ network: { abandoned: () => false }, faults: { pauses: 1 } }, "cannot go with faults.pauses"],
  [{ network: { maxDelay: () => undefined } }, "gives no link a delay"],
  [{ network: { maxDelay: () => 0.5 } }, "network.maxDelay from one to one is 0.5"],
  [{ network: { maxDelay: 0 } }, "could stop time"],
  [{ faults: { pauses: { budget: 1, longest: 0 } } }, "could stop time"],
  [{ faults: { pauses: { budget: 1, nodes: [] } } }, "matches no node"],
])("%j is refused", (config, words) => {
  expect(() => race(1, 2, config).lower()).toThrow(words);
});
