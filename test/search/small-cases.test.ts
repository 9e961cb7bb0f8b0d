/** Small models that other checkers have got wrong. Every route here is also replayed on the naive explorer's graph. */
import { always, alwaysEventually, atQuiescence, cluster, eventually, eventuallyAlways } from "everyrun";
import { everyStep, machine, protocol, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";
import { exploreNaively } from "../oracle/naive/explore.js";
import { follow } from "../oracle/routes.js";

const { role } = protocol();
const counter = () => machine({ init: { x: 0 } });
const increment = (state) => void state.x++;

function statesOn(model, route) {
  return follow(model, exploreNaively(model), route)[0].map(({ to }) => to.state.data);
}

test("a fair cycle through even numbers never gets odd, and the loop leaves out its way in", async () => {
  const model = counter()
    .action("step", { fair: "weak", run: (state) => void (state.x = state.x === 2 ? 4 : 2) })
    .properties({ odd: eventually(({ x }) => x % 2 === 1) });
  const [{ verdict, route }] = (await exploreEveryWay(model)).findings;
  expect([verdict, route.loopFrom]).toEqual(["violated", 1]);
  expect(statesOn(model, route).map(({ x }) => x)).toEqual([0, 2, 4, 2]);
});

test("a single step need not happen until it is fair", async () => {
  const withFairness = (fair) =>
    counter()
      .action("step", { fair, when: ({ x }) => x === 0, run: increment })
      .properties({ one: eventually(({ x }) => x === 1) });
  const [unfair] = (await exploreEveryWay(withFairness(undefined))).findings;
  expect(unfair).toMatchObject({ verdict: "violated", route: { moves: [], loopFrom: 0 } });
  expect(verdictsOf(await exploreEveryWay(withFairness("weak")))).toEqual({ one: "holds" });
});

test("a fair action that may do nothing must still do something", async () => {
  const model = counter()
    .action("maybe", { fair: "weak", when: ({ x }) => x < 3, run: (s, _, { choose }) => void (s.x += choose([0, 1])) })
    .properties({ three: eventually(({ x }) => x === 3) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ three: "holds" });
});

test("the last of two writers decides what stays", async () => {
  const write = (x) => ({ fair: "weak", budget: 1, run: (state) => void (state.x = x) });
  const model = counter()
    .action("P", write(1))
    .action("Q", write(2))
    .properties({ one: eventuallyAlways(({ x }) => x === 1) });
  const [{ route }] = (await exploreEveryWay(model)).findings;
  expect(statesOn(model, route).map(({ x }) => x)).toEqual([0, 1, 2]);
  expect(route.loopFrom).toBe(2);
});

test("weak fairness lets one of two symmetric processes starve, and strong fairness does not", async () => {
  const each = ["first", "second"];
  const lock = (fair) =>
    machine({ init: { holder: null }, symmetric: [each] })
      .action("acquire", { each, fair, when: ({ holder }) => holder === null, run: (s, id) => void (s.holder = id) })
      .action("release", { each, fair, when: ({ holder }, id) => holder === id, run: (s) => void (s.holder = null) })
      .properties({ served: alwaysEventually(({ holder }) => holder === "second") });
  const weak = await exploreEveryWay(lock("weak"));
  expect(weak).toMatchObject({ states: 3, symmetry: false, findings: [{ verdict: "violated" }] });
  expect(verdictsOf(await exploreEveryWay(lock("strong")))).toEqual({ served: "holds" });
});

test("a trace found under symmetry never jumps between the states of an orbit", async () => {
  const each = ["one", "two"];
  const next = { Loading: "Running", Running: "Paused", Paused: "Running" };
  const model = machine({ init: { one: "Loading", two: "Loading" }, symmetric: [each] })
    .action("advance", { each, run: (state, id) => void (state[id] = next[state[id]]) })
    .properties({ awake: always((state) => each.some((id) => state[id] !== "Paused")) });
  expect((await exploreEveryWay(model, { symmetry: false })).states).toBe(9);
  const reduced = await exploreEveryWay(model);
  expect(reduced.states).toBe(6);
  expect(statesOn(model, reduced.findings[0].route).map(({ one, two }) => `${one} ${two}`)).toEqual([
    ...["Loading Loading", "Running Loading", "Paused Loading", "Paused Running", "Paused Paused"],
  ]);
});

test("one idle node that may crash has two states", async () => {
  const model = cluster({ roles: { idle: role({ init: () => ({}) }) }, faults: { crashes: 1 } });
  const result = await exploreEveryWay(model.properties({ up: always(({ nodes }) => nodes.idle[0].up) }));
  expect([result.states, verdictsOf(result)]).toEqual([2, { up: "violated in 1" }]);
});

function receiving(order, types) {
  const sender = role({
    init: () => ({}),
    start: (_, { send }) => types.forEach((type) => send("receiver", { type })),
  });
  const receiver = role({ init: () => ({ got: 0 }), on: { IGNORED() {}, USEFUL: (me) => void me.got++ } });
  return cluster({ roles: { sender, receiver }, network: { order } });
}

test("a message sent twice on an unordered network is delivered twice", async () => {
  const model = receiving("unordered", ["USEFUL", "USEFUL"]).properties({
    twice: atQuiescence(({ nodes }) => nodes.receiver[0].state.got === 2),
  });
  const result = await exploreEveryWay(model);
  expect([result.states, verdictsOf(result)]).toEqual([3, { twice: "holds" }]);
});

test("an ignored message does not block a queue", async () => {
  const model = receiving("fifo", ["IGNORED", "USEFUL"]).properties({
    arrives: sometimes(({ nodes }) => nodes.receiver[0].state.got === 1),
    ignored: everyStep(({ name }) => name !== "USEFUL"),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ arrives: "holds", ignored: "violated in 2" });
});

test("an endless counter searched to depth 4 neither passes nor deadlocks", async () => {
  const model = counter()
    .action("count", { run: increment })
    .properties({ positive: always(({ x }) => x >= 0), "no-deadlock": atQuiescence(() => false) });
  const result = await explore(model, { maxDepth: 4, keepGoing: true });
  expect(result).toMatchObject({ stoppedBy: "max-depth", states: 5, depth: 4 });
  expect(result.failure).toBeUndefined();
  expect(verdictsOf(result)).toEqual({ positive: "undecided", "no-deadlock": "undecided" });
});

test("a counterexample of 20,000 steps is kept whole", async () => {
  const model = counter()
    .action("count", { run: increment })
    .properties({ small: always(({ x }) => x < 20_000) });
  expect(verdictsOf(await explore(model))).toEqual({ small: "violated in 20000" });
});
