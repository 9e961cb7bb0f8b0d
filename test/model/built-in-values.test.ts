import { join } from "node:path";
import { writeFileSync } from "node:fs";
import { always, cluster, equal, machine, protocol, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { printTrace, readTrace } from "../../src/trace/file.js";
import { replayTrace } from "../../src/trace/replay.js";
import { format } from "../../src/values/format.js";
import { found, scratchFolder } from "../trace/found.js";

const reset = () => Object.assign(new TypeError("reset", { cause: new Error("below") }), { code: "ECONNRESET" });
const VALUES = [
  ["Uint8Array(01ff)", () => Uint8Array.of(1, 255)],
  ["Buffer(6869)", () => Buffer.from("hi")],
  ["Date(1970-01-01T00:00:01.000Z)", () => new Date(1000)],
  ["Date(NaN)", () => new Date(NaN)],
  ['TypeError("reset", {code: ECONNRESET, cause: Error("below")})', reset],
  ['AggregateError("all", {errors: [Error("one")]})', () => new AggregateError([new Error("one")], "all")],
];

test.for(VALUES)("%s travels in a message, is saved and replays", async ([text, make]) => {
  const node = protocol().role({
    init: () => ({ got: null }),
    actions: { tell: { budget: 1, run: (_, { broadcast }) => broadcast({ type: "TELL", value: make() }) } },
    on: { TELL: (me, { value }) => void (me.got = value) },
  });
  const model = cluster({ roles: { node: { ...node, count: 2, symmetric: true } } }).properties({
    untold: always(({ nodes }) => nodes.node.every(({ state }) => !equal(state.got, make()))),
  });
  const file = join(scratchFolder(), "trace.json");
  writeFileSync(file, printTrace(await found(model, "untold")));
  const trace = await readTrace(file);
  const [{ to }] = trace.steps[2].changes;
  expect([format(to), to.constructor.name]).toEqual([text, make().constructor.name]);
  expect(replayTrace(trace, model)).toMatchObject({ outcome: "violated", differences: [] });
});

test("values of different kinds or contents are different", () => {
  const all = [...VALUES.map(([, make]) => make()), Buffer.of(1, 255), new Error("reset"), ["date", 1000], {}];
  for (const one of all) expect(all.filter((other) => equal(one, other))).toEqual([one]);
});

test.for(["bfs", "guided", "symbolic"])("%s follows changes in place to bytes, dates and errors", async (strategy) => {
  const model = machine({ init: { bytes: new Uint8Array(2), at: new Date(0), error: reset() } })
    .action("flip", { each: [0, 1], run: (state, at) => void (state.bytes[at] ^= 1) })
    .action("tick", { run: (state) => void state.at.setTime((state.at.getTime() + 1) % 3) })
    .action("blame", { run: (state) => void (state.error.cause.message = "above") })
    .properties({ all: sometimes(({ bytes, at }) => bytes[1] === 1 && +at === 2), any: always(() => true) });
  expect(await explore(model, { strategy, workers: 1 })).toMatchObject({ states: 24, failure: undefined });
});

test.for([({ bytes }) => bytes.sort(), ({ at }) => at.setTime(1), ({ error }) => (error.code = 1)])(
  "a property that changes such a value is refused",
  async (change) => {
    const model = machine({ init: { bytes: new Uint8Array(2), at: new Date(0), error: reset() } })
      .action("wait", { run: () => undefined })
      .properties({ changes: always((state) => Boolean(change(state))) });
    expect((await explore(model)).failure?.error.message).toContain("read-only");
  },
);
