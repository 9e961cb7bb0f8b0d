/** Small forms of what the random comparison has found. */
import { types } from "node:util";
import { always, cluster, everyStep, machine, protocol, some } from "everyrun";
import { expect, test } from "vitest";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { exploreEveryWay, verdictsOf } from "./every-tuning.js";
import { exploreNaively } from "./naive/explore.js";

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
