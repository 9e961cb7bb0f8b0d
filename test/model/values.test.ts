import { always, cluster, machine, protocol } from "everyrun";
import fc from "fast-check";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { encode } from "../../src/values/encode.js";
import { snapshot } from "../../src/values/snapshot.js";
import { exploreEveryWay } from "../oracle/every-tuning.js";
import { text } from "../oracle/naive/values.js";

const anything = { fine: always(() => true) };
const withProto = (value) => Object.fromEntries([["__proto__", value]]);

const DIFFERENT = () => [
  ...[0, -0, NaN, null, undefined, false, "", 1, "1", 1n, "1n", "null", "undefined", Infinity, "NaN"],
  ...[
    {},
    { a: undefined },
    { a: null },
    { a: 0 },
    { a: -0 },
    { 0: 1 },
    withProto(1),
    withProto({}),
    withProto({ a: 0 }),
  ],
  ...[
    [],
    [undefined],
    [null],
    [1],
    ["1"],
    [1, 2],
    [2, 1],
    ["1,2"],
    [[1], 2],
    [[1, 2]],
    { 'a":1,"b': 2 },
    { a: 1, b: 2 },
  ],
  ...[new Set(), new Set([1]), new Set(["1"]), new Set([NaN]), new Set([null]), new Set([[1, 2]]), new Set([1, 2])],
  ...[new Map(), new Map([[1, 2]]), new Map([["1", 2]]), new Map([[1, undefined]]), new Map([[{ a: 0 }, 2]])],
];

const SAME = () => [
  {
    a: new Set([1, 2]),
    b: new Map([
      [1, 1],
      [2, 2],
    ]),
    c: new Set([{ x: 1 }]),
  },
  {
    c: new Set([{ x: 1 }, { x: 1 }]),
    b: new Map([
      [2, 2],
      [1, 1],
    ]),
    a: new Set([2, 1]),
  },
];

/** Models that go from any of the values to any other, holding the value in different places. */
const HOLDERS = {
  "a machine's field": (values) =>
    machine({ init: { held: values()[0] } }).action("set", {
      run: (s, _, { choose }) => void (s.held = choose(values())),
    }),
  "a member of a machine's set": (values) =>
    machine({ init: { held: new Set([[values()[0]]]) } }).action("set", {
      run: (state, _, { choose }) => void (state.held = new Set([[choose(values())]])),
    }),
  "a node's field": (values) => {
    const set = { run: (me, { choose }) => void (me.held = choose(values())) };
    return cluster({ roles: { node: protocol().role({ init: () => ({ held: values()[0] }), actions: { set } }) } });
  },
  "a message": (values) => {
    const post = (_, { self, send, choose }) => send(self, { type: "HOLD", held: choose(values()) });
    const node = protocol().role({
      init: () => ({}),
      start: post,
      on: { HOLD: (me, _, context) => post(me, context) },
    });
    return cluster({ roles: { node }, network: { order: "unordered" } });
  },
};

test.for(Object.keys(HOLDERS))("values are told apart by their contents alone in %s", async (place) => {
  const statesOf = async (values) => (await explore(HOLDERS[place](values).properties(anything))).states;
  expect(await statesOf(DIFFERENT)).toBe(DIFFERENT().length);
  expect(await statesOf(SAME)).toBe(1);
});

test("two random values have the same encoding exactly when the naive explorer takes them for equal", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, -0, "0", NaN, null, undefined, 0n, ",", '"'),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.array(tie("value"), { maxLength: 2 }).map((members) => new Set(members)),
      fc.array(tie("value"), { maxLength: 2 }).map((items) => new Map(items.entries())),
      fc.dictionary(fc.constantFrom("0", "a", "__proto__"), tie("value"), { maxKeys: 2 }),
    ),
  }));
  const values = fc.sample(value, { seed: 1, numRuns: 3000 });
  const distinct = (keyOf) => new Set(values.map((each) => keyOf(each))).size;
  expect(distinct(encode)).toBe(distinct(text));
  expect(distinct((each) => encode(each) + text(snapshot(each)))).toBe(distinct(text));
});

test("parts that were one object in a step are two in the next", async () => {
  const model = machine({ init: { left: { v: 0 }, right: { v: 1 } } })
    .action("alias", { budget: 1, run: (state) => void (state.left = state.right) })
    .action("change", { when: ({ left }) => left.v === 1, run: ({ left }) => void (left.v = 2) })
    .properties({ apart: always(({ right }) => right.v === 1) });
  expect(await exploreEveryWay(model)).toMatchObject({ states: 3, findings: [{ verdict: "holds" }] });
});

const cycle = {};
cycle.self = cycle;

test.for([
  ["a function", () => 0],
  ["an instance of RegExp", /x/],
  ["an instance of Box", new (class Box {})()],
  ["a symbol", Symbol()],
  ["a cycle", cycle],
])("a state that holds %s is refused", async ([named, value]) => {
  const put = (state) => void (state.held = value);
  const node = protocol().role({ init: () => ({ held: null }), actions: { put: { run: put } } });
  for (const model of [machine({ init: { held: null } }).action("put", { run: put }), cluster({ roles: { node } })]) {
    const { failure } = await explore(model.properties(anything));
    expect(failure?.error.message).toContain(named);
  }
});
