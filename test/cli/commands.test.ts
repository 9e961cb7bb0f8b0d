import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { counter, LOCK, project, specText } from "./project.js";

const TWO = "low: always((s) => s.n < 2), high: always((s) => s.n < 5), fine: always(() => true)";
const expecting = (name, expected, model = counter(9, TWO)) =>
  specText(name, model, { rest: `scenarios: { s: { expect: { default: ${JSON.stringify(expected)} } } },` });
const verdicts = (run) => Object.fromEntries(run.properties.map(({ name, verdict }) => [name, verdict]));

const here = project({
  "specs/lock.ts": LOCK,
  "exact.ts": expecting("exact", ["low", "high"]),
  "surprise.ts": expecting("surprise", ["low"]),
  "missed.ts": expecting("missed", ["fine"], counter(2)),
  "long.ts": specText("long", counter(1000)),
  "broken.ts": "throw new Error('no');",
  "slow.ts": specText("slow", counter(1), { rest: "scenarios: { quick: {}, huge: { slow: true } }," }),
  "loud.ts": specText("loud", counter(1, "fine: always(() => (console.log('noise'), true))"), {
    top: "console.log('noise');",
  }),
  "typed.ts": specText("typed", counter("params.n"), {
    rest: 'params: { n: 1, on: false, mode: "a", free: 1 }, ranges: { n: { min: 1, max: 9 }, mode: ["a", "loose"] },',
  }),
});

describe("check", () => {
  test("passes on the first engine and scenario, with every field of the JSON", async () => {
    const { code, ok, error, runs } = await here.json("check specs/lock.ts");
    expect({ code, ok, error }).toEqual({ code: 0, ok: true, error: undefined });
    const number = expect.any(Number);
    expect(runs).toMatchObject([
      {
        spec: "lock",
        engine: "fixed",
        scenario: "slow-grant",
        params: { clients: 2, attempts: 2 },
        expected: [],
        verdict: "holds",
        states: number,
        transitions: number,
        depth: number,
        seconds: number,
        properties: [
          { name: "one-holder", verdict: "holds" },
          { name: "lock-is-taken", verdict: "holds" },
        ],
      },
    ]);
  });

  test("fails on a violation even if it is expected, and saves the trace", async () => {
    const { code, runs } = await here.json("check specs/lock.ts --engine buggy --reports out");
    expect(code).toBe(1);
    expect(runs[0]).toMatchObject({ verdict: "violated", expected: ["one-holder"] });
    const { steps, file } = runs[0].properties[0].trace;
    expect(file).toMatch(/^out\//);
    expect(JSON.parse(here.read(file)).steps).toHaveLength(steps + 1);
  });

  test("leaves the other properties undecided, unless it keeps going", async () => {
    expect(verdicts((await here.json("check exact.ts")).runs[0])).toEqual({
      low: "violated",
      high: "undecided",
      fine: "undecided",
    });
    expect(verdicts((await here.json("check exact.ts --keep-going")).runs[0])).toEqual({
      low: "violated",
      high: "violated",
      fine: "holds",
    });
  });

  test("checks only the named properties", async () => {
    const { runs } = await here.json("check exact.ts --property high --property fine --keep-going");
    expect(verdicts(runs[0])).toEqual({ high: "violated", fine: "holds" });
  });

  test("reads each --set as its parameter's type", async () => {
    const { runs } = await here.json("check typed.ts --set n=7 --set on=true --set mode=loose");
    expect(runs[0]).toMatchObject({ states: 8, params: { n: 7, on: true, mode: "loose" } });
  });

  test("runs a shipped spec by name, with and without symmetry", async () => {
    const line = "check two-phase-commit --set managers=3";
    expect((await here.json(`${line} --no-symmetry`)).runs[0].states).toBe(288);
    expect((await here.json(line)).runs[0].states).toBe(80);
  });

  test.each([
    ["--max-states 10", "max-states"],
    ["--max-depth 10", "max-depth"],
    ["--timeout 0.1", "timeout"],
    ["--max-memory 1", "max-memory"],
  ])("is incomplete at %s", async (limit, stoppedBy) => {
    const { code, ok, runs } = await here.json(
      `check two-phase-commit --set managers=30 --no-symmetry --workers 1 ${limit.replace("depth 10", "depth 2")}`,
    );
    expect({ code, ok }).toEqual({ code: 3, ok: false });
    expect(runs[0]).toMatchObject({ verdict: "incomplete", stoppedBy, properties: [{ verdict: "undecided" }, {}] });
  });
});

describe("verify", () => {
  test("runs every engine of ./specs, and passes when each breaks what is expected", async () => {
    const { code, stdout } = await here.run("verify");
    expect(code).toBe(0);
    expect(stdout).toMatch(/fixed[^]*buggy.*one-holder/);
    expect(existsSync(here.path("reports/junit.xml"))).toBe(true);
  });

  test("fails a run that breaks something else, or misses what it expects", async () => {
    const { code, runs } = await here.json("verify exact.ts surprise.ts missed.ts");
    expect(code).toBe(1);
    expect(runs).toMatchObject([
      { status: "passed" },
      { status: "failed", unexpected: ["high"] },
      { status: "failed", missed: ["fine"], verdict: "holds" },
    ]);
  });

  test("does not pass a search that was cut short, though all that it expects was found", async () => {
    const { code, runs } = await here.json("verify exact.ts --max-depth 6");
    expect(verdicts(runs[0])).toEqual({ low: "violated", high: "violated", fine: "undecided" });
    expect(code).toBe(3);
  });

  test("with --property judges by that part of each expectation, in the specs that have it", async () => {
    const { code, runs } = await here.json("verify exact.ts long.ts --property low");
    expect(code).toBe(0);
    expect(runs).toMatchObject([{ spec: "exact", expected: ["low"] }]);
  });

  test.each([
    ["", ["quick"]],
    ["--all", ["quick", "huge"]],
    ["--scenario huge", ["huge"]],
  ])("runs a slow scenario only when asked: %s", async (flags, scenarios) => {
    expect((await here.json(`verify slow.ts ${flags}`)).runs.map((run) => run.scenario)).toEqual(scenarios);
  });

  test("puts an error before a failure, and a failure before a limit, and loses no run", async () => {
    expect((await here.json("verify long.ts missed.ts --max-states 50")).code).toBe(1);
    const { code, runs, error } = await here.json("verify broken.ts long.ts missed.ts --max-states 50");
    expect(code).toBe(2);
    expect(error).toContain("broken.ts");
    expect(runs.map((run) => run.status)).toEqual(["incomplete", "failed"]);
  });
});

test.each([
  ["check specs/lock.ts --engine bugy", /no engine "bugy".*Did you mean "buggy"/],
  ["verify --scenario slow-grnat", /no scenario "slow-grnat".*Did you mean "slow-grant"/],
  ["verify --property one-holdr", /no property "one-holdr".*Did you mean "one-holder"/],
  ["check specs/lock.ts --set client=3", /no parameter "client".*Did you mean "clients"/],
  ["check specs/lock.ts --engin buggy", /Unknown option '--engin'.*Did you mean --engine/],
  ["chek specs/lock.ts", /Did you mean check/],
  ["check leader-electon", /Did you mean "leader-election"/],
  ["check specs/lokc.ts", /Did you mean "specs\/lock.ts"/],
  ["check typed.ts --set n=three", /"n" of typed is 'three'.*a number/],
  ["check typed.ts --set n=", /is ''.*a number/],
  ["check typed.ts --set n=10", /whole number from 1 to 9/],
  ["check typed.ts --set free=2.5", /whole number, 0 or more/],
  ["check typed.ts --set on=yes", /true or false/],
  ["check typed.ts --set mode=lose", /Did you mean "loose"/],
  ["check typed.ts --set n", /key=value/],
  ["check typed.ts --workers 0", /--workers.*whole number/],
  ["check typed.ts --timeout 5m", /seconds/],
  ["check", /Missing required argument/],
  ["verify --set clients=3", /refuses --set/],
  ["verify --shard 3/2", /i\/n/],
  ["verify reports", /no spec in reports/],
  ["list --engine buggy", /Unknown option/],
])("%s is refused, in JSON too", async (line, message) => {
  expect(await here.json(line)).toMatchObject({ code: 2, ok: false, error: expect.stringMatching(message), runs: [] });
});

test("no run selected is an error", async () => {
  const slow = project({
    "specs/slow.ts": specText("slow", counter(1), { rest: "scenarios: { huge: { slow: true } }," }),
  });
  expect(await slow.run("verify")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/No run is selected.*--all/),
  });
});

test("what a spec prints stays out of the JSON", async () => {
  expect(await here.json("check loud.ts")).toMatchObject({ ok: true, stderr: expect.stringContaining("noise") });
});

test("list shows engines, scenarios, parameters and properties", async () => {
  expect((await here.run("list")).stdout).toMatch(
    /fixed +A client takes only.*\n +buggy +A client takes any[^]*slow-grant.*buggy breaks one-holder[^]*clients=2[^]*lock-is-taken/,
  );
  expect((await here.json("list typed.ts")).specs).toMatchObject([
    { name: "typed", ranges: { n: { max: 9 } }, properties: [{ name: "fine" }] },
  ]);
});

test("init writes a spec, and never over a file", async () => {
  const empty = project();
  expect((await empty.run("init")).code).toBe(0);
  expect(empty.read("specs/lock.ts")).toBe(LOCK);
  empty.write({ "specs/lock.ts": "mine" });
  expect((await empty.run("init")).code).toBe(2);
  expect(empty.read("specs/lock.ts")).toBe("mine");
});

describe("simulate", () => {
  test("that finds nothing passes, and never says that anything holds", async () => {
    const { code, stdout, runs } = await here.json("simulate specs/lock.ts --runs 101 --workers 2");
    expect(code).toBe(0);
    expect(runs[0]).toMatchObject({ verdict: "nothing-found", simulation: { runs: 101 }, threads: 2 });
    expect(stdout).not.toContain("holds");
  });

  test("finds the same run on any number of threads, and again from that run's own seed", async () => {
    const find = async (flags) => {
      const { code, runs } = await here.json(`simulate specs/lock.ts --engine buggy ${flags}`);
      return { code, failing: runs[0].simulation.failingRun, trace: here.read(runs[0].properties[0].trace.file) };
    };
    const alone = await find("--seed 7 --workers 1");
    expect(alone.code).toBe(1);
    expect(await find("--seed 7 --workers 3")).toEqual(alone);
    expect((await find(`--seed ${alone.failing.seed} --runs 1`)).trace).toBe(alone.trace);
  });

  test("with only a timeout runs until then", async () => {
    const { code, runs } = await here.json("simulate long.ts --timeout 1 --steps 5 --workers 1");
    expect(code).toBe(0);
    expect(runs[0]).toMatchObject({ verdict: "nothing-found", stoppedBy: "timeout", depth: 5 });
  });
});

test("verify names the slow scenarios that it left out", async () => {
  expect((await here.run("verify slow.ts")).stdout).toMatch(/Left out as slow.*slow \/ huge/);
});
