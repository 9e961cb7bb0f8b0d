/** Every built-in sees in user code what it would see on plain values, however the state is laid out. */
import { inspect, isDeepStrictEqual, types } from "node:util";
import { deserialize, serialize } from "node:v8";
import { always, cluster, equal, everyStep, machine, protocol } from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { verdictsOf } from "../oracle/every-tuning.js";

const { role } = protocol();
const fine = { fine: always(() => true) };
const verdicts = async (model) => {
  const result = await explore(model, { keepGoing: true });
  expect(result.failure?.error).toBeUndefined();
  return verdictsOf(result);
};

const initial = () => ({ set: new Set(), map: new Map(), rows: [{ v: 0 }], inner: { a: 0, b: 0 }, seen: false });
const grow = (data) => {
  data.set.add(data.set.size);
  data.map.set(data.map.size, 0);
  data.rows[0].v++;
  data.inner.b++;
};

/** Each is false until the data has grown twice, so that no early run shows what it depends on. */
const LOOKS = {
  "structuredClone of a Set": (data) => structuredClone(data.set).size === 2,
  "structuredClone of a Map": (data) => structuredClone(data.map).size === 2,
  "structuredClone of it all": (data) => structuredClone(data).rows[0].v === 2,
  "a caught structuredClone": (data) => {
    try {
      return structuredClone(data.set).size === 2;
    } catch {
      return false;
    }
  },
  "v8.serialize": (data) => deserialize(serialize(data.inner)).b === 2,
  "isDeepStrictEqual on a Set": (data) => isDeepStrictEqual(data.set, new Set([0, 1])),
  "isDeepStrictEqual on a Map": (data) => isDeepStrictEqual(data.map, new Map([[0, 0]]).set(1, 0)),
  "isDeepStrictEqual on a record": (data) => isDeepStrictEqual(data.inner, { a: 0, b: 2 }),
  "isDeepStrictEqual on an array": (data) => isDeepStrictEqual(data.rows, [{ v: 2 }]),
  equal: (data) => equal(data.set, new Set([1, 0])),
  "util.inspect": (data) => inspect(data.set) === "Set(2) { 0, 1 }" && inspect(data.inner) === "{ a: 0, b: 2 }",
  "util.types": (data) => types.isSet(data.set) && data.set.size === 2,
  "a borrowed method": (data) => Set.prototype.has.call(data.set, 1),
  "a descriptor": (data) => Object.getOwnPropertyDescriptor(data.inner, "b").value === 2,
  "a tag": (data) => Object.prototype.toString.call(data.map) === "[object Map]" && data.map.size === 2,
};

const growing = { budget: 2, run: grow };
const noting = (look) => (data) => void (data.seen = look(data));
const node = (actions) => ({ n: role({ init: initial, actions }) });
const stateOf = ({ nodes }) => nodes.n[0].state;
const unseen = (dataOf) => ({ p: always((world) => !dataOf(world).seen) });

const PLACES = {
  "a machine's property": [
    2,
    (look) =>
      machine({ init: initial() })
        .action("grow", growing)
        .properties({ p: always((s) => !look(s)) }),
  ],
  "a machine's guard": [
    3,
    (look) =>
      machine({ init: initial() })
        .action("grow", growing)
        .action("look", { when: look, run: noting(() => true) })
        .properties(unseen((s) => s)),
  ],
  "a machine's handler": [
    3,
    (look) =>
      machine({ init: initial() })
        .action("grow", growing)
        .action("look", { run: noting(look) })
        .properties(unseen((s) => s)),
  ],
  "a node's handler": [
    3,
    (look) => cluster({ roles: node({ growing, look: { run: noting(look) } }) }).properties(unseen(stateOf)),
  ],
  "a node's guard": [
    3,
    (look) =>
      cluster({ roles: node({ growing, look: { when: look, run: noting(() => true) } }) }).properties(unseen(stateOf)),
  ],
  "a cluster's property": [
    2,
    (look) => cluster({ roles: node({ growing }) }).properties({ p: always((world) => !look(stateOf(world))) }),
  ],
  "a step property": [
    2,
    (look) => cluster({ roles: node({ growing }) }).properties({ p: everyStep(({ after }) => !look(stateOf(after))) }),
  ],
  "an observer": [
    2,
    (look) =>
      cluster({ roles: node({ growing }), ghost: initial() })
        .observe((ghost) => void (grow(ghost), noting(look)(ghost)))
        .properties(unseen(({ ghost }) => ghost)),
  ],
};

describe.for(Object.keys(PLACES))("in %s", (place) => {
  const [steps, build] = PLACES[place];
  test.for(Object.keys(LOOKS))("%s sees the data", async (look) => {
    expect(await verdicts(build(LOOKS[look]))).toEqual({ p: `violated in ${steps}` });
  });
});

test("what a handler or a property prints is the data alone", async () => {
  const printed = new Set();
  const print = (value) => void printed.add(inspect(value, { breakLength: Infinity }));
  const init = () => ({ ids: new Set([1, 2]), log: [0] });
  await explore(machine({ init: init() }).action("print", { run: print }).properties(fine));
  const n = role({ init, actions: { print: { run: (me) => print(me) } } });
  await explore(cluster({ roles: { n } }).properties({ p: always(({ nodes }) => !print(nodes.n[0])) }));
  const state = expect.stringMatching(
    /^(\{ id: 'n', up: true, state: )?\{ ids: Set\(2\) \{ \d, \d \}, log: \[ 0 \] \}/,
  );
  expect(printed.size).toBeGreaterThan(1);
  for (const text of printed) expect(text).toEqual(state);
});

describe("across a step", () => {
  const init = () => ({ log: [{ v: 1 }], fixed: [{ v: 0 }, { v: 0 }], set: new Set(), n: 0 });
  const actions = {
    tick: { budget: 1, run: (s) => void s.n++ },
    put: { budget: 2, run: (s) => void (s.fixed[0].v = 1) },
    add: { budget: 2, run: (s) => void s.set.add(1) },
    push: { budget: 1, run: (s) => void s.log.unshift({ v: 2 }) },
  };
  const claims = (dataOf) => {
    const ofBoth = (claim) => everyStep(({ before, after }) => claim(dataOf(before), dataOf(after)));
    const sameIffEqual = (partOf) =>
      ofBoth((one, other) => (partOf(one) === partOf(other)) === equal(partOf(one), partOf(other)));
    return {
      whole: sameIffEqual((s) => s),
      log: sameIffEqual((s) => s.log),
      row: sameIffEqual((s) => s.fixed[0]),
      set: sameIffEqual((s) => s.set),
      moved: ofBoth((one, other) => one.log.every((entry) => other.log.includes(entry))),
      changes: ofBoth((one, other) => one.set === other.set),
    };
  };
  const expected = {
    whole: "holds",
    log: "holds",
    row: "holds",
    set: "holds",
    moved: "holds",
    changes: "violated in 1",
  };

  test("a part of a machine is the same object exactly when it is unchanged", async () => {
    const model = Object.entries(actions).reduce((built, action) => built.action(...action), machine({ init: init() }));
    expect(await verdicts(model.properties(claims((s) => s)))).toEqual(expected);
  });

  test("a part of a node is the same object exactly when it is unchanged, in a crash too", async () => {
    const model = cluster({ roles: { n: role({ init, actions, durable: ["log"] }) }, faults: { restarts: 1 } });
    expect(await verdicts(model.properties(claims(stateOf)))).toEqual(expected);
  });
});

describe.for([
  [
    "a machine",
    (init, run, p) =>
      machine({ init: init() })
        .action("go", { budget: 3, run })
        .properties({ p: always(p) }),
  ],
  [
    "a node",
    (init, run, p) =>
      cluster({ roles: { n: role({ init, actions: { go: { budget: 3, run } } }) } }).properties({
        p: always((world) => p(stateOf(world))),
      }),
  ],
])("in %s", ([, build]) => {
  test("a Set finds and deletes an equal record", async () => {
    const toggle = (s) => void (s.set.delete({ k: 1 }) ? s.deleted++ : s.set.add({ k: 1 }));
    const model = build(
      () => ({ set: new Set(), deleted: 0 }),
      toggle,
      (s) => !(s.set.has({ k: 1 }) && s.deleted > 0),
    );
    expect(await verdicts(model)).toEqual({ p: "violated in 3" });
  });

  test("a Map's bound set finds an equal key that it has just been given", async () => {
    const putTwice = (s) => {
      const put = s.map.set.bind(s.map);
      for (const value of [1, 2]) put([1, 2], value);
    };
    const model = build(
      () => ({ map: new Map() }),
      putTwice,
      (s) => s.map.get([1, 2]) !== 2,
    );
    expect(await verdicts(model)).toEqual({ p: "violated in 1" });
  });

  test("a Map gets and sets under an equal key", async () => {
    const tally = (s) => void s.map.set([1, 2], (s.map.get([1, 2]) ?? 0) + 1);
    expect(
      await verdicts(
        build(
          () => ({ map: new Map() }),
          tally,
          (s) => s.map.get([1, 2]) !== 3,
        ),
      ),
    ).toEqual({ p: "violated in 3" });
  });

  test("-0 written over 0 is a change", async () => {
    const model = build(
      () => ({ map: new Map([[1, 0]]) }),
      (s) => void s.map.set(1, -0),
      (s) => Object.is(s.map.get(1), 0),
    );
    expect(await verdicts(model)).toEqual({ p: "violated in 1" });
  });

  test("a hole in an array stays one", async () => {
    const model = build(
      () => ({ log: [] }),
      (s) => void (s.log[2] = "x"),
      (s) => s.log.every((entry) => entry === "x"),
    );
    expect(await verdicts(model)).toEqual({ p: "holds" });
  });

  test.for([
    [
      "a getter",
      (s) =>
        void (s.held = {
          get v() {
            return 1;
          },
        }),
    ],
    ["an array with a named property", (s) => void (s.held = Object.assign([], { top: 1 }))],
    ["an instance of Bag", (s) => void (s.held = new (class Bag extends Set {})())],
  ])("%s is refused", async ([named, run]) => {
    const { failure } = await explore(
      build(
        () => ({ held: { v: 0 } }),
        run,
        () => true,
      ),
    );
    expect(failure?.error.message).toContain(`${named} is not plain data`);
  });
});

describe.for([
  [
    "a machine",
    (init, run, holds) =>
      machine({ init: init() })
        .action("act", { budget: 2, run })
        .properties({ p: always(holds) }),
  ],
  [
    "a node",
    (init, run, holds) =>
      cluster({ roles: { n: role({ init, actions: { act: { budget: 2, run } } }) } }).properties({
        p: always((world) => holds(stateOf(world))),
      }),
  ],
])("in %s", ([, modelOf]) => {
  test.for([
    ["from the start", () => Object.assign(Object.create(null), { a: 0 }), (data) => void data.table.a++],
    [
      "in place of a plain one",
      () => ({ a: 2 }),
      (data) => void (data.table = Object.assign(Object.create(null), data.table)),
    ],
  ])("a record with no prototype inherits nothing, %s", async ([, table, run]) => {
    const model = modelOf(
      () => ({ table: table() }),
      run,
      (data) => data.table.a < 2 || "toString" in data.table,
    );
    expect((await verdicts(model)).p).toMatch(/^violated/);
  });

  test.for([
    ["a key that is not enumerable", (data) => void Object.defineProperty(data.inner, "c", { value: 1 })],
    ["a property of a Map", (data) => void (data.map.key = 1)],
    ["a property of a Set", (data) => void (data.set.key = 1)],
  ])("%s is refused", async ([, run]) => {
    const { failure } = await explore(modelOf(initial, run, () => true));
    expect(failure.error.message).toMatch(/is not plain data/);
  });
});

test("an observer or a property that uses up a step's events leaves them for the next", async () => {
  const model = cluster({ roles: node({ act: { run: (_, { emit }) => emit("done") } }), ghost: {} })
    .observe((_, { events }) => void events.pop())
    .properties({
      first: everyStep(({ events }) => events.pop() !== 0),
      silent: everyStep(({ events }) => events.length === 0),
    });
  expect(await verdicts(model)).toEqual({ first: "holds", silent: "violated in 1" });
});

test("a Map finds an equal key in the step that added it, even if that step is never kept", async () => {
  const run = ({ map }, _, { cut }) => void (map.set({ k: 1 }, 0).has({ k: 1 }) && cut("found"));
  const model = machine({ init: { map: new Map(), n: 0 } })
    .action("idle", { run: (s) => void (s.n = 1) })
    .action("add", { run });
  expect(await explore(model.properties(fine))).toMatchObject({ states: 2, cuts: { found: 2 } });
});
