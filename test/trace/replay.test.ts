import { always, atQuiescence, cluster, eventually, machine } from "everyrun";
import { expect, test } from "vitest";
import { replayTrace } from "../../src/trace/replay.js";
import { found, taking } from "./found.js";
import { blinker, payments, pinger } from "./models.js";

const trace = await found(payments(), "charged-once");

test("on its own model a trace takes the same steps, and the violation comes back", () => {
  const replay = replayTrace(trace, payments());
  expect(replay).toMatchObject({ outcome: "violated", differences: [], violation: trace.violation });
  expect(replay.story.steps).toEqual(trace.steps);
});

test("a trace outlives new actions, new fields in messages, a new choice and another network", () => {
  const edited = payments({
    client: { idle: { run() {} } },
    extra: { currency: "EUR" },
    order: "unordered",
    onPay: (_, { choose }) => choose(["fast", "slow"]),
  });
  expect(replayTrace(trace, edited).outcome).toBe("violated");
});

test("a trace does not depend on the words that name its rules", () => {
  const reworded = { ...trace, steps: trace.steps.map((step) => ({ ...step, rule: "something else" })) };
  expect(replayTrace(reworded, payments()).outcome).toBe("violated");
});

test("a message is recognised by the step that sent it, even when its fields have other values", () => {
  expect(replayTrace(trace, payments({ extra: { id: 8 } })).outcome).toBe("violated");
});

test("every option of a new choice is followed, so it cannot hide the violation", () => {
  const counter = (run) =>
    machine({ init: { n: 0 } })
      .action("first", { run })
      .action("second", { run: (state) => void (state.n += state.bonus ?? 2) })
      .properties({ small: always((state) => state.n < 2) });
  const recorded = taking(
    counter(() => undefined),
    "small",
    ["action first", "action second"],
  );
  const edited = counter((state, _, { choose }) => void (state.bonus = choose([0, 2])));
  expect(replayTrace(recorded, edited).outcome).toBe("violated");
});

test("a fixed engine runs to the end, and differs only where the fix acts", () => {
  const { outcome, differences } = replayTrace(trace, payments({ remembers: true }));
  expect(outcome).toBe("passed");
  expect(differences).toMatchObject([{ step: 4, instead: { events: [{ event: { type: "ignored" } }] } }]);
});

test("a step that cannot happen is named, with what could in its place", () => {
  const { outcome, obstacle } = replayTrace(trace, payments({ retries: false }));
  expect(outcome).toBe("blocked");
  expect(obstacle).toMatchObject({ step: 2, reason: "it is not enabled", instead: [{ kind: "deliver", name: "PAY" }] });
});

test("a step past a bound is told from one that is not enabled", () => {
  const bounded = payments().bounds({ "one try": { client: (me) => me.tries < 2 } });
  expect(replayTrace(trace, bounded).obstacle.reason).toBe('it would pass the bound "one try"');
});

test("another message of the same type is not taken for the recorded one", () => {
  const model = (order) =>
    cluster({
      roles: {
        a: { init: () => ({}), start: (_, { send }) => [1, 2].forEach((n) => send("b", { type: "N", n })) },
        b: { init: () => ({ last: 0 }), on: { N: (me, { n }) => void (me.last = n) } },
      },
      network: { order },
    }).properties({ "not-two": always(({ node }) => node("b", "b").state.last !== 2) });
  const overtaking = taking(model("unordered"), "not-two", [["delivery from a to b", 1]]);
  expect(replayTrace(overtaking, model("fifo")).obstacle.reason).toBe("another message is ahead of it on the link");
});

test("a machine starts from the initial state that the trace did, wherever it is listed", async () => {
  const model = (...inits) =>
    machine({ inits: inits.map((n) => ({ n })) }).properties({ odd: always(({ n }) => n !== 2) });
  expect(replayTrace(await found(model(1, 2), "odd"), model(2, 3, 1)).story.initial).toEqual({ state: { n: 2 } });
});

test("a handler that throws is an error, not a blocked step", () => {
  const replay = replayTrace(trace, payments({ onPay: (me) => me.missing.field }));
  expect(replay).toMatchObject({ outcome: "error", error: { message: expect.stringContaining("threw TypeError") } });
});

test("steps that break another property do not pass", () => {
  const model = payments({ remembers: true }).properties({
    patient: always(({ node }) => node("client", "client").state.tries < 2),
  });
  expect(replayTrace(trace, model)).toMatchObject({ outcome: "violated", violation: { property: "patient" } });
});

test("a property that is gone is an error", () => {
  expect(() => replayTrace(trace, pinger())).toThrow(/"charged-once", which the spec no longer has/);
});

test("a resting state is judged again", async () => {
  const stuck = await found(pinger(), "whole");
  expect(replayTrace(stuck, pinger()).outcome).toBe("violated");
  expect(replayTrace(stuck, pinger({ mends: true }))).toMatchObject({
    outcome: "passed",
    remark: expect.stringContaining("not at rest"),
  });
});

test("a loop is judged again, fairness included", async () => {
  const looping = await found(blinker({ finish: "weak" }), "finishes");
  expect(replayTrace(looping, blinker({ finish: "weak" })).violation.loop.backTo).toBe(0);
  expect(replayTrace(looping, blinker({ finish: "strong" })).remark).toMatch(/not fair: action finish/);
});

test("a trace records how each other engine fares, and survives one that is broken", async () => {
  const otherEngines = {
    fixed: () => payments({ remembers: true }),
    timid: () => payments({ retries: false }),
    same: payments,
    broken: () => undefined.lower(),
  };
  const { comparisons } = await found(payments(), "charged-once", { otherEngines });
  expect(comparisons.map(({ outcome }) => outcome)).toEqual(["passed", "blocked", "violated", "error"]);
});

const ticking = (period) =>
  machine({ init: { ok: true, tick: 0 } })
    .action("break", { when: (state) => state.ok, run: (state) => void (state.ok = false) })
    .action("tick", { run: (state) => void (state.tick = (state.tick + 1) % period) })
    .properties({ fine: atQuiescence((state) => state.ok) });

test("a rest too large to look through is undecided, and a replay looks further than a comparison", async () => {
  const small = await found(ticking(1), "fine", { otherEngines: { large: () => ticking(2500) } });
  expect(small.comparisons).toMatchObject([{ outcome: "undecided", remark: expect.stringContaining("too many") }]);
  expect(replayTrace(small, ticking(2500)).outcome).toBe("violated");
  expect(replayTrace(small, ticking(Infinity)).outcome).toBe("undecided");
});

const twoSteps = (first, second, properties) =>
  machine({ init: { n: 0 } })
    .action("first", { run: (state, _, { choose }) => first(state, choose) })
    .action("second", second)
    .properties({ small: always((state) => state.n >= 0), ...properties });
const sinking = taking(
  twoSteps(() => undefined, { run: (state) => void (state.n = -1) }),
  "small",
  ["action first", "action second"],
);

test.each([
  ["pass", { run: (state) => void (state.n = state.pick === 99 ? -1 : 1) }],
  ["be blocked", { when: (state) => state.pick === 99, run: (state) => void (state.n = -1) }],
])("a replay that had to drop some ways is undecided, though those it followed %s", (_, second) => {
  const wide = twoSteps((state, choose) => void (state.pick = choose([...Array(100).keys()])), second);
  expect(replayTrace(sinking, wide, { isComparison: true }).outcome).toBe("undecided");
  expect(replayTrace(sinking, wide).outcome).toBe("violated");
});

test.each([0, 1])("another property broken on one way is not forgotten when the ways meet again: %i", (bad) => {
  const meeting = twoSteps(
    (state, choose) => void (state.pick = choose([0, 1])),
    { run: (state) => void (state.pick = 2) },
    { other: always((state) => state.pick !== bad) },
  );
  expect(replayTrace(sinking, meeting).violation.property).toBe("other");
});

test.each([0, 1])("a way that met the goal does not stand for one that did not: %i", async (lucky) => {
  const model = (pick) =>
    machine({ init: { at: 0 } })
      .action("first", {
        when: ({ at }) => at === 0,
        run: (state, _, { choose }) => void Object.assign(state, { at: 1 }, pick(choose)),
        fair: "weak",
      })
      .action("second", {
        when: ({ at }) => at === 1,
        run: (state) => void Object.assign(state, { at: 2, pick: 2 }),
        fair: "weak",
      })
      .properties({ lucky: eventually((state) => state.pick === lucky) });
  const unlucky = await found(
    model(() => ({})),
    "lucky",
  );
  expect(
    replayTrace(
      unlucky,
      model((choose) => ({ pick: choose([0, 1]) })),
    ).outcome,
  ).toBe("violated");
});
