import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { counter, jsonOf, LOCK, MAIN, project, specText } from "./project.js";

const THREAD = 'import { isMainThread } from "node:worker_threads";';
const TRACE = "reports/lock/slow-grant/buggy/one-holder.json";

describe.each([
  ["SIGINT", 1],
  ["SIGTERM", 2],
])("%s with %i workers", (signal, workers) => {
  test("ends every run as incomplete, and keeps the counterexamples found so far", async () => {
    const properties =
      "small: always((s) => s.n < 3), going: always((s) => (s.n === 500 && console.error(`deep in ${engine}`), true))";
    const rest = 'engines: { a: "a", b: "b", c: "c" }, scenarios: { s: { expect: { a: ["small"], b: ["small"] } } },';
    const here = project({ "specs/endless.ts": specText("endless", counter("Infinity", properties), { rest }) });
    const running = here.run(`verify --json --workers ${workers}`);
    const awaited = ["deep in a", "deep in b"].slice(0, workers);
    let said = "";
    await new Promise((resolve) =>
      running.child.stderr.on("data", (text) => {
        said += text;
        if (awaited.every((words) => said.includes(words))) resolve();
      }),
    );
    running.child.kill(signal);
    const result = await running;
    const { runs } = jsonOf(result);
    expect(result.code).toBe(3);
    expect(runs.map((run) => run.stoppedBy)).toEqual(["interrupt", "interrupt", "interrupt"]);
    expect(runs[2]).toMatchObject({ verdict: "incomplete", states: 0 });
    for (const run of runs.slice(0, workers))
      expect(JSON.parse(here.read(run.properties[0].trace.file)).steps).toHaveLength(4);
    expect(here.read("reports/junit.xml")).toContain("endless");
  });
});

describe("with several runs at once", () => {
  // However fast the search is, this run lasts until the next one has been given a thread.
  const top = "const nap = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);";
  const slowly = counter("Infinity", "fine: always(({ n }) => n > 50 || Boolean(nap()))");
  const waiting = specText("waiting", slowly, { top });

  test("a worker that dies ends its run with exit code 2, and the other runs keep their results", async () => {
    const dying = specText("dying", counter(2, "fine: always(() => isMainThread || process.exit(7))"), { top: THREAD });
    const here = project({ "waiting.ts": waiting, "dying.ts": dying, "lock.ts": LOCK });
    const { code, runs, error } = await here.json("check waiting.ts dying.ts lock.ts --workers 2 --max-states 3000");
    expect(code).toBe(2);
    expect(error).toMatch(/thread that ran dying died.*code 7/);
    expect(runs.map((run) => run.status)).toEqual(["incomplete", "error", "passed"]);
  });

  test("a run on another thread gives the same result and the same trace", async () => {
    const here = project({
      "waiting.ts": specText("waiting", slowly, { top, rest: "engines: { buggy: 1 }," }),
      "lock.ts": `${LOCK}\n${THREAD}\nisMainThread || console.error("on a thread");`,
    });
    const alone = await here.json("check lock.ts --engine buggy --reports alone");
    const shared = await here.json("check waiting.ts lock.ts --engine buggy --workers 2 --max-states 3000");
    expect([alone.stderr, shared.stderr]).toEqual(["", expect.stringContaining("on a thread")]);
    expect(shared.runs[1].states).toBe(alone.runs[0].states);
    expect(here.read(shared.runs[1].properties[0].trace.file)).toBe(here.read(alone.runs[0].properties[0].trace.file));
  });
});

describe("a spec that", () => {
  test("calls process.exit(0) does not pass", async () => {
    const here = project({ "a.ts": specText("a", counter(1, "fine: always(() => process.exit(0))")) });
    expect(await here.json("check a.ts")).toMatchObject({
      code: 2,
      ok: false,
      error: expect.stringContaining("process.exit"),
    });
  });

  test("leaves a timer running does not keep the command from ending", async () => {
    const here = project({ "a.ts": specText("a", counter(1), { top: "setInterval(() => {}, 1000);" }) });
    expect((await here.run("check a.ts")).code).toBe(0);
  });

  test("throws from a timer is told where", async () => {
    const here = project({
      "a.ts": specText("a", counter("Infinity"), { top: 'setTimeout(() => { throw new Error("late"); });' }),
    });
    expect(await here.json("check a.ts")).toMatchObject({ code: 2, error: expect.stringMatching(/late.*a\.ts:2/) });
  });
});

test("a closed pipe is quiet, and changes neither the reports nor the exit code", async () => {
  const here = project({ "lock.ts": LOCK });
  const running = here.run("check lock.ts --engine buggy");
  running.child.stdout.destroy();
  expect(await running).toMatchObject({ code: 1, stderr: "" });
  expect(existsSync(here.path(TRACE))).toBe(true);
});

test.runIf(existsSync("/dev/full"))("output that cannot be written is an error", async () => {
  const { code, stderr } = await project().start("sh", [
    "-c",
    '"$@" > /dev/full',
    "sh",
    process.execPath,
    MAIN,
    "check",
    "leader-election",
    "--json",
  ]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("Cannot write to standard output") });
});
