import { always, atQuiescence, eventually, everyStep, machine, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { verdictsOf } from "../oracle/every-tuning.js";

const grid = (top) =>
  machine({ init: { x: 0, y: 0 } }).action("raise", {
    each: ["x", "y"],
    fair: "weak",
    when: (state, axis) => state[axis] < top,
    run: (state, axis) => void state[axis]++,
  });

const endless = grid(Infinity).properties({
  state: always(() => true),
  step: everyStep(() => true),
  witness: sometimes(() => false),
  rest: atQuiescence(() => false),
  live: eventually(() => false),
});

test.for([
  ["max-states", () => ({ maxStates: 1000 })],
  ["max-depth", () => ({ maxDepth: 10 })],
  ["timeout", () => ({ timeoutSeconds: 0.1 })],
  ["max-memory", () => ({ maxMemoryMiB: 1 })],
  ["interrupt", () => ({ signal: AbortSignal.timeout(50) })],
  ["interrupt", () => ({ signal: AbortSignal.abort() })],
])("a search ended by %s decides nothing", async ([stoppedBy, limits]) => {
  const result = await explore(endless, { keepGoing: true, workers: 1, ...limits() });
  expect(result.stoppedBy).toBe(stoppedBy);
  expect(result.failure).toBeUndefined();
  expect(new Set(Object.values(verdictsOf(result)))).toEqual(new Set(["undecided"]));
});

test("a limit on states gives the same counts on any number of threads", async () => {
  const model = grid(Infinity).properties({ fine: always(() => true) });
  const counts = [];
  for (const workers of [1, 2, 3]) {
    const { states, transitions, depth } = await explore(model, {
      maxStates: 500,
      workers,
      tuning: { threadsFrom: 0 },
    });
    counts.push({ states, transitions, depth });
  }
  expect(counts).toEqual([counts[0], counts[0], counts[0]]);
});

test("a limit that the model just fits leaves the search complete, and one less does not", async () => {
  const model = grid(2).properties({ fine: always(() => true) });
  expect(verdictsOf(await explore(model, { maxStates: 9 }))).toEqual({ fine: "holds" });
  expect(verdictsOf(await explore(model, { maxStates: 8 }))).toEqual({ fine: "undecided" });
  expect(verdictsOf(await explore(model, { maxDepth: 4 }))).toEqual({ fine: "holds" });
  expect(verdictsOf(await explore(model, { maxDepth: 3 }))).toEqual({ fine: "undecided" });
});

test("a violation at the depth limit is reported, and one past it is not", async () => {
  const model = grid(9).properties({ near: always(({ x }) => x < 3), far: always(({ x }) => x < 4) });
  const result = await explore(model, { maxDepth: 3, keepGoing: true });
  expect(verdictsOf(result)).toEqual({ near: "violated in 3", far: "undecided" });
});

test("a search stops with the level of its first violation, unless it is to keep going", async () => {
  const model = grid(4).properties({
    x: always(({ x }) => x < 2),
    y: always(({ y }) => y < 2),
    later: always(({ x }) => x < 4),
    never: always(() => true),
  });
  const first = { x: "violated in 2", y: "violated in 2" };
  const stopped = await explore(model);
  expect(stopped.stoppedBy).toBe("violation");
  expect(verdictsOf(stopped)).toEqual({ ...first, later: "undecided", never: "undecided" });
  const whole = await explore(model, { keepGoing: true });
  expect(verdictsOf(whole)).toEqual({ ...first, later: "violated in 4", never: "holds" });
});

test("a stopped search names the part of the state that kept growing", async () => {
  const model = machine({ init: { flag: false, history: [] } })
    .action("note", { run: (state) => void state.history.push((state.flag = !state.flag)) })
    .properties({ fine: always(() => true) });
  expect((await explore(model, { maxStates: 50 })).growing[0].part).toMatch(/history/);
});

test("only the chosen properties are run", async () => {
  const model = grid(1).properties({ fine: always(() => true), broken: always(() => JSON.parse("{")) });
  expect(verdictsOf(await explore(model, { properties: ["fine"] }))).toEqual({ fine: "holds" });
});

const tossing = (coins) =>
  machine({ init: { heads: -1 } })
    .action("toss", {
      when: ({ heads }) => heads < 0,
      run: (state, _, { choose }) =>
        void (state.heads = Array.from({ length: coins }).filter(() => choose([0, 1])).length),
    })
    .properties({ fine: always(() => true) });

test("a step with more branches than can be listed is refused, with the way there", async () => {
  const { failure } = await explore(tossing(30));
  expect(failure.error.message).toMatch(/toss can go more than 1,048,576 ways/);
  expect(failure.route.moves).toEqual([]);
});

test("a step whose first branches are long is not taken for one with too many", async () => {
  const run = (state, _, { choose }) => {
    for (let coin = 0; coin < 30; coin++) if (choose([false, true])) return;
    for (let coin = 0; coin < 12; coin++) state.done = choose([true, true]);
  };
  const model = machine({ init: { done: false } }).action("toss", { when: ({ done }) => !done, run });
  expect(await explore(model, { tuning: { freeLeaves: 0 } })).toMatchObject({ states: 2, failure: undefined });
});

test("a time limit ends a search in the middle of one step's branches", async () => {
  expect(await explore(tossing(20), { timeoutSeconds: 0.5 })).toMatchObject({ stoppedBy: "timeout", states: 1 });
});
