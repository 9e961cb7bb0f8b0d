import { always, alwaysEventually, cluster, eventually, eventuallyAlways, leadsTo, machine } from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";

const fine = { fine: always(() => true) };
const counter = (config = { init: { n: 0 } }) =>
  machine(config).action("add", { when: ({ n }) => n < 3, run: (state) => void state.n++ });
const pingers = (faults = {}) =>
  cluster({
    faults,
    roles: {
      peer: {
        count: 2,
        init: () => ({ pinged: false }),
        actions: { ping: { budget: 1, run: (_, { broadcast }) => broadcast({ type: "PING" }) } },
        on: { PING: (me) => void (me.pinged = true) },
      },
    },
  });

describe.each([
  ["a search", (model) => exploreEveryWay(model.properties(fine))],
  ["a simulation", (model) => simulateModel(model.properties(fine), { seed: 1, steps: 20, runs: 50 })],
  ["a simulation of one run", (model) => simulateModel(model.properties(fine), { seed: 1, steps: 20, runs: 1 })],
])("%s", (_, check) => {
  test.each([
    ["one assumption removes every step", counter().assume({ typo: ({ name }) => name === "plus" }), /"typo" removes/],
    [
      "two assumptions remove every step between them",
      counter()
        .action("jump", { run: (state) => void (state.n = 3) })
        .assume({ a: ({ name }) => name !== "add", b: ({ name }) => name !== "jump" }),
      /"a" and the assumption "b" remove/,
    ],
    [
      "only a step that changes nothing is left",
      counter()
        .action("wait", { run() {} })
        .assume({ idle: ({ name }) => name === "wait" }),
      /"idle" removes every step\./,
    ],
    [
      "only faults are left",
      pingers({ restarts: 1 }).assume({ quiet: ({ kind }) => kind !== "action" }),
      /"quiet" removes every step but the faults/,
    ],
    ["a bound cuts every step", counter().bounds({ zero: ({ n }) => n === 0 }), /the bound "zero" removes/],
  ])("is an error if %s", async (_, model, message) => {
    const result = await check(model);
    expect(result.failure.error.message).toMatch(message);
    expect([result.stoppedBy, verdictsOf(result).fine]).toEqual(["error", "undecided"]);
  });

  test.each([
    ["an assumption removes every fault", pingers({ crashes: 1 }).assume({ safe: ({ kind }) => kind !== "crash" })],
    ["an assumption removes the later steps", counter().assume({ once: ({ before }) => before.n === 0 })],
    [
      "some initial states keep their steps",
      counter({ inits: [{ n: 0 }, { n: 1 }, { n: 2 }, { n: 3 }] }).assume({ late: ({ before }) => before.n === 2 }),
    ],
    [
      "the steps that are left only trade symmetric names",
      machine({ inits: [{ holder: "a" }, { holder: "b" }], symmetric: [["a", "b"]] })
        .action("pass", { each: ["a", "b"], run: (state, to) => void (state.holder = to) })
        .assume({ moves: ({ before, after }) => before.holder !== after.holder }),
    ],
    ["there was no step to remove", machine({ init: { n: 0 } }).assume({ never: () => false })],
  ])("is sound if %s", async (_, model) => {
    expect((await check(model)).failure).toBeUndefined();
  });

  test("counts each initial state that a bound cuts, once", async () => {
    const model = counter({ inits: [{ n: 0 }, { n: 8 }, { n: 9 }] }).bounds({ low: ({ n }) => n < 5, any: () => true });
    expect(await check(model)).toMatchObject({ cuts: { low: 2, any: 0 }, initialCuts: { low: 2 } });
  });
});

test("a simulation that only its time limit ends must have tested something too", async () => {
  const model = counter().assume({ never: () => false });
  const { stoppedBy } = await simulateModel(model.properties(fine), { seed: 1, steps: 20, timeoutSeconds: 1 });
  expect(stoppedBy).toBe("error");
});

test("the shares of a simulation count a cut initial state once between them", async () => {
  const model = counter({ inits: [{ n: 0 }, { n: 9 }] }).bounds({ low: ({ n }) => n < 5 });
  const share = (index) =>
    simulateModel(model.properties(fine), { seed: 1, steps: 5, runs: 4, share: { index, count: 2 } });
  expect((await share(0)).cuts.low + (await share(1)).cuts.low).toBe(1);
});

describe("where every fair run ends at a bound", () => {
  const terms = machine({ init: { term: 0 } })
    .action("timeout", { fair: "weak", run: (state) => void state.term++ })
    .bounds({ few: ({ term }) => term <= 3 });
  const at =
    (wanted) =>
    ({ term }) =>
      term === wanted;

  test.each([
    ["a goal that is never met", eventually(at(9))],
    ["a debt that is never paid", leadsTo(at(1), at(9))],
    ["a debt whose goal was met only before it", leadsTo(at(2), at(1))],
    ["a trigger that is never met", leadsTo(at(9), at(1))],
    ["alwaysEventually", alwaysEventually(({ term }) => term % 2 === 0)],
    ["eventuallyAlways", eventuallyAlways(({ term }) => term > 1)],
  ])("%s is never judged", async (_, live) => {
    const result = await exploreEveryWay(terms.properties({ live }));
    expect(result.failure.error.message).toMatch(/"live" was never judged.*bound/);
    expect(verdictsOf(result).live).toBe("undecided");
  });

  test.each([
    ["a goal that is met on the way", eventually(at(2))],
    ["a debt that is paid on the way", leadsTo(at(1), at(3))],
    ["a debt that is paid at once", leadsTo(at(1), at(1))],
  ])("%s holds", async (_, live) => {
    expect(verdictsOf(await exploreEveryWay(terms.properties({ live }))).live).toBe("holds");
  });
});

test("one fair run within the bounds is enough to judge a property of endless runs", async () => {
  const model = machine({ init: { term: 0, isElected: false } })
    .action("timeout", { fair: "weak", when: ({ isElected }) => !isElected, run: (state) => void state.term++ })
    .action("elect", { run: (state) => void (state.isElected = true) })
    .bounds({ few: ({ term }) => term <= 3 })
    .properties({ live: eventuallyAlways(({ isElected }) => isElected) });
  expect((await explore(model)).findings).toEqual([{ name: "live", verdict: "holds", endsAtBound: 1 }]);
});
