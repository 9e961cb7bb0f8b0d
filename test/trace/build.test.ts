import { always, cluster, eventuallyAlways, everyStep, leadsTo, machine, atQuiescence } from "everyrun";
import { describe, expect, test } from "vitest";
import { buildTrace, executionToFailure } from "../../src/trace/build.js";
import { statesOf } from "../../src/trace/changes.js";
import { lengthOf } from "../../src/trace/trace.js";
import { found, ORIGIN, routeOf, taking } from "./found.js";
import { blinker, payments, pinger } from "./models.js";

const PAY = "action pay of client";
const DELIVER = "delivery from client to server";
const BLINK = "action blink";

describe("a safety counterexample", () => {
  test("holds each step's changes, messages and events, and the spec's explanation", async () => {
    const trace = await found(payments(), "charged-once");
    expect(lengthOf(trace)).toBe(4);
    expect(trace.violation.explanation).toBe("the server charged 2 times");
    expect(trace.steps[4]).toMatchObject({
      kind: "deliver",
      delivered: { id: 2, message: { type: "PAY", id: 7 } },
      events: [{ node: "server", event: { type: "charged", id: 7 } }],
      changes: [
        { path: ["nodes", "server", "charged"], from: 1, to: 2 },
        { path: ["figures", "charged"], from: 1, to: 2 },
      ],
    });
    expect(statesOf(trace)[4].nodes).toEqual({ client: { tries: 2, done: false }, server: { charged: 2 } });
  });

  test("is refused when its last state is fine, or when a step is not enabled", () => {
    expect(() => taking(payments(), "charged-once", [PAY, DELIVER])).toThrow(/holds after the last step/);
    expect(() => taking(payments(), "charged-once", [PAY, PAY])).toThrow(/step 2 cannot happen/);
  });

  test("to everyStep is judged and explained by its last step", () => {
    const model = machine({ init: { n: 0 } })
      .action("add", { run: (state, _, { choose }) => void (state.n += choose([1, 2])) })
      .properties({
        slow: everyStep(({ before, after }) => after.n - before.n < 2, { explain: ({ before }) => `from ${before.n}` }),
      });
    expect(taking(model, "slow", ["action add", ["action add", 1]]).violation.explanation).toBe("from 1");
    expect(() => taking(model, "slow", [["action add", 1], "action add"])).toThrow(/holds after the last step/);
  });

  test("blames the spec for a figure that throws", () => {
    const model = machine({ init: { n: 0 } })
      .figures({ bad: (state) => state.missing.field })
      .properties({ never: always(() => false) });
    expect(() => taking(model, "never", [])).toThrow(/a figure threw TypeError/);
  });
});

describe("a quiescence counterexample", () => {
  test("says what still goes round, and what is only optional", async () => {
    const { violation } = await found(pinger(), "whole");
    expect(violation.rest).toEqual({ states: 3, circling: ["ping"], optional: ["mend"] });
  });

  test("is refused when a step that is not optional leads out", () => {
    expect(() => taking(pinger({ mends: true }), "whole", ["action break"])).toThrow(/not at rest/);
  });

  test("is refused when a bound cuts a step somewhere in the component", () => {
    const model = pinger()
      .action("grow", { when: (state) => state.phase === 2, run: (_, __, { cut }) => cut("size") })
      .properties({ never: atQuiescence(() => false) });
    expect(() => taking(model, "never", [])).toThrow(/the bound "size"/);
  });
});

describe("a liveness counterexample", () => {
  test("names the stronger fairness that would break its loop", async () => {
    const { violation } = await found(blinker({ finish: "weak" }), "finishes");
    expect(violation.loop).toEqual({ backTo: 0, neglected: [{ rule: "action finish", needs: "strong" }] });
  });

  test("that stutters names the actions that lack fairness", async () => {
    const trace = await found(blinker({ blink: false }), "finishes");
    expect(trace.violation.loop).toEqual({ backTo: lengthOf(trace), neglected: [{ rule: BLINK, needs: "weak" }] });
  });

  test.each([
    ["does not close", blinker(), "finishes", [BLINK], /does not lead back/],
    ["satisfies the property", blinker(), "blinks", [BLINK, BLINK], /satisfies/],
    ["stutters past a weakly fair action", blinker(), "finishes", [], /blink has weak fairness/],
    ["neglects a strongly fair action", blinker({ finish: "strong" }), "finishes", [BLINK, BLINK], /strong fairness/],
  ])("is refused when the loop %s", (_, model, property, steps, reason) => {
    expect(() => taking(model, property, steps, 0)).toThrow(reason);
  });

  test("counts a cut step as enabled, and a step that changes nothing as neither enabled nor taken", () => {
    const idle = blinker().action("idle", { fair: "strong", run: () => undefined });
    expect(taking(idle, "finishes", [BLINK, BLINK], 0).violation.loop.backTo).toBe(0);
    const cut = blinker().action("grow", { fair: "weak", run: (_, __, { cut }) => cut("size") });
    expect(() => taking(cut, "finishes", [BLINK, BLINK], 0)).toThrow(/not fair/);
    const maybe = blinker({ blink: false }).action("maybe", {
      fair: "weak",
      run: (state, _, { choose }) => void (state.done = choose([false, true])),
    });
    expect(() => taking(maybe, "finishes", ["action maybe"], 0)).toThrow(/not fair/);
  });

  test("to leadsTo needs a trigger that no goal follows", () => {
    const model = blinker({ blink: false }).properties({
      answered: leadsTo(
        (state) => state.on,
        (state) => state.done,
      ),
    });
    expect(taking(model, "answered", [BLINK, BLINK], 2).violation.loop.triggeredAt).toBe(1);
    expect(() => taking(model, "answered", [], 0)).toThrow(/satisfies/);
    expect(() => taking(model, "answered", [BLINK, "action finish"], 2)).toThrow(/satisfies/);
  });

  test("to eventuallyAlways is explained by a state that fails", () => {
    const dark = eventuallyAlways((state) => !state.on, { explain: (state) => `on is ${state.on}` });
    expect(taking(blinker().properties({ dark }), "dark", [BLINK, BLINK], 0).violation.explanation).toBe("on is true");
  });
});

describe("messages keep their identity", () => {
  const talk = (order, faults) =>
    cluster({
      roles: {
        a: {
          init: () => ({}),
          actions: { say: { run: (_, { send }) => [..."xyx"].forEach((type) => send("b", { type })) } },
        },
        b: { init: () => ({}), on: { x() {}, y() {} } },
      },
      network: { order },
      faults,
    }).properties({ never: always(() => false) });
  const SAY = "action say of a";
  const ids = (messages) => messages.map(({ id }) => id);

  test.each([0, 1, 2])("when the one at position %i of a queue with equal messages is lost", (position) => {
    const { steps } = taking(talk("fifo", { losses: 1 }), "never", [SAY, ["loss on the link from a to b", position]]);
    expect(ids(steps[2].lost)).toEqual([position + 1]);
    expect(steps[2].inFlight).toEqual([1, 2, 3].toSpliced(position, 1));
  });

  test("when a reset takes the newest", () => {
    const { steps } = taking(talk("fifo", { resets: 1 }), "never", [SAY, ["reset on the link from a to b", 1]]);
    expect(ids(steps[2].lost)).toEqual([2, 3]);
  });

  test("on a network that delivers one message again and again", () => {
    const { steps } = taking(talk("duplicating"), "never", [SAY, "delivery from a to b", "delivery from a to b"]);
    expect(steps[1].sent.map(({ dropped }) => dropped)).toEqual([undefined, undefined, "duplicate"]);
    expect(ids([steps[2].delivered, steps[3].delivered])).toEqual([1, 1]);
    expect(steps[3].inFlight).toEqual([1, 2]);
  });
});

test("the way to a handler that throws is shown up to the step that fails", () => {
  const model = payments({ onPay: (me) => me.missing.field });
  expect(executionToFailure(model, routeOf(model, [PAY, DELIVER])).steps.map(({ name }) => name)).toEqual([
    "start",
    "pay",
  ]);
});

test("a run too long to hold is refused before it is retraced", () => {
  const route = { start: [], moves: Array(250_001).fill({ rule: 0, choices: [] }) };
  expect(() => buildTrace({ origin: ORIGIN, model: pinger(), property: "whole", route })).toThrow(/at most 250000/);
});
