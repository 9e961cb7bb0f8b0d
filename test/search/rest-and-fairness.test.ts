import { alwaysEventually, atQuiescence, cluster, eventually, leadsTo, machine, protocol } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";
import { arrows } from "./arrows.js";

const { role } = protocol();

const verdictOf = async (model, property) => verdictsOf(await exploreEveryWay(model.properties({ property }))).property;
const [weak, strong, optional] = [{ fair: "weak" }, { fair: "strong" }, { optional: true }];

test("a cycle with a way out is not at rest, and every state of one without is", async () => {
  const model = arrows({ step: ["0>1 1>0 1>2 2>3 3>4 4>2"] });
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x >= 2),
    ),
  ).toBe("holds");
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x !== 4),
    ),
  ).toBe("violated in 4");
});

test("a system rests before an optional step, and again after it", async () => {
  const model = arrows({ step: ["0>1 2>3"], command: ["1>2", optional] });
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x !== 1),
    ),
  ).toBe("violated in 1");
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x !== 3),
    ),
  ).toBe("violated in 3");
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x % 2 === 1),
    ),
  ).toBe("holds");
});

test("an optional step does not close a cycle", async () => {
  const model = arrows({ command: ["0>1", optional], step: ["1>0"] });
  expect(
    await verdictOf(
      model,
      atQuiescence(({ x }) => x === 0),
    ),
  ).toBe("holds");
});

test("a bound is not rest, unless only an optional step runs into it", async () => {
  const atTwo = (options) =>
    arrows({ step: ["0>1 0>2 2>3 3>2"], on: ["3>4", options] }).bounds({ low: ({ x }) => x < 4 });
  expect(
    await verdictOf(
      atTwo({}),
      atQuiescence(({ x }) => x === 1),
    ),
  ).toBe("holds");
  expect(
    await verdictOf(
      atTwo(optional),
      atQuiescence(({ x }) => x === 1),
    ),
  ).toBe("violated in 1");
});

test("a spec that never comes to rest is broken, and does not pass", async () => {
  const model = arrows({ step: ["0>1 1>2"] }).bounds({ low: ({ x }) => x < 2 });
  const result = await exploreEveryWay(model.properties({ settled: atQuiescence(() => true) }));
  expect(result.failure?.error.message).toMatch(/settled/);
  expect(verdictsOf(result)).toEqual({ settled: "undecided" });
});

test("pings that never stop come to rest, but not while a restart or a heal is due", async () => {
  const ping = { run: (_, { broadcast }) => broadcast({ type: "PING" }) };
  const node = { ...role({ init: () => ({}), on: { PING() {} }, actions: { ping } }), count: 2, symmetric: true };
  const model = cluster({ roles: { node }, network: { coalesce: ["PING"] }, faults: { restarts: 1, partitions: 1 } });
  const isWhole = (world) => world.nodes.node.every(({ up }) => up) && world.connected("node1", "node2");
  expect(await verdictOf(model, atQuiescence(isWhole))).toBe("holds");
  expect(
    await verdictOf(
      model,
      atQuiescence((world) => world.inFlight().length < 2),
    ),
  ).toBe("violated in 2");
});

test("a way out that comes and goes is taken only under strong fairness", async () => {
  const leaving = (options) => arrows({ spin: ["0>1 1>0", weak], leave: ["1>2 1>3", options] });
  expect(
    await verdictOf(
      leaving(weak),
      eventually(({ x }) => x >= 2),
    ),
  ).toMatch("violated");
  expect(
    await verdictOf(
      leaving(strong),
      eventually(({ x }) => x >= 2),
    ),
  ).toBe("holds");
});

test("a fair loop is found inside a larger one that strong fairness rules out", async () => {
  const model = arrows({ spin: ["0>1 1>0 1>2 2>1 2>3 3>2", weak], leave: ["0>4", strong], flee: ["1>4", strong] });
  expect(
    await verdictOf(
      model,
      eventually(({ x }) => x === 4),
    ),
  ).toMatch("violated");
});

test("a loop is printed with a turn for every fair action", async () => {
  const model = arrows({ left: ["0>1 1>0 2>0", weak], right: ["0>2 1>2 2>1", weak] });
  expect(
    await verdictOf(
      model,
      alwaysEventually(({ x }) => x === 3),
    ),
  ).toMatch("violated");
});

test("a run that ends at a bound is no counterexample", async () => {
  const model = arrows({ step: ["0>1 1>2 1>3", weak] }).bounds({ low: ({ x }) => x < 3 });
  expect(
    await verdictOf(
      model,
      eventually(({ x }) => x === 2),
    ),
  ).toBe("holds");
});

test("a state that every run passes once satisfies eventually, and not alwaysEventually", async () => {
  const model = arrows({ step: ["0>1 1>2", weak] });
  expect(
    await verdictOf(
      model,
      eventually(({ x }) => x === 1),
    ),
  ).toBe("holds");
  expect(
    await verdictOf(
      model,
      alwaysEventually(({ x }) => x === 1),
    ),
  ).toBe("violated in 2");
});

test("leadsTo counts a goal that holds at once, and not one that held before", async () => {
  const model = arrows({ step: ["0>1 1>2 2>3", weak] });
  const at = (wanted) => (state) => state.x === wanted;
  expect(await verdictOf(model, leadsTo(at(1), at(1)))).toBe("holds");
  expect(await verdictOf(model, leadsTo(at(1), at(2)))).toBe("holds");
  expect(await verdictOf(model, leadsTo(at(2), at(1)))).toBe("violated in 3");
});

test("a cycle of 30,000 states meets no recursion limit", async () => {
  const model = machine({ init: { x: 0 } })
    .action("turn", { fair: "weak", run: (state) => void (state.x = (state.x + 1) % 30_000) })
    .properties({ returns: alwaysEventually(({ x }) => x === 0), low: atQuiescence(({ x }) => x < 29_999) });
  expect(verdictsOf(await explore(model, { keepGoing: true }))).toEqual({ returns: "holds", low: "violated in 29999" });
});
