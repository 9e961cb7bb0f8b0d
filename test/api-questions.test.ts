/** `find`, `from`, hunting scenarios and stopping once the answer is known. */
import { existsSync } from "node:fs";
import { always, check, cluster, count, defineSpec, eventually, find, machine, replay } from "everyrun";
import { simulate, sometimes, verify } from "everyrun";
import { describe, expect, test } from "vitest";
import { runText } from "../src/report/terminal/index.js";
import { project } from "./cli/project.js";

const walk = (scenarios?) =>
  defineSpec({
    name: "walk",
    params: { limit: 4 },
    engines: { careful: false, rash: true },
    scenarios,
    model: ({ params, engine }) =>
      machine({ init: { x: 0, y: 0 } })
        .action("right", { when: ({ x }) => x < params.limit, run: (state) => void state.x++ })
        .action("up", { when: ({ x, y }) => y < params.limit && (engine || x === 0), run: (state) => void state.y++ })
        .properties({
          "up-first": sometimes(({ x, y }) => x === 0 && y === 2),
          "a-step-to-3": sometimes.step(({ after }) => after.x === 3),
          far: sometimes(({ x }) => x === 9),
          "off-the-diagonal": always(({ x, y }) => x !== 3 || y !== 3),
          fine: always(() => true),
        }),
  });
const endless = { limit: Infinity };
const traceOf = ({ runs }) => runs[0].properties.find(({ trace }) => trace).trace;
const namesIn = ({ steps }) => steps.slice(1).map(({ name }) => name);

test("a check stops once its properties are decided, and passes", async () => {
  const result = await check(walk(), { properties: ["far"], set: endless });
  expect(result).toMatchObject({ ok: true, runs: [{ verdict: "holds", stoppedBy: "decided", strategy: "bfs" }] });
});

test("a scenario names its strategy, which an option overrules and --max-depth must suit", async () => {
  const spec = walk({ usual: { strategy: "guided" } });
  const strategyOf = async (options) => (await check(spec, { properties: ["fine"], ...options })).runs[0];
  expect(await strategyOf({})).toMatchObject({ strategy: "guided", verdict: "holds", states: 25 });
  expect(await strategyOf({ strategy: "bfs" })).toMatchObject({ strategy: "bfs", states: 25 });
  expect((await strategyOf({ maxDepth: 2 })).error.message).toContain("--max-depth");
  const { runs } = await check(spec, { properties: ["off-the-diagonal"] });
  expect(runText(runs[0], "check", {})).toContain("violated in 6 steps (not known to be shortest)");
});

describe("find", () => {
  test("saves a shortest run that reaches a state or a step, which replays", async () => {
    const { path } = project();
    const result = await find(walk(), { properties: ["up-first", "a-step-to-3"], reports: path("out") });
    expect(result.runs[0].properties.map(({ trace }) => namesIn(trace).join())).toEqual(["up,up", "right,right,right"]);
    expect([result.ok, traceOf(result).shortest]).toEqual([true, true]);
    const file = path("out/walk/default/careful/up-first+witness.json");
    expect(await replay(file, { spec: walk() })).toMatchObject({ ok: true, replay: { isReached: true } });
    await check(walk(), { properties: ["up-first"], reports: path("out") });
    expect(existsSync(file)).toBe(true);
  });

  test("fails if there is none, is incomplete if cut short, and refuses another kind of property", async () => {
    expect((await find(walk(), { properties: ["far"] })).status).toBe("failed");
    expect((await find(walk(), { properties: ["far"], set: endless, maxDepth: 3 })).status).toBe("incomplete");
    expect((await find(walk(), { properties: ["fine"] })).runs[0].error.message).toContain(
      "up-first, a-step-to-3, far",
    );
  });
});

describe("from a trace", async () => {
  const from = traceOf(await find(walk(), { properties: ["a-step-to-3"], engine: "rash", set: { limit: 5 } }));
  const properties = ["off-the-diagonal"];

  test("the search takes its engine and parameters, and gives whole runs that begin as it does", async () => {
    for (const command of [check, simulate, (spec, options) => check(spec, { ...options, strategy: "guided" })]) {
      const trace = traceOf(await command(walk(), { from, at: 2, properties }));
      expect(trace).toMatchObject({ engine: "rash", params: { limit: 5 }, after: { step: 2 }, shortest: false });
      expect([namesIn(trace).slice(0, 2), namesIn(trace).length]).toEqual([["right", "right"], 6]);
      expect((await replay(trace, { spec: walk() })).status).toBe("failed");
    }
  });

  test("what holds from there says so among its assumptions", async () => {
    const { runs } = await check(walk(), { from, engine: "careful", properties });
    expect(runs).toMatchObject([{ verdict: "holds", states: 3, assumptions: [expect.stringContaining("step 3")] }]);
  });

  test("every way in which another engine can take the steps is searched", async () => {
    const spec = defineSpec({
      name: "fork",
      engines: { plain: false, choosing: true },
      model: ({ engine }) =>
        machine({ init: { n: 0, mode: 0 } })
          .action("go", {
            when: ({ n }) => n === 0,
            run: (state, _, { choose }) => void Object.assign(state, { n: 1, mode: engine ? choose([1, 2]) : 0 }),
          })
          .action("on", { when: ({ n }) => n === 1, run: (state) => void state.n++ })
          .properties({ gone: sometimes(({ n }) => n === 1), fine: always(({ n, mode }) => n + mode < 4) }),
    });
    const from = traceOf(await find(spec, { properties: ["gone"] }));
    expect(traceOf(await check(spec, { from, engine: "choosing" })).steps[1].chosen).toEqual([2]);
  });

  test("a step that is not there, or cannot happen, is an error", async () => {
    expect((await check(walk(), { from, at: 4 })).errors[0].message).toContain("from 0 to 3");
    expect((await check(walk(), { at: 1 })).errors[0].message).toContain("--from");
    expect((await check(walk(), { from, set: { limit: 1 } })).runs[0].error.message).toContain("Step 2");
    expect(await replay(from, { spec: walk(), set: { limit: 1 } })).toMatchObject({
      replay: { obstacle: { step: 2 } },
    });
  });

  test("symmetry still applies, and a goal that was met before the step is not owed again", async () => {
    const node = { init: () => ({ n: 0 }), actions: { add: { when: (me) => me.n < 2, run: (me) => void me.n++ } } };
    const at = (n) => (world) => count(world.nodes.node, ({ state }) => state.n === n);
    const spec = defineSpec({
      name: "three",
      model: () =>
        cluster({ roles: { node: { ...node, count: 3, symmetric: true } } }).properties({
          one: sometimes((world) => at(2)(world) === 1),
          few: always((world) => at(2)(world) < 4),
          begun: eventually((world) => at(1)(world) === 1),
        }),
    });
    const from = traceOf(await find(spec, { properties: ["one"] }));
    expect((await check(spec, { from, properties: ["few"] })).runs).toMatchObject([{ states: 6, symmetry: true }]);
    expect((await check(spec, { from, properties: ["begun"] })).runs[0].error.message).toContain("met at step 1");
  });
});

describe("a scenario that hunts", () => {
  const hunt = { hunt: true, strategy: "guided", expect: { rash: ["off-the-diagonal"] } };

  test("passes once it has broken what it expects, and says what it left undecided", async () => {
    const { ok, runs } = await verify(walk({ wide: { ...hunt, strategy: "auto", params: endless } }), {
      maxStates: 500,
    });
    expect([ok, runs.map(({ engine }) => engine)]).toEqual([true, ["rash"]]);
    expect(runText(runs[0], "verify", {})).toContain("only hunts. Not decided: fine.");
  });

  test("does not pass if it is cut short before that, or if the property holds", async () => {
    expect((await verify(walk({ wide: { ...hunt, params: endless } }), { maxStates: 5 })).status).toBe("incomplete");
    const { runs } = await verify(walk({ narrow: { ...hunt, params: { limit: 2 } } }));
    expect(runs).toMatchObject([{ status: "failed", missed: ["off-the-diagonal"] }]);
  });

  test("is left out when none of what it expects is chosen", async () => {
    const { runs } = await verify(walk({ usual: {}, wide: { ...hunt, params: endless } }), { properties: ["fine"] });
    expect(runs.map(({ scenario }) => scenario)).toEqual(["usual", "usual"]);
  });

  test("must have something to hunt for", () => {
    expect(() => walk({ idle: { hunt: true } })).toThrow("hunts, but does not expect any engine");
  });
});
