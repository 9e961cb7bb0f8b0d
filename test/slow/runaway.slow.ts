import { describe, expect, test } from "vitest";
import { counter, jsonOf, MAIN, project, specText } from "../cli/project.js";

const FINE = ".properties({ fine: always(() => true) })";
const CAP_MIB = 512;

const here = project({
  "counter.ts": specText("counter", counter("Infinity")),
  "link.ts": specText(
    "link",
    `cluster({ roles: {
      a: { init: () => ({}), actions: { go: { run: (me, { send, choose }) => send("b", { type: "PING", bit: choose([0, 1]) }) } } },
      b: { init: () => ({}), on: { PING() {} } },
    } })${FINE}`,
  ),
  "history.ts": specText(
    "history",
    `cluster({ ghost: { history: [] }, roles: { a: { count: 3, init: () => ({}), actions: { go: { run() {} } } } } })
      .observe((ghost, step) => void ghost.history.push(step.node))${FINE}`,
  ),
  "peak.cjs":
    'process.on("exit", () => require("fs").writeFileSync("peak", String(process.resourceUsage().maxRSS / 1024)));',
  "handler.ts": specText(
    "handler",
    `machine({ init: { n: 0 } }).action("spin", {\nrun(s) { if (s.n++ === 2) for (;;); } })${FINE}`,
  ),
  "model.ts": specText("model", "{ for (;;); }"),
});

describe.each([1, 2])(`under a cap of ${CAP_MIB} MiB with %i workers`, (workers) => {
  test.each([
    ["counter", /\bn\b/],
    ["link", /link.*a.*b/],
    ["history", /history/],
  ])("an unbounded %s ends as incomplete, and is named", async (name, part) => {
    const words = ["check", `${name}.ts`, "--max-memory", CAP_MIB, "--workers", workers, "--json"].map(String);
    const result = await here.start(process.execPath, ["--require", "./peak.cjs", MAIN, ...words]);
    const [run] = jsonOf(result).runs;
    expect(result.code).toBe(3);
    expect(run).toMatchObject({ verdict: "incomplete", stoppedBy: "max-memory" });
    expect(run.states).toBeGreaterThan(1000);
    expect(run.growing[0].part).toMatch(part);
    expect(Number(here.read("peak"))).toBeLessThan(CAP_MIB * 1.1);
  });
});

test("with no cap, a small heap ends the run and not the process", async () => {
  const { code, runs } = await here.json("check history.ts", { env: { NODE_OPTIONS: "--max-old-space-size=128" } });
  expect({ code, stoppedBy: runs[0].stoppedBy }).toEqual({ code: 3, stoppedBy: "max-memory" });
});

test.concurrent("a handler that never returns is named, with its line and the steps before it", async () => {
  const { code, output } = await here.run("check handler.ts");
  expect(code).toBe(2);
  expect(output).toMatch(/spin did not return[^]*handler\.ts:6[^]*2 +spin/);
});

test.concurrent("a model that is never built is an error", async () => {
  expect(await here.json("check model.ts")).toMatchObject({
    code: 2,
    error: expect.stringMatching(/did not return.*model\.ts:4/),
  });
});

describe.each([
  ["numbers", "1", ""],
  ["objects", "{ at: all.length }", ""],
  ["arrays", "new Array(1e5).fill(0.5)", ""],
  ["buffers", "Buffer.alloc(1e6, 1)", ""],
  ["objects on a small heap", "{ at: all.length }", "--max-old-space-size=256"],
])("a handler that keeps allocating %s", (_, item, NODE_OPTIONS) => {
  const greedy = `machine({ init: { n: 0 } }).action("hoard", { run(s) { for (const all = []; ; ) all.push(${item}); } })${FINE}`;
  const there = project({
    "specs/a.ts": specText("before", counter(3)),
    "specs/b.ts": specText("greedy", greedy, { rest: "engines: { one: 1, two: 2 }," }),
    "specs/c.ts": specText("after", counter(100_000)),
  });

  test.each([1, 2])("is named, and the other runs keep their results, with %i workers", async (workers) => {
    const { code, runs } = await there.json(`verify --workers ${workers}`, { env: { NODE_OPTIONS } });
    expect(code).toBe(2);
    expect(runs.map(({ status }) => status)).toEqual(["passed", "error", "error", "passed"]);
    for (const { error } of runs.slice(1, 3)) expect(error).toMatch(/hoard took over \d+ MiB.*b\.ts/);
  });
});
