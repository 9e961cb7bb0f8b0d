import { AsyncLocalStorage } from "node:async_hooks";
import { always, cluster, everyStep, protocol, sometimes } from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { compare } from "../oracle/compare.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";
import { exploreNaively } from "../oracle/naive/explore.js";

const { role } = protocol();
const fine = { fine: always(() => true) };

async function callsOf(model, kind, options = {}) {
  const { profile, failure } = await explore(model, { profile: true, ...options });
  expect(failure).toBeUndefined();
  return profile.code.filter((cost) => cost.kind === kind).reduce((sum, { calls }) => sum + calls, 0);
}

const clock = (count, symmetric = false) => ({ ...role({ init: () => ({ time: 0 }) }), count, symmetric });

describe("a handler is run for each state of its node", () => {
  test("and not again for each value of the ghost state that an observer reads", async () => {
    const model = cluster({
      roles: {
        a: role({ init: () => ({}), actions: { ping: { run: (_, { send }) => send("b", { type: "PING" }) } } }),
        b: role({ init: () => ({ got: 0 }), on: { PING: (me) => void (me.got = (me.got + 1) % 3) } }),
      },
      network: { capacity: 1 },
      ghost: { steps: 0 },
    })
      .observe((ghost) => void (ghost.steps = (ghost.steps + 1) % 101))
      .properties(fine);
    const [apart, together] = [true, false].map((reactions) => ({ tuning: { reactions } }));
    expect(await callsOf(model, "handler", apart)).toBeLessThan((await callsOf(model, "handler", together)) / 1.5);
  });

  test("and not for each state of all the nodes that an environment action calls", async () => {
    const model = cluster({ roles: { c: clock(4) } })
      .environment("tick", {
        run({ nodes, call }) {
          for (const { id } of nodes.c)
            call("c", id, (me, { choose }) => void (me.time = (me.time + choose([0, 1])) % 6));
        },
      })
      .properties(fine);
    const { states } = await explore(model, {});
    expect(states).toBe(6 ** 4);
    expect(await callsOf(model, "action")).toBeLessThan(16 * states);
  });
});

describe("a call whose function closes over", () => {
  const reachesFive = { five: sometimes(({ nodes }) => nodes.c[1].state.time === 5) };
  const within = { small: { c: (me) => me.time <= 5 } };
  const setTo = (time) => (me) => void (me.time = time);
  const copier = (from, to) => ({
    run({ nodes, call }) {
      const { time } = nodes.c[from].state;
      call("c", nodes.c[to].id, (me) => void (me.time = time + 1));
    },
  });
  const nested = (time, next?) => (world) => {
    world.call("c", time === 5 ? "c2" : "c1", (me) => void (me.time = time));
    next?.(world);
  };

  test.each([
    ["a value that the action has read", { there: copier(1, 0), back: copier(0, 1) }],
    [
      "the action's item",
      { set: { each: () => [1, 5], run: ({ call }, time) => call("c", "c2", (me) => void (me.time = time)) } },
    ],
    ["the argument of a helper", { set: { run: ({ call, choose }) => call("c", "c2", setTo(choose([1, 5]))) } }],
    [
      "the variable of a loop",
      {
        set: {
          run({ call }) {
            for (const [id, time] of [
              ["c1", 1],
              ["c2", 5],
            ])
              call("c", id, (me) => void (me.time = time));
          },
        },
      },
    ],
    ["another action of the same source", { set: { run: nested(1, nested(5)) } }],
  ])("%s is not taken for the same function each time", async (_, actions) => {
    let model = cluster({ roles: { c: clock(2) } }).bounds(within);
    for (const [name, action] of Object.entries(actions)) model = model.environment(name, action);
    model = model.environment("step", { budget: 1, run: ({ call }) => call("c", "c2", (me) => void me.time++) });
    expect(verdictsOf(await exploreEveryWay(model.properties(reachesFive)))).toEqual({ five: "holds" });
  });
});

test("a call sees what its action hands it through an object of the platform's", async () => {
  const storage = new AsyncLocalStorage<number>();
  const model = cluster({ roles: { c: clock(1) } })
    .environment("tick", {
      run: ({ call }) =>
        storage.run(1, () => call("c", "c1", (me) => void (me.time = (me.time + (storage.getStore() ?? 0)) % 4))),
    })
    .properties(fine);
  expect((await exploreEveryWay(model)).states).toBe(4);
});

describe("an environment action that catches an error from a call", () => {
  const catching = (failing) =>
    cluster({ roles: { c: clock(2) } })
      .environment("tick", {
        run({ call }) {
          try {
            call("c", "c1", failing);
          } catch {
            call("c", "c2", (me) => void (me.time = 1));
          }
        },
      })
      .properties(fine);

  test("may go on to make another", async () => {
    expect((await exploreEveryWay(catching((me) => void me.missing.field))).states).toBe(2);
  });

  test("is refused if the call had changed its node, since nothing keeps that", async () => {
    const { failure } = await explore(
      catching((me) => void (me.time++ + me.missing.field)),
      {},
    );
    expect(failure?.error.message).toMatch(/caught an error from a call that had changed the state of c1/);
  });
});

test("a handler that singles out a node in one of its states is refused, though all that it sends is alike", async () => {
  const node = role({
    init: () => ({ n: 0 }),
    actions: {
      count: { when: (me) => me.n < 9, run: (me, { self }) => void (me.n += me.n === 6 && self === "s2" ? 2 : 1) },
    },
  });
  const { failure } = await explore(
    cluster({ roles: { s: { ...node, count: 3, symmetric: true } } }).properties(fine),
    {},
  );
  expect(failure?.error.message).toMatch(/not symmetric/);
});

test("a handler that throws in one of its states is blamed there", async () => {
  const node = role({
    init: () => ({ n: 0 }),
    actions: { count: { run: (me) => void (me.n++ === 4 && me.missing.field) } },
  });
  const { failure } = await explore(cluster({ roles: { s: node } }).properties(fine), {});
  expect(failure?.error.message).toMatch(/action count of s threw TypeError/);
  expect(failure?.route?.moves).toHaveLength(5);
});

test("work that an environment action leaves for later is refused, though it calls a node afterward", async () => {
  const model = cluster({ roles: { c: clock(1) } })
    .environment("tick", {
      run({ call }) {
        queueMicrotask(() => undefined);
        call("c", "c1", (me) => void (me.time = 1));
      },
    })
    .properties(fine);
  expect((await explore(model, {})).failure?.error.message).toMatch(/left work for later/);
});

test("after a tabled handler, what it left alone is the same object on both sides of the step", async () => {
  const node = role({
    init: () => ({ n: 0, log: [1], other: [0] }),
    actions: {
      count: { run: (me) => void (me.n = (me.n + 1) % 3) },
      flip: { run: (me) => void (me.other[0] = 1 - me.other[0]) },
    },
  });
  const model = cluster({ roles: { s: node } }).properties({
    shares: everyStep(({ before, after }) => before.nodes.s[0].state.log === after.nodes.s[0].state.log),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ shares: "holds" });
});

describe("what a handler did in one state stands for others", () => {
  const counting = (run, more = {}) =>
    role({
      init: () => ({ slow: 0, fast: 0 }),
      actions: { slow: { run: (me) => void (me.slow = (me.slow + 1) % 5) }, fast: { run, ...more } },
    });
  const statesOf = async (node, bounds = {}) =>
    (
      await exploreEveryWay(
        cluster({ roles: { s: node } })
          .bounds(bounds)
          .properties(fine),
      )
    ).states;

  test("that differ only in fields that it did not touch", async () => {
    const next = (field) => ({ run: (me) => void (me[field] = (me[field] + 1) % 60) });
    const node = role({ init: () => ({ a: 0, b: 0 }), actions: { a: next("a"), b: next("b") } });
    const model = cluster({ roles: { s: node } }).properties(fine);
    expect((await explore(model, {})).states).toBe(3600);
    expect(await callsOf(model, "action")).toBeLessThan(3600);
  });

  test.each([
    ["writes without reading", (me) => void ((me.slow = 0), (me.fast = 1)), 10],
    ["reads by copying the state", (me) => void (me.fast = { ...me }.slow), 25],
    ["reads through a built-in that needs a real object", (me) => void (me.fast = structuredClone(me).slow), 25],
    ["deletes", (me) => void ("fast" in me ? delete me.fast : (me.fast = me.slow)), 30],
    ["adds", (me) => void (me.extra ??= me.slow), 30],
  ])("but not if they differ in a field that it %s", async (_, run, states) => {
    expect(await statesOf(counting(run))).toBe(states);
  });

  test("but not if they differ in a field that its guard or a bound reads", async () => {
    const flip = (me) => void (me.fast = 1 - me.fast);
    expect(await statesOf(counting(flip, { when: (me) => me.slow === 3 }))).toBe(10);
    expect(await statesOf(counting(flip), { low: { s: (me) => me.fast + me.slow <= 4 } })).toBe(9);
  });
});

test("reactions that were forgotten for want of room are worked out again, to the same result", async () => {
  const node = role({
    init: () => ({ n: 0, heard: null }),
    actions: {
      count: { run: (me, { choose }) => void (me.n = (me.n + choose([1, 2])) % 3) },
      tell: { budget: 2, each: ({ peers }) => peers(), run: ({ n }, { peer, send }) => send(peer, { type: "N", n }) },
    },
    on: { N: (me, { n }, { from }) => void (me.heard = n === me.n ? from : null) },
  });
  const model = cluster({ roles: { s: { ...node, count: 2, symmetric: true } } }).properties({
    unheard: always(({ nodes }) => nodes.s.some(({ state }) => state.heard === null)),
  });
  const naive = exploreNaively(model);
  for (const symmetry of [true, false]) await compare(model, naive, { symmetry, tuning: { keptReactions: 1 } });
  const forgetful = await callsOf(model, "action", { tuning: { keptReactions: 1 } });
  expect(forgetful).toBeGreaterThan(await callsOf(model, "action"));
});
