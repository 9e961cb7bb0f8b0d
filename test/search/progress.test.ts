import {
  alwaysEventually,
  alwaysPossible,
  cluster,
  eventually,
  eventuallyAlways,
  leadsTo,
  machine,
  noDeadlock,
  protocol,
  refines,
} from "everyrun";
import { expect, test } from "vitest";
import peterson from "../../examples/peterson.js";
import commitRefinement from "../../specs/commit-refinement/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";
import { endingOf, reasonOf } from "../../src/report/words/verdict.js";
import { replayTrace } from "../../src/trace/replay.js";
import { compare } from "../oracle/compare.js";
import { verdictsOf } from "../oracle/every-tuning.js";
import { exploreNaively } from "../oracle/naive/explore.js";
import { outcomeOf } from "../specs/outcome.js";
import { found } from "../trace/found.js";
import { arrows } from "./arrows.js";

const verdictsFor = async (model, properties) => {
  const claimed = model.properties(properties);
  return Object.values(verdictsOf(await compare(claimed, exploreNaively(claimed))));
};
const at =
  (place) =>
  ({ x }) =>
    x === place;
const by =
  (action) =>
  ({ name }) =>
    name === action;

test("Peterson's lock is free of deadlock and starvation, and flags alone are not", async () => {
  expect(await outcomeOf(peterson, { engine: "peterson" })).toMatchObject({
    states: 20,
    checked: ["mutex", "no-deadlock", "no-starvation"],
  });
  expect((await outcomeOf(peterson, { engine: "peterson" })).broken).toEqual({});
  expect((await outcomeOf(peterson, { engine: "flags-only" })).broken).toEqual({
    "no-deadlock": 4,
    "no-starvation": 4,
  });
});

test("two-phase commit refines the plain protocol, and a hasty coordinator does not", async () => {
  expect((await outcomeOf(commitRefinement, { engine: "two-phase" })).broken).toEqual({});
  expect((await outcomeOf(commitRefinement, { engine: "hasty" })).broken).toEqual({ "refines-commit": 4 });
});

test("a cycle and a cut are ways on, and an idle or optional step is none", async () => {
  const claims = { any: noDeadlock(), proper: noDeadlock({ unless: at(1) }) };
  expect(await verdictsFor(arrows({ go: ["0>1 1>0"] }), claims)).toEqual(["holds", "holds"]);
  expect(await verdictsFor(arrows({ go: ["0>1 1>2"] }).bounds({ low: ({ x }) => x < 2 }), claims)).toEqual([
    "holds",
    "holds",
  ]);
  expect(await verdictsFor(arrows({ go: ["0>1 1>1"], back: ["1>0", { optional: true }] }), claims)).toEqual([
    "violated in 1",
    "holds",
  ]);
});

test("a shallow deadlock ends a search that has no end", async () => {
  const model = machine({ init: { x: 0 } }).action("go", {
    when: ({ x }) => x >= 0,
    run: (state, _, { choose }) => void (state.x = choose([-1, state.x + 1])),
  });
  expect(verdictsOf(await explore(model.properties({ free: noDeadlock() })))).toEqual({ free: "violated in 1" });
});

test("a simulation finds a deadlock, and takes no proper end, cut or idle branch for one", async () => {
  const simulated = async (model, options?) =>
    verdictsOf(await simulateModel(model.properties({ free: noDeadlock(options) }), { seed: 1, runs: 20, steps: 9 }))
      .free;
  const ending = arrows({ go: ["0>1 1>0 1>2"] });
  expect(await simulated(ending)).toBe("violated in 2");
  expect(await simulated(ending, { unless: at(2) })).toBe("undecided");
  expect(await simulated(ending.bounds({ low: ({ x }) => x < 2 }))).toBe("undecided");
  expect(await simulated(arrows({ go: ["0>0 0>1 1>1 1>0"] }))).toBe("undecided");
});

test("the counterexample to a possibility names the step that puts it out of reach, and the item", async () => {
  const model = arrows({ go: ["0>1 1>0 1>2 2>3 3>4 4>3"] }).properties({
    back: alwaysPossible(({ x }, place) => x === place, { each: [3, 0] }),
  });
  const trace = await found(model, "back");
  expect(reasonOf(trace.violation)).toContain("back, for 0,");
  expect(endingOf(trace, trace.violation)).toEqual([
    "Step 2 puts the condition out of reach.",
    "The system can only go on among 2 states, and it holds in none.",
  ]);
  expect(replayTrace(trace, model).outcome).toBe("violated");
});

test("a goal that only a fault leads to is not possible", async () => {
  const node = protocol().role({
    init: () => ({ used: false }),
    actions: { use: { run: (me) => void (me.used = true) } },
  });
  const model = cluster({ roles: { node }, faults: { restarts: Infinity } });
  const fresh = alwaysPossible(({ node }, id) => !node("node", id).state.used, { each: ({ ids }) => ids() });
  expect(verdictsOf(await explore(model.properties({ fresh })))).toEqual({ fresh: "violated in 1" });
});

test("fairness for a group is served by any member, and is owed while the members take turns at being possible", async () => {
  const model = arrows({ spin: ["0>1 1>0"], left: ["0>2"], right: ["1>2"] });
  const leaves = (...groups) =>
    verdictsFor(model.fairness({ ...groups.map((actions) => ({ fair: "weak", actions })) }), {
      out: eventually(at(2)),
    });
  expect(await leaves(["left", "right"])).toEqual(["holds"]);
  expect(await leaves(["left"], ["right"], ["spin"])).toEqual(["violated in 2"]);
  expect(await leaves(["left", "right", "spin"])).toEqual(["violated in 2"]);
});

test("liveness of steps tells apart steps between the same states", async () => {
  const claims = {
    once: eventually.step(by("b")),
    again: alwaysEventually.step(by("b")),
    answers: leadsTo.step(by("a"), by("back")),
    only: eventuallyAlways.step(({ name }) => name !== "b"),
  };
  const model = (fair) => arrows({ a: ["0>1"], b: ["0>1", { fair }], back: ["1>0", { fair: "weak" }] });
  expect(await verdictsFor(model("weak"), claims)).toEqual([
    "violated in 2",
    "violated in 2",
    "holds",
    "violated in 2",
  ]);
  expect(await verdictsFor(model("strong"), claims)).toEqual(["holds", "holds", "holds", "violated in 2"]);
});

test("a refinement must begin in an initial state of the abstract machine", async () => {
  const model = arrows({ go: ["0>1"] }).properties({
    shifted: refines(arrows({ go: ["1>2"] }), ({ x }) => ({ x: x + 1 })),
  });
  const { steps, violation } = await found(model, "shifted");
  expect([steps.length, violation.explanation]).toEqual([
    1,
    "The start maps to {x: 1}, and the abstract machine starts in {x: 0}.",
  ]);
});

test("symbolic search refuses liveness of steps by name", async () => {
  const model = arrows({ go: ["0>1"] }).properties({ moves: eventually.step(by("go")) });
  const { failure, findings } = await explore(model, { strategy: "symbolic" });
  expect([failure.error.message, findings[0].verdict]).toEqual([
    expect.stringContaining('cannot judge "moves"'),
    "undecided",
  ]);
});

test.for([
  [/there is no action "og"/, (model) => model.fairness({ g: { fair: "weak", actions: ["og"] } })],
  [/"go" has no node/, (model) => model.fairness({ g: { fair: "weak", actions: ["go"], per: "node" } })],
  [/there is no item/, (model) => model.properties({ p: eventually(at(1), { each: [] }) })],
  [/unless/, () => noDeadlock(at(1))],
  [/has a budget/, () => refines(arrows({ go: ["0>1", { budget: 1 }] }), (state) => state)],
  [/fields of hide/, (model) => model.hide("y")],
])("a mistake is named: %s", ([message, make]) => {
  expect(() => make(arrows({ go: ["0>1"] })).lower()).toThrow(message);
});

test("a hidden field tells states apart, and stays out of the trace", async () => {
  const model = machine({ init: { x: 0, turns: 0 } })
    .action("go", { when: ({ turns }) => turns < 2, run: (state) => void state.turns++ })
    .hide("turns")
    .properties({ free: noDeadlock() });
  const trace = await found(model, "free");
  expect(trace.steps).toHaveLength(3);
  expect(JSON.stringify(trace)).not.toContain("turns");
  expect(replayTrace(trace, model).outcome).toBe("violated");
});
