/** Small forms of what the random comparison has found. */
import { execFileSync } from "node:child_process";
import { isDeepStrictEqual, types } from "node:util";
import { always, cluster, count, eventually, everyStep, machine, protocol, refines, some } from "everyrun";
import { describe, expect, test } from "vitest";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { exploreEveryWay, verdictsOf } from "./every-tuning.js";
import { exploreNaively } from "./naive/explore.js";
import { compareSimulation } from "./simulation.js";

const { role } = protocol();

test("a node may hold a record with a key for each symmetric node", async () => {
  const init = ({ ids }) => ({ heard: Object.fromEntries(ids().map((id) => [id, false])) });
  const hear = { each: ({ peers }) => peers(), run: (me, { peer }) => void (me.heard[peer] = true) };
  const model = cluster({ roles: { n: { ...role({ init, actions: { hear } }), count: 2, symmetric: true } } });
  expect(await exploreEveryWay(model)).toMatchObject({ symmetry: true, states: 3 });
});

test("a rule that needs plain values only in another order is not taken for impure", async () => {
  const model = machine({ init: { seen: new Set([1, 2]), copied: new Set(), n: 0 } }).action("turn", {
    run(state) {
      if ([...state.seen][0] === 2) structuredClone(state.copied);
      state.n = (state.n + 1) % 3;
    },
  });
  expect(await exploreEveryWay(model)).toMatchObject({ states: 3 });
});

test("an order that shows only in an event is kept, so that a counterexample has the real event", async () => {
  const model = machine({ init: { seen: new Set([1, 0]) } })
    .action("tell", { run: (state, _, { emit }) => emit([...state.seen][0]) })
    .properties({ never: everyStep(() => false) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ never: "violated in 1" });
  expect(model.lower().orders.kept).toEqual(["state.seen"]);
});

test("no part of the state is a proxy, even where the answer changes nothing at first", async () => {
  const model = machine({ inits: [{ rows: [{ v: 0 }] }, { rows: [{ v: 1 }] }] }).action("clear", {
    run: (state) => void (types.isProxy(state.rows) || (state.rows[0].v = 0)),
  });
  expect(await exploreEveryWay(model)).toMatchObject({ states: 2 });
});

test("a predicate that reads a proxy of the user's runs as a plain loop", async () => {
  const twoAreSet = (state) => {
    let hits = 0;
    const ticks = new Proxy({}, { get: () => ++hits });
    return some([0, 1], (at) => state.flags[at] && ticks.next > 1);
  };
  const model = machine({ init: { flags: [false, false] } })
    .action("set", { each: [0, 1], run: (state, at) => void (state.flags[at] = true) })
    .properties({ atMostOne: always((state) => !twoAreSet(state)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ atMostOne: "violated in 2" });
});

test("a spec that singles a node out only in another order of a set is not taken for symmetric", async () => {
  const each = ["p1", "p2", "p3"];
  const model = machine({ init: { ids: new Set() }, symmetric: [each] })
    .action("add", { each, run: (state, id) => void state.ids.add(id) })
    .properties({ notSecond: always(({ ids }) => ids.size !== 2 || [...ids][1] !== "p1") });
  const naive = exploreNaively(model);
  expect(isRefusedAsAsymmetric(await compare(model, naive, { mayBeAsymmetric: true }))).toBe(true);
});

test("a representative is found alike when the start has taken every id out of a node's state", async () => {
  const n = role({
    init: ({ ids }) => ({ waiting: new Set(ids()) }),
    start: (me) => me.waiting.clear(),
    actions: { ping: { each: ({ peers }) => peers(), budget: 1, run: (_, c) => c.send(c.peer, { type: "P" }) } },
    on: { P() {} },
  });
  for (const nodes of [2, 3, 4]) {
    const model = cluster({ roles: { n: { ...n, count: nodes, symmetric: true } } }).properties({
      quiet: always((world) => world.inFlight().length === 0),
    });
    expect(await exploreEveryWay(model)).toMatchObject({ symmetry: true, states: 3 });
  }
});

describe("a step that only reorders one collection", () => {
  const init = () => ({ kept: { set: new Set([0, 1]), beside: [0] }, other: new Set([0, 1]), n: 0 });
  const run = (state) => void (state.kept.set.delete(0), state.kept.set.add(0));
  const claiming = (claim) =>
    cluster({ roles: { n: role({ init, actions: { move: { run } } }) } }).properties({
      p: everyStep(({ before, after }) => claim(before.nodes.n[0].state, after.nodes.n[0].state)),
    });

  test("leaves its neighbours the same objects, at no cost in states", async () => {
    const model = claiming((before, after) => before.kept.beside === after.kept.beside && before.other === after.other);
    expect(await exploreEveryWay(model)).toMatchObject({ states: 1 });
  });

  test("is seen by a property that looks for one new object beside an old one", async () => {
    const model = claiming((before, after) => before.kept === after.kept || before.other !== after.other);
    expect(verdictsOf(await exploreEveryWay(model))).toEqual({ p: "violated in 1" });
  });
});

describe("a crash", () => {
  const turn = { run: (me) => void (me.set.delete(0), me.set.add(0)) };
  const crashing = (durable) =>
    cluster({
      roles: { n: role({ init: () => ({ set: new Set([0, 1]) }), actions: { turn }, durable }) },
      faults: { crashes: 1 },
    }).properties({
      p: everyStep((t) => t.kind !== "crash" || t.before.nodes.n[0].state.set === t.after.nodes.n[0].state.set),
    });

  test("that only puts a set back in its first order makes a new object", async () => {
    expect(verdictsOf(await exploreEveryWay(crashing([])))).toEqual({ p: "violated in 2" });
  });

  test("leaves a durable set the same object, at no cost in states", async () => {
    expect(await exploreEveryWay(crashing(["set"]))).toMatchObject({ states: 2 });
  });
});

const isOwnFirst = ({ id, state }) => [...state.set][0] === Number(id.at(-1)) % 3;
const isMiddleOne = ({ state }) => [...state.set][1] === 1;

test.for([
  ["three nodes, each in its own order", 3, (nodes) => !nodes.every(isOwnFirst), (at) => [at % 3, 0, 1, 2]],
  ["many nodes in one order", 7, (nodes) => nodes.filter(isMiddleOne).length > 0, () => [2, 0, 1]],
  ["a count over many nodes", 7, (nodes) => count(nodes, isOwnFirst) < 7, (at) => [at % 3, 0, 1, 2]],
])("an order is kept that shows only in %s", async ([, nodes, claim, membersOf]) => {
  const n = role({
    init: ({ self }) => ({ set: new Set(membersOf(Number(self.at(-1)))) }),
    actions: { idle: { run() {} } },
  });
  const model = cluster({ roles: { n: { ...n, count: nodes } } }).properties({ p: always((w) => claim(w.nodes.n)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ p: "violated in 0" });
});

describe("isDeepStrictEqual", () => {
  const filling = (claim) =>
    machine({ init: { set: new Set() } })
      .action("add", { each: [0, 1], run: (state, member) => void state.set.add(member) })
      .properties({ p: always(({ set }) => claim(set)) });

  test("sees a set of the state as its second argument too", async () => {
    const model = filling((set) => !isDeepStrictEqual(new Set([0, 1]), set));
    expect(verdictsOf(await exploreEveryWay(model))).toEqual({ p: "violated in 2" });
  });

  test("answers in a new process after a search as it did before", () => {
    const script = `
      import { isDeepStrictEqual } from "node:util";
      import { always, check, defineSpec, machine } from "everyrun";
      const p = always(({ set }) => isDeepStrictEqual(set, new Set([0, 1])));
      const model = () => machine({ init: { set: new Set([0, 1]), n: 0 } }).action("set", { run: (s) => void (s.n = 1) });
      const { status } = await check(defineSpec({ name: "same", model: () => model().properties({ p }) }));
      const keys = [{ v: 0 }, { v: 1 }];
      const holder = () => ({ map: new Map(keys.map((key) => [key, 0])) });
      console.log(status, isDeepStrictEqual(holder(), holder()));`;
    const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
    expect(printed).toMatch(/^passed .*true/);
  });

  test("may end a loop that compares with a set of the state", async () => {
    const model = filling((set) => {
      const guesses = [[], [0], [1], [0, 1]].map((members) => new Set(members));
      let at = 0;
      while (!isDeepStrictEqual(guesses[at], set)) at = (at + 1) % guesses.length;
      return at < 3;
    });
    expect(verdictsOf(await exploreEveryWay(model))).toEqual({ p: "violated in 2" });
  });
});

test.for([
  ["how often a step chooses", ({ set }, { choose }) => [...set][0] === 0 && choose([5, 6])],
  ["what a step chooses", ({ set }, { choose }) => choose([[...set][0], 7])],
  ["which event goes with which choice", ({ set }, { choose, emit }) => emit([...set][choose([0, 1])])],
])("an order that shows only in %s is kept, so that a counterexample has the real step", async ([, run]) => {
  const model = () =>
    machine({ init: { set: new Set([1, 0]), n: 0 } })
      .action("go", { run: (state, _, context) => void (run(state, context), (state.n = 1)) })
      .properties({ p: always(({ n }) => n === 0) });
  expect(verdictsOf(await exploreEveryWay(model()))).toEqual({ p: "violated in 1" });
  for (const seed of [1, 2, 3]) await compareSimulation(model(), exploreNaively(model()), { runs: 1, steps: 2, seed });
});

test.for([
  ["are copies", () => 0, "holds"],
  ["are two if the receiver can tell", (set) => [...set][0], "violated in 2"],
])("on a duplicating link, messages that differ only in order %s", async ([, read, verdict]) => {
  const tell = {
    run: (_, c) =>
      c.send(c.self, {
        type: "P",
        set: new Set(
          c.choose([
            [0, 1],
            [1, 0],
          ]),
        ),
      }),
  };
  const n = role({
    init: () => ({ first: 0 }),
    actions: { tell },
    on: { P: (me, { set }) => void (me.first = read(set)) },
  });
  const model = cluster({ roles: { n }, network: { order: "duplicating" } }).properties({
    one: always((world) => world.inFlightCount() < 2),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ one: verdict });
});

test("a counterexample may list the messages of an unordered link in any order", async () => {
  const lists = [new Array(2), Object.assign([], { 0: 0, 2: 1 })];
  const tell = { budget: 1, run: (_, c) => lists.forEach((list) => c.send(c.self, { type: "P", list })) };
  const n = role({ init: () => ({}), actions: { tell }, on: { P() {} } });
  const model = cluster({ roles: { n }, network: { order: "unordered" } }).properties({
    quiet: always((world) => world.inFlightCount() === 0),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ quiet: "violated in 1" });
});

test("a step depends on its node's new state wherever that is read, though a quantifier has read it first", async () => {
  const n = role({ init: () => ({ at: 0 }), actions: { go: { run: (me) => void (me.at = (me.at + 1) % 4) } } });
  const model = cluster({ roles: { n: { ...n, count: 2 } } }).bounds({
    low: ({ nodes }) => some(nodes.n, ({ state }) => state.at >= 0) && nodes.n.some(({ state }) => state.at < 2),
  });
  expect(await exploreEveryWay(model)).toMatchObject({ states: 12 });
});

test("guided search gives each of several initial states its own bits", async () => {
  const model = machine({ inits: [0, 1, 2].map((from) => ({ from, n: 0 })) })
    .action("count", { run: (state) => void (state.n = (state.n + state.from) % 4) })
    .properties({ small: always(({ n }) => n < 3) });
  expect(verdictsOf(await compare(model, exploreNaively(model), { strategy: "guided" }))).toEqual({
    small: "violated in 3",
  });
});

test("an order that decides which bound cuts a step is kept, so that the right bound is reported", async () => {
  const model = machine({ init: { set: new Set([1, 0]), n: 0 } })
    .action("count", { run: (state, _, { cut }) => void (++state.n > 1 && [...state.set][0] === 0 && cut("handler")) })
    .bounds({ small: ({ n }) => n < 2 });
  expect((await exploreEveryWay(model)).cuts).toMatchObject({ small: 1 });
});

test("a node's action without each has no item, and so no fairness from a group for each item", async () => {
  const actions = { finish: { run: (me) => void (me.isDone = true) }, poke: { each: ({ ids }) => ids(), run() {} } };
  const modelWith = (group) =>
    cluster({ roles: { n: role({ init: () => ({ isDone: false }), actions }) } })
      .fairness({ group })
      .properties({ done: eventually(({ nodes }) => nodes.n[0].state.isDone) });
  expect(verdictsOf(await exploreEveryWay(modelWith({ fair: "weak", per: "node" })))).toEqual({ done: "holds" });
  expect(verdictsOf(await exploreEveryWay(modelWith({ fair: "weak", per: "item" }))).done).toMatch(/^violated/);
  expect(() => modelWith({ fair: "weak", per: "item", actions: ["finish"] }).lower()).toThrow('"finish" has no item');
});

test("a refinement maps a machine's initial state in the order that it was given in", async () => {
  const abstract = machine({ init: { first: 0 } }).action("stay", { run() {} });
  const model = machine({ init: { seen: new Set([1, 0]), n: 0 } })
    .action("count", { budget: 1, run: (state) => void state.n++ })
    .properties({ p: refines(abstract, ({ seen }) => ({ first: [...seen][0] })) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ p: "violated in 0" });
});
