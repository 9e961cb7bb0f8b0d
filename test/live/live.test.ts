import { check, replay, simulate, walk } from "everyrun";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { runText } from "../../src/report/terminal/index.js";
import { project } from "../cli/project.js";
import spec, { HOLDING, REFUSED } from "./cases.js";

const run = async (name, options = {}) => (await check(spec, { set: { name }, workers: 1, ...options })).runs[0];
const textOf = (result) => runText(result, "check", {});

test.each(Object.keys(HOLDING))("%s", async (name) => {
  const result = await run(name);
  expect(result.verdict, textOf(result)).toBe("holds");
});

test.each(["bfs", "guided", "symbolic"])(
  "%s finds an unhandled rejection, and says where it arose",
  async (strategy) => {
    const text = textOf(await run("an unhandled rejection", { strategy }));
    expect(text).toContain("no-unhandled-rejection is violated in 2 steps");
    expect(text).toContain("calls db.get()");
    expect(text).toMatch(/nothing in node catches Error: oops, from cases.ts:\d+/);
  },
);

test.each(["bfs", "guided", "symbolic"])("%s finds that a call which fails may never arrive", async (strategy) => {
  const text = textOf(await run("a write whose failure is ignored", { strategy }));
  expect(text).toContain("written is violated");
  expect(text).toMatch(/the call to db.add fails\n.*add\(node\d\).* is lost/);
  expect(text).toContain("the only faults are failed calls");
});

test("a search goes on from a live trace", async () => {
  const { folder, path } = project();
  await run("a write whose failure is ignored", { reports: folder });
  const [from] = globSync(path("**/written.json"), { absolute: true });
  expect(textOf(await run("a write whose failure is ignored", { from, at: 1 }))).toContain("written is violated");
});

test("a simulation finds it too", async () => {
  const { runs } = await simulate(spec, { set: { name: "an unhandled rejection" }, runs: 1, seed: 1 });
  expect(runs[0].verdict).toBe("violated");
});

test("the explorer walks a live node", async () => {
  const start = await walk(spec, { set: { name: "an unhandled rejection" } });
  expect(start.take("db runs get()").next.map(({ text }) => text)).toEqual(["node hears from db: get returns 0"]);
});

test("a promise that never settles is named, and a timer by its length and line", async () => {
  const text = textOf(await run("a promise that never settles"));
  expect(text).toMatch(/node: timeout of 500 ms, set at cases.ts:\d+/);
  expect(text).toContain('"work" of node never settles');
  expect(text).not.toContain("history");
});

test("bytes, dates and errors cross the network, and survive saving and replay", async () => {
  const { folder, path } = project();
  const result = await run("bytes, dates and errors", { reports: folder, properties: ["no-other"] });
  expect(textOf(result)).toContain("Uint8Array,1,b,5,true");
  const again = await replay(globSync(path("**/no-other.json"), { absolute: true })[0], { spec });
  expect(again.replay).toMatchObject({ outcome: "violated", differences: [] });
});

test.each(Object.entries(REFUSED))("%s is refused", async (name, [message]) => {
  const result = await run(name);
  expect(result.error?.message, textOf(result)).toMatch(message);
});
