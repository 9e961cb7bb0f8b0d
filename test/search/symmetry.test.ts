import { types } from "node:util";
import { always, atQuiescence, cluster, count, everyStep, machine, protocol } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";

const { role } = protocol();
const IDS = ["a", "b", "c"];
const zeros = (ids) => Object.fromEntries(ids.map((id) => [id, 0]));
const anything = { fine: always(() => true) };

const climbers = (ids = IDS, init = {}) =>
  machine({ init: { at: zeros(ids), mark: null, ...init }, symmetric: [ids] }).action("climb", {
    each: ids,
    when: ({ at }, id) => at[id] < 2,
    run: ({ at }, id) => void at[id]++,
  });

const nodes = (node, rest = {}) => cluster({ roles: { n: { ...role(node), count: 3, symmetric: true } }, ...rest });
const idle = { init: () => ({}) };

const ASYMMETRIC = {
  "an initial state that names a node": climbers(IDS, { mark: "b" }),
  "an action for only some nodes": climbers().action("mark", { each: ["a", "b"], run: (s, id) => void (s.mark = id) }),
  "a guard that singles a node out, late": climbers().action("mark", {
    each: IDS,
    when: ({ at }, id) => at[id] === 2 && id !== "c",
    run: (state, id) => void (state.mark = id),
  }),
  "a tie broken by name": climbers().action("mark", {
    run: (state) => void (state.mark = IDS.find((id) => state.at[id] === 2) ?? null),
  }),
  "a name inside a longer string": climbers().action("mark", { each: IDS, run: (s, id) => void (s.mark = `by ${id}`) }),
  "a node's position": climbers().action("mark", { each: IDS, run: (s, id) => void (s.mark = IDS.indexOf(id)) }),
  "a ring, which survives rotation": climbers().action("mark", {
    each: IDS,
    run: (state, id) => void (state.mark = IDS[(IDS.indexOf(id) + 1) % 3]),
  }),
  ...Object.fromEntries(
    ["012", "021", "102", "120", "201", "210"].map((heights) => [
      `a property that fails only at heights ${heights}`,
      climbers().properties({ odd: always(({ at }) => IDS.map((id) => at[id]).join("") !== heights) }),
    ]),
  ),
  ...Object.fromEntries(
    ["a", "b"].map((special) => [
      `a step that writes every node's field and reads only ${special}'s`,
      machine({ init: { on: zeros(["a", "b"]) }, symmetric: [["a", "b"]] }).action("light", {
        run(state, _, { choose }) {
          if (state.on[special] === 0) state.on = zeros(["a", "b"]);
          state.on[choose(["a", "b"])] = 1;
        },
      }),
    ]),
  ),
  "a quantifier that skips a node": climbers().properties({
    odd: always(({ at }) => count(["a", "b"], (id) => at[id] === 2) < 2),
  }),
  "a step property about one node": climbers().properties({ odd: everyStep(({ subject }) => subject !== "c") }),
  "a bound on one node": climbers().bounds({ low: ({ at }) => at.b < 2 }),
  "an assumption about one node": climbers().assume({
    late: ({ before, subject }) => subject !== "a" || before.at.b > 0,
  }),
  "a crash of one node only": nodes(idle, { faults: { crashes: { budget: 1, nodes: ["n2"] } } }),
  "a partition of one node only": nodes(idle, { faults: { partitions: { budget: 1, sides: [["n3"]] } } }),
  "a loss on some links only": nodes(idle, { faults: { losses: { budget: 1, links: ({ from, to }) => from < to } } }),
  "a message to the first peer": nodes({
    ...idle,
    on: { HELLO() {} },
    actions: { greet: { budget: 1, run: (_, { peers, send }) => send(peers()[0], { type: "HELLO" }) } },
  }),
};

test.for(Object.keys(ASYMMETRIC))("a spec with %s is refused, and gets no verdict", async (name) => {
  const model = ASYMMETRIC[name].properties(anything);
  for (const tuning of [{}, { freeLeaves: 0 }]) {
    const result = await explore(model, { keepGoing: true, tuning });
    expect(result.failure?.error.message).toMatch(/not symmetric/);
    expect(verdictsOf(result).fine).toBe("undecided");
  }
  expect(verdictsOf(await exploreEveryWay(model, { symmetry: false })).fine).toBe("holds");
});

test("a throw that depends on a name is either reached by its route or reported as asymmetry", async () => {
  for (const id of IDS) {
    const check = ({ at }) => void (at[id] === 1 && JSON.parse("{"));
    const { failure } = await explore(climbers().action("check", { run: check }).properties(anything));
    // A route's first step is a's, and the second is the check.
    const account = `${failure.route.moves.length} steps: ${failure.error.message}`;
    expect(account).toMatch(/^2 steps: action check threw|^1 steps: The spec is not symmetric/);
  }
});

test("a step that needs plain values gets them in its whole orbit", async () => {
  const model = climbers().action("mark", { each: IDS, run: (state) => void (state.mark = types.isProxy(state.at)) });
  expect(await explore(model.properties(anything))).toMatchObject({ states: 20, symmetry: true, failure: undefined });
});

test("a loop that stops at the first match is symmetric if its answer is", async () => {
  const model = climbers().properties({ low: always(({ at }) => !IDS.every((id) => at[id] === 2)) });
  const result = await exploreEveryWay(model);
  expect([result.states, verdictsOf(result)]).toEqual([10, { low: "violated in 6" }]);
});

test.for([
  ["Map", (to) => new Map(to.map((id, at) => [IDS[at], id]))],
  ["record", (to) => Object.fromEntries(to.map((id, at) => [IDS[at], id]))],
  ["Set of pairs", (to) => new Set(to.map((id, at) => [IDS[at], id]))],
])("the 27 functions on three nodes fall into 7 classes when held in a %s", async ([, hold]) => {
  const run = (state, _, { choose }) => void (state.next = hold(IDS.map(() => choose(IDS))));
  const model = machine({ init: { next: hold(IDS) }, symmetric: [IDS] }).action("point", { run });
  expect((await exploreEveryWay(model.properties(anything))).states).toBe(7);
});

test("nodes that look alike from where they stand are still told apart exactly", async () => {
  const ids = ["a", "b", "c", "d"];
  const pairs = ids.flatMap((from) => ids.flatMap((to) => (from === to ? [] : [[from, to]])));
  const model = machine({ init: { arcs: new Set() }, symmetric: [ids] })
    .action("draw", { each: pairs, run: ({ arcs }, pair) => void arcs.add(pair) })
    .properties(anything);
  // The number of directed graphs on four unlabelled nodes.
  expect((await explore(model)).states).toBe(218);
});

test("a class keeps its representative when a field that never changed begins to", async () => {
  // Representatives are picked by hashes, so try several names for the field.
  for (const late of ["b1", "b2", "b3", "b4", "b5", "b6"]) {
    const model = machine({ init: { at: zeros(IDS), [late]: zeros(IDS) }, symmetric: [IDS] })
      .action("turn", { each: IDS, run: ({ at }, id) => void (at[id] = (at[id] + 1) % 3) })
      .action("mark", {
        each: IDS,
        when: ({ at }) => count(IDS, (id) => at[id] > 0) === 3,
        run: (state, id) => void (state[late][id] = 1),
      });
    // Three nodes, each in one of six local states.
    expect((await explore(model.properties(anything))).states).toBe(56);
  }
});

test("two symmetric groups are never mixed", async () => {
  const [left, right] = [
    ["a", "b"],
    ["c", "d"],
  ];
  const model = machine({ init: { at: zeros([...left, ...right]) }, symmetric: [left, right] })
    .action("flip", { each: [...left, ...right], run: ({ at }, id) => void (at[id] = 1 - at[id]) })
    .properties(anything);
  expect((await exploreEveryWay(model)).states).toBe(9);
});

test("a step to a permutation of its own state is a step, and is judged before renaming", async () => {
  const model = machine({ inits: IDS.map((holder) => ({ holder })), symmetric: [IDS] })
    .action("pass", { each: IDS, run: (state, id) => void (state.holder = id) })
    .properties({
      stays: everyStep(({ before, after }) => before.holder === after.holder),
      held: atQuiescence(({ holder }) => IDS.includes(holder)),
    });
  const result = await exploreEveryWay(model);
  expect([result.states, verdictsOf(result)]).toEqual([1, { stays: "violated in 1", held: "holds" }]);
});
