import { alwaysEventually, alwaysPossible, atQuiescence, cluster, eventually, noDeadlock, protocol } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { replayTrace } from "../../src/trace/replay.js";
import { found, taking } from "../trace/found.js";

const { role } = protocol();
const isDone = ({ nodes }) => nodes.node[0].state.isDone;

/** A node that is done when its deadline comes. Its other timer sets itself, and may put the deadline off. */
const ticking = ({ period = 3, putsOff = false, actions = {} } = {}) =>
  cluster({
    roles: {
      node: role({
        init: () => ({ isDone: false, isOdd: false }),
        start: (_, { setTimer }) => (setTimer("tick", period), setTimer("deadline", 10)),
        timers: {
          tick: (_, { setTimer }) => (setTimer("tick", period), putsOff && setTimer("deadline", 10)),
          deadline: (me) => void (me.isDone = true),
        },
        actions,
      }),
    },
  });

async function rulingOn(model, p, options = {}) {
  const { findings, failure } = await explore(model.properties({ p }), { workers: 1, ...options });
  return failure?.error.message ?? findings[0].verdict;
}

test.each([eventually, atQuiescence, alwaysPossible].map((kind) => kind(isDone)))(
  "$kind: a timer needs no fairness, and endless steps before it is due do not hold it back",
  async (property) => {
    const actions = { flip: { run: (me) => void (me.isOdd = !me.isOdd) } };
    expect(await rulingOn(ticking({ actions }), property)).toBe("holds");
    expect(await rulingOn(ticking({ actions, putsOff: true }), property)).toBe("violated");
  },
);

test("a loop that puts a timer off for ever has times, replays, and asks for no fairness of that timer", async () => {
  const model = ticking({ period: { min: 3, max: 10 }, putsOff: true }).properties({ p: eventually(isDone) });
  const trace = await found(model, "p");
  expect(trace.steps.map(({ time }) => time)).toEqual([0, 3, 6]);
  expect(trace.violation.loop).toEqual({ backTo: 0, neglected: [] });
  expect(replayTrace(trace, model).outcome).toBe("violated");
});

test("a run cannot stop while a timer is running", () => {
  const model = ticking().properties({ p: eventually(isDone) });
  expect(() => taking(model, "p", [], 0)).toThrow("a timer, a delay or a pause must run out");
});

test("a timer that only sets itself fires again and again, and is no deadlock", async () => {
  const fires = (timer) => alwaysEventually.step(({ name }) => name === timer);
  expect(await rulingOn(ticking(), fires("tick"))).toBe("holds");
  expect(await rulingOn(ticking(), fires("deadline"))).toBe("violated");
  expect(await rulingOn(ticking(), noDeadlock())).toBe("holds");
});

test("where an assumption stops time, safety says so, and liveness and rest are not judged", async () => {
  const model = ticking().assume({ "no deadline": ({ name }) => name !== "deadline" });
  expect(model.lower().premises.assumptions.join()).toContain("time goes no further");
  for (const kind of [eventually, atQuiescence])
    expect(await rulingOn(model, kind(isDone))).toContain("time stops in the last state");
});

test("a fairness group does not force a timer that is always put off, and no timer serves it", async () => {
  const beat = { optional: true, run: (_, { setTimer }) => setTimer("deadline", 10) };
  const flip = { when: (me) => !me.isOdd, run: (me) => void (me.isOdd = true) };
  const model = ticking({ period: { min: 0, max: 10 }, actions: { beat, flip } });
  const isOdd = ({ nodes }) => nodes.node[0].state.isOdd;
  expect(
    await rulingOn(model.fairness({ each: { fair: "strong", per: ({ name }) => name } }), eventually(isDone)),
  ).toBe("violated");
  expect(await rulingOn(model.fairness({ all: { fair: "weak" } }), eventually(isOdd))).toBe("holds");
  expect(await rulingOn(model, eventually(isOdd))).toBe("violated");
  expect(() => model.fairness({ one: { fair: "weak", actions: ["deadline"] } }).lower()).toThrow("takes no fairness");
});

test("a timer that a bound cuts ends its run at that bound", async () => {
  const actions = { finish: { run: (me, { clearTimer }) => ((me.isOdd = true), clearTimer("deadline")) } };
  const model = ticking({ actions })
    .bounds({ early: (world) => !isDone(world) })
    .properties({ p: eventually(({ nodes }) => nodes.node[0].state.isOdd) });
  const { findings } = await explore(model, { workers: 1 });
  expect(findings[0]).toMatchObject({ verdict: "holds", endsAtBound: 1 });
});

/** Two timers with one period. Only if `go` starts the second in step with the first can that fire twice in a row. */
const phased = cluster({
  roles: {
    node: role({
      init: () => ({ isDone: false, last: null }),
      start: (_, { setTimer }) => setTimer("a", 2),
      actions: { go: { budget: 1, run: (_, { setTimer }) => setTimer("b", 2) } },
      timers: {
        a: (me, { setTimer }) => ((me.last = "a"), setTimer("a", 2)),
        b: (me, { setTimer }) => ((me.isDone ||= me.last === "b"), (me.last = "b"), setTimer("b", 2)),
      },
    }),
  },
});

test.each([atQuiescence, alwaysPossible].map((kind) => kind(isDone)))(
  "$kind does not hold on the strength of a way out that only some timings have",
  async (property) => {
    expect(await rulingOn(phased, property)).toContain("depends on how its timers stand");
    expect(await rulingOn(phased, eventually(isDone))).toBe("violated");
    await expect(rulingOn(phased, property, { strategy: "symbolic" }).catch(String)).resolves.toContain(
      "rest in a cluster that keeps time",
    );
  },
);
