import { describe, expect, test } from "vitest";
import { always, check, cluster, defineSpec, eventually, machine, protocol, sometimes, verify } from "everyrun";
import { summaryText } from "../src/report/terminal/index.js";

const pinger = protocol().role({
  init: () => ({ heard: 0 }),
  actions: { ping: { budget: 2, fair: "strong", run: (_, { broadcast }) => broadcast({ type: "PING" }) } },
  on: { PING: (me, _, { cut }) => void (++me.heard > 1 && cut("one ping heard")) },
});

async function runOf(config, properties = { fine: always(() => true) }) {
  const model = () => cluster({ roles: { node: { ...pinger, ids: ["a", "b"] } }, ...config }).properties(properties);
  const { runs } = await check(defineSpec({ name: "pings", model }));
  return runs[0];
}

describe("a run lists", () => {
  test("what the default network takes for granted, its budgets, and a bound that only a handler names", async () => {
    expect(await runOf({})).toMatchObject({
      assumptions: [expect.stringContaining("FIFO"), expect.stringContaining("loses no message")],
      bounds: ['"node ping" at most 2 times', "one ping heard"],
    });
  });

  test("the network's settings, and each fault's budget and targets", async () => {
    const { assumptions, bounds } = await runOf({
      network: { order: "unordered", capacity: 2, coalesce: ["PING"] },
      faults: {
        losses: { budget: Infinity, links: ({ to }) => to === "a" },
        resets: 0,
        crashes: { budget: 1, nodes: ["a"], inFlight: "kept" },
        partitions: { budget: 2, sides: [["b"]], heals: false },
      },
    });
    expect(assumptions).toEqual([
      "links are unordered, and deliver nothing twice",
      "no PING is sent while another of its type is on the link",
      "the only faults are losses, crashes and partitions",
      "losses strike only some links",
      "crashes strike only a",
      "crashes lose no message that a node has already sent",
      "partitions cut off only b",
      "partitions never heal",
    ]);
    expect(bounds.slice(0, 3)).toEqual(["at most 2 messages on a link", "at most 1 crash", "at most 2 partitions"]);
  });

  test("fairness, only if a property rests on it", async () => {
    const network = { fair: "weak" };
    const heard = eventually(({ nodes }) => nodes.node.some(({ state }) => state.heard > 0));
    expect((await runOf({ network })).assumptions.join()).not.toContain("fairness");
    expect((await runOf({ network }, { heard })).assumptions.slice(-2)).toEqual([
      "weak fairness for delivery on each link",
      'strong fairness for "node ping"',
    ]);
  });

  test("no fairness for an action that is switched off", async () => {
    const model = () =>
      machine({ init: { isDone: false } })
        .action("finish", { fair: "weak", run: (state) => void (state.isDone = true) })
        .action("time out", { budget: 0, fair: "weak", run: (state) => void (state.isDone = true) })
        .properties({ ends: eventually(({ isDone }) => isDone) });
    const { runs } = await check(defineSpec({ name: "job", model }));
    expect(runs[0].assumptions).toEqual(['weak fairness for "finish"']);
  });
});

describe("a property that no engine breaks", () => {
  const counter = defineSpec({
    name: "counter",
    engines: { fixed: 1, buggy: 2 },
    scenarios: { quick: { engines: ["fixed"] }, long: { expect: { buggy: ["low"] }, slow: true } },
    model: ({ engine }) =>
      machine({ init: { n: 0 } })
        .action("add", { budget: 1, run: (state) => void (state.n += engine) })
        .properties({
          low: always(({ n }) => n < 2),
          natural: always(({ n }) => n >= 0),
          moves: sometimes(({ n }) => n > 0),
        }),
  });

  test.each([{}, { all: true }])("is pointed out by verify with %j, which still passes", async (options) => {
    const result = await verify(counter, options);
    expect(result.ok).toBe(true);
    expect(result.runs[0]).toMatchObject({ neverBroken: ["natural"], bounds: ['"add" at most once'] });
    expect(summaryText(result)).toContain("No engine breaks natural in any scenario of counter");
  });

  test("is no concern of check", async () => {
    expect(summaryText(await check(counter))).not.toContain("No engine");
  });
});
