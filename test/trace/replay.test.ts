import { always, cluster, machine } from "everyrun";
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
