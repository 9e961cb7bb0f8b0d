/** Where behaviour depends on insertion order the answer is JavaScript's, and elsewhere order costs no states. */
import {
  always,
  check,
  cluster,
  count,
  defineSpec,
  every,
  everyStep,
  filter,
  machine,
  protocol,
  replay,
} from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { verdictsOf } from "../oracle/every-tuning.js";

const { role } = protocol();
const upTo = (length) => Array.from({ length }, (_, index) => index);

async function outcomeOf(model, options = {}) {
  const result = await explore(model, { keepGoing: true, ...options });
  expect(result.failure?.error).toBeUndefined();
  return { ...verdictsOf(result), states: result.states, kept: model.lower().orders.kept };
}

const KINDS = {
  Set: { empty: () => new Set(), add: (set, key) => set.add(key), keys: (set) => [...set] },
  Map: { empty: () => new Map(), add: (map, key) => map.set(key, 0), keys: (map) => [...map.keys()] },
  record: { empty: () => ({}), add: (record, key) => (record[key] = 0), keys: (record) => Object.keys(record) },
};

describe.for(Object.keys(KINDS))("a %s", (kind) => {
  const { empty, add, keys } = KINDS[kind];
  const init = () => ({ shown: empty(), other: new Set() });
  const inMachine = (names, claim) =>
    machine({ init: init() })
      .action("add", { each: names, run: (s, name) => void add(s.shown, name) })
      .action("other", { each: [1, 2], run: (s, n) => void s.other.add(n) })
      .properties({ p: always((s) => claim(keys(s.shown))) });
  const inNode = (names, claim) => {
    const actions = {
      add: { run: (me, { choose }) => void add(me.shown, choose(names)) },
      other: { run: (me, { choose }) => void me.other.add(choose([1, 2])) },
    };
    const p = always(({ nodes }) => every(nodes.n, ({ state }) => claim(keys(state.shown))));
    return cluster({ roles: { n: role({ init, actions }) } }).properties({ p });
  };

  describe.for([
    ["a machine", inMachine, "state.shown"],
    ["a node", inNode, "nodes.n.shown"],
  ])("in %s", ([, build, place]) => {
    test("keeps its order where that shows, and its neighbour does not", async () => {
      const model = build([..."abc"], (listed) => listed.length < 3 || listed[1] !== "c");
      expect(await outcomeOf(model)).toEqual({ p: "violated in 3", states: 16 * 4, kept: [place] });
    });

    test("is found out by one order in 120", async () => {
      const model = build([..."abcde"], (listed) => listed.join("") !== "cadeb");
      expect(await outcomeOf(model, { keepGoing: false })).toMatchObject({ p: "violated in 5" });
    });

    test("costs no states when it is listed to no effect", async () => {
      const model = build([..."abcd"], (listed) => listed.toSorted().join("") !== "abcd");
      expect(await outcomeOf(model)).toEqual({ p: "violated in 4", states: 16 * 4, kept: [] });
    });
  });
});

test("a record keeps the order of its literal, which costs nothing", async () => {
  const model = machine({ init: { pair: { z: 0, a: 1 }, log: [] } })
    .action("note", { budget: 1, run: (s) => void s.log.push({ y: 0, b: 0 }) })
    .properties({
      p: always((s) => /^\{"pair":\{"z":0,"a":1\},"log":\[(\{"y":0,"b":0\})?\]\}$/.test(JSON.stringify(s))),
    });
  expect(await outcomeOf(model)).toEqual({ p: "holds", states: 2, kept: [] });
});

test("an order that is not sorted, but is the only one, is no counterexample", async () => {
  const model = machine({ init: { queue: new Set([3, 1, 2]), first: 3 } })
    .action("peek", { run: (s) => void ([s.first] = s.queue) })
    .properties({ p: always((s) => s.first === 3) });
  expect(await outcomeOf(model)).toMatchObject({ p: "holds", states: 1 });
});

test("deleting and adding again moves a key to the end, as in an LRU cache", async () => {
  const touch = ({ cache }, key) => {
    cache.delete(key);
    cache.set(key, 0);
  };
  const model = machine({ init: { cache: new Map([["a", 0]]).set("b", 0) } })
    .action("touch", { each: ["a"], run: touch })
    .properties({ p: everyStep(({ after }) => after.cache.keys().next().value === "a") });
  expect(await outcomeOf(model)).toMatchObject({ p: "violated in 1" });
});

test.for(["fifo", "unordered"])("order travels in a message on a %s link, and through a copy", async (order) => {
  const source = role({
    init: () => ({ ids: new Set() }),
    actions: {
      add: { run: (me, { choose }) => void me.ids.add(choose([1, 2])) },
      post: { budget: 1, run: (me, { send }) => send("sink", { type: "IDS", ids: me.ids }) },
    },
  });
  const sink = role({
    init: () => ({ ids: new Set() }),
    on: { IDS: (me, { ids }) => void (me.ids = structuredClone(ids)) },
  });
  const p = always(({ nodes }) => [...nodes.sink[0].state.ids].join() !== "2,1");
  expect(await outcomeOf(cluster({ roles: { source, sink }, network: { order } }).properties({ p }))).toMatchObject({
    p: "violated in 4",
  });
});

test("two sets with the same members may differ in order", async () => {
  const model = machine({ init: { left: new Set(), right: new Set() } })
    .action("add", { each: ["left", "right"], run: (s, side, { choose }) => void s[side].add(choose([1, 2])) })
    .properties({
      p: always(({ left, right }) => left.size + right.size < 4 || [...left].join() === [...right].join()),
    });
  expect(await outcomeOf(model)).toMatchObject({ p: "violated in 4" });
});

test("a loop that stops early is tried in every state that its other orders would read", async () => {
  const model = machine({ init: { ready: [true, false], order: new Set([1, 0]), picked: 0 } })
    .action("ready", { run: (s) => void (s.ready[1] = true) })
    .action("pick", { run: (s) => void (s.picked = [...s.order].find((which) => s.ready[which])) })
    .properties({ p: always((s) => s.picked === 0) });
  expect(await outcomeOf(model)).toMatchObject({ p: "violated in 2" });
});

test("filter gives the members in their order", async () => {
  const model = machine({ init: { set: new Set() } })
    .action("add", { each: [1, 2, 3], run: (s, n) => void s.set.add(n) })
    .properties({ p: always(({ set }) => filter(set, (n) => n > 1).join() !== "3,2") });
  expect(await outcomeOf(model)).toMatchObject({ p: "violated in 2" });
});

test("choosing from a set, counting it and summing it cost no states, however large it is", async () => {
  const model = machine({ init: { set: new Set() } })
    .action("add", { each: upTo(7), run: (s, n) => void s.set.add(n) })
    .action("drop", { when: ({ set }) => set.size > 5, run: (s, _, { choose }) => void s.set.delete(choose(s.set)) })
    .properties({ p: always(({ set }) => count(set, (n) => n > 0) <= [...set].reduce((sum, n) => sum + n, 0)) });
  expect(await outcomeOf(model)).toEqual({ p: "holds", states: 2 ** 7, kept: [] });
});

test("the oldest of some symmetric nodes is no asymmetry", async () => {
  const ids = ["p", "q", "r"];
  const model = machine({ init: { waiting: new Set(), served: null }, symmetric: [ids] })
    .action("join", { each: ids, run: (s, id) => void s.waiting.add(id) })
    .action("serve", { when: ({ waiting }) => waiting.size > 0, run: (s) => void ([s.served] = s.waiting) })
    .properties({ p: always(({ waiting, served }) => served === null || [...waiting][0] === served) });
  expect(await outcomeOf(model)).toEqual({ p: "holds", states: 7, kept: ["state.waiting"] });
});

test("a counterexample shows the order that matters, and a replay with no search before it finds that order too", async () => {
  const spec = defineSpec({
    name: "oldest",
    model: () =>
      machine({ init: { seen: new Map(), tags: new Set() } })
        .action("see", { each: ["a", "b"], run: (s, key) => void (s.seen.set(key, 0), s.tags.add(key)) })
        .properties({ p: always(({ seen }) => [...seen.keys()].join() !== "b,a") }),
  });
  const { trace } = (await check(spec)).runs[0].properties[0];
  const listed = trace.steps[2].changes.map(({ to }) => [...to.keys()].join());
  expect(listed).toEqual(["b,a", "a,b"]);
  expect((await replay(trace, { spec })).status).toBe("failed");
});

function flipEach(records) {
  for (const record of records) record.v = 1 - record.v;
}

function turn(set) {
  set.delete(0);
  set.add(0);
}

describe.for([
  ["a Set that is rebuilt", () => new Set([0, 1]), (s) => void (s.held = new Set([...s.held].reverse()))],
  ["a Set that deletes and adds", () => new Set([0, 1]), ({ held }) => void (held.delete(0), held.add(0))],
  [
    "a Map that deletes and sets",
    () => new Map([[0, 0]]).set(1, 0),
    ({ held }) => void (held.delete(0), held.set(0, 0)),
  ],
  ["a record that deletes and sets", () => ({ a: 0, b: 0 }), ({ held }) => void (delete held.a, (held.a = 0))],
  ["a Set whose members trade contents", () => new Set([{ v: 0 }, { v: 1 }]), ({ held }) => flipEach(held)],
  [
    "a Set whose members trade them in a filter",
    () => new Set([{ v: 0 }, { v: 1 }]),
    ({ held }) => flipEach(filter(held, ({ v }) => v < 2)),
  ],
  [
    "a Map whose keys trade contents",
    () => new Map([[{ v: 0 }, 0]]).set({ v: 1 }, 0),
    ({ held }) => flipEach(held.keys()),
  ],
  [
    "a Set through the callback of its forEach",
    () => new Set([0, 1]),
    ({ held }) => {
      let turns = 0;
      held.forEach((_, __, set) => turns++ === 0 && turn(set));
    },
  ],
  ["a Set in a Set", () => new Set([new Set([0, 1])]), ({ held }) => held.forEach(turn)],
  [
    "a Set in a Set that is rebuilt",
    () => new Set([new Set([0, 1])]),
    (s) => void (s.held = new Set([new Set([1, 0])])),
  ],
  [
    "a Set in a member that a filter gave",
    () => new Set([{ votes: new Set([0, 1]) }]),
    ({ held }) => filter(held, ({ votes }) => votes.size > 0).forEach(({ votes }) => turn(votes)),
  ],
  ["a Set that is a key of a Map", () => new Map([[new Set([0, 1]), 0]]), ({ held }) => [...held.keys()].forEach(turn)],
])("a step that only reorders %s", ([, held, run]) => {
  const keysOf = (part) => JSON.stringify(part, (_, inner) => (inner.keys ? [...inner.keys()] : inner));
  test.for([
    ["is no longer the same object", (before, after) => before === after],
    ["lists it otherwise", (before, after) => keysOf(before) === keysOf(after)],
  ])("%s", async ([, isSame]) => {
    const claim = (partOf) => ({ p: everyStep(({ before, after }) => isSame(partOf(before), partOf(after))) });
    const n = role({ init: () => ({ held: held() }), actions: { move: { run } } });
    const models = [
      machine({ init: { held: held() } })
        .action("move", { run })
        .properties(claim((s) => s.held)),
      cluster({ roles: { n } }).properties(claim(({ nodes }) => nodes.n[0].state.held)),
    ];
    for (const model of models) expect(await outcomeOf(model)).toMatchObject({ p: "violated in 1" });
  });
});

test("a flattened set stays so while no step reorders anything in its members", async () => {
  const model = machine({ init: { held: new Set([{ votes: new Set([0, 1]), round: 0 }]) } })
    .action("add", { run: ({ held }) => void held.add({ votes: new Set([1, 0]), round: 1 }) })
    .action("drop", { run: ({ held }) => held.forEach((member) => member.round > 0 && held.delete(member)) })
    .properties({ p: everyStep(({ after }) => after.held.size > 0) });
  const flattenings = [];
  const lower = (options) => (flattenings.push(...(options?.flattenExcept ?? [])), model.lower(options));
  expect(await outcomeOf({ lower })).toMatchObject({ p: "holds", states: 2, kept: [] });
  expect(flattenings).toEqual([]);
});

test.for([
  ["as they were", (map) => [...map.values()]],
  ["after one has changed", (map) => [...map.set("a", 1).values()]],
])("the values of a Map, listed %s, are in their order", async ([how, valuesOf]) => {
  const model = machine({ init: { map: new Map(), text: "" } })
    .action("set", {
      each: [..."abc"],
      run: (s, key) => void s.map.set(key, how === "as they were" && key === "a" ? 1 : 0),
    })
    .action("list", { budget: 1, run: (s) => void (s.text = valuesOf(s.map).join("")) })
    .properties({ p: always(({ text }) => text !== "010") });
  expect(await outcomeOf(model)).toMatchObject({ p: "violated in 4" });
});
