import { expect, test } from "vitest";
import { project } from "../cli/project.js";

const grid = (top, axes, property) => `
import { always, defineSpec, eventually, linearizable, machine, register } from "everyrun";
const axes = Array.from({ length: ${axes} }, (_, at) => "axis" + at);
export default defineSpec({
  name: "grid",
  model: () =>
    machine({ init: Object.fromEntries(axes.map((axis) => [axis, 0])) })
      .action("raise", { each: axes, fair: "weak", when: (state, axis) => state[axis] < ${top}, run: (state, axis) => void state[axis]++ })
      .properties({ p: ${property} }),
});`;
const runOf = async (spec) => (await project({ "grid.ts": spec }).json("check grid.ts --workers 2")).runs[0];

test("with a second core, symbolic search finishes what the others cannot", async () => {
  const run = await runOf(grid(9, 14, "always(({ axis0 }) => axis0 < 10)"));
  expect(run).toMatchObject({ verdict: "holds", strategy: "symbolic", exactStates: String(10n ** 14n) });
});

test("and a property that it cannot judge is left to the others", async () => {
  const run = await runOf(grid(8, 6, "eventually(({ axis0 }) => axis0 === 8)"));
  expect(run).toMatchObject({ verdict: "holds", strategy: "bfs", states: 9 ** 6 });
});

test("but not a property that its whole search shows to have tested nothing", async () => {
  const run = await runOf(grid(9, 14, "linearizable(register(0))"));
  expect(run.strategy).toBe("symbolic");
  expect(run.error).toMatch(/never judged: no call ever returns/);
});
