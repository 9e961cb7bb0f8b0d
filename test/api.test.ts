import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { always, atQuiescence, check, defineSpec, machine, replay, simulate, verify } from "everyrun";
import { expect, test } from "vitest";
import { SpareThreads } from "../src/run/budget.js";
import { LOCK, project, ROOT } from "./cli/project.js";

const stepping = defineSpec({
  name: "stepping",
  params: { limit: 6 },
  engines: { even: 2, odd: 1 },
  scenarios: { usual: { expect: { odd: ["even"] } } },
  model: ({ params, engine }) =>
    machine({ init: { n: 0 } })
      .action("add", { when: (state) => state.n < params.limit, run: (state) => void (state.n += engine) })
      .properties({ even: always((state) => state.n % 2 === 0) }),
});

test("check, verify, simulate and replay take a spec object", async () => {
  expect(await check(stepping, { set: { limit: 10 } })).toMatchObject({ ok: true, runs: [{ states: 6 }] });
  expect(await verify(stepping)).toMatchObject({ ok: true, runs: [{ verdict: "holds" }, { verdict: "violated" }] });
  expect(await simulate(stepping, { runs: 5 })).toMatchObject({ ok: true, runs: [{ verdict: "nothing-found" }] });
  const { status, runs } = await check(stepping, { engine: "odd" });
  const { trace } = runs[0].properties[0];
  expect(status).toBe("failed");
  expect(await replay(trace, { spec: stepping })).toMatchObject({ ok: false, status: "failed" });
  expect(await replay(trace, { spec: stepping, engine: "even" })).toMatchObject({ ok: true });
});

test("a spec's file is read anew by each call, and reports are written only when asked for", async () => {
  const here = project({ "lock.ts": LOCK });
  expect((await verify(pathToFileURL(here.path("lock.ts")))).ok).toBe(true);
  here.write({ "lock.ts": LOCK.replace("{ fixed, buggy }", "{ fixed: buggy, buggy }") });
  expect((await verify(here.path("lock.ts"), { reports: here.path("out") })).status).toBe("failed");
  expect(existsSync(here.path("out/lock/slow-grant/fixed/one-holder.json"))).toBe(true);
});

test("progress is reported, and a signal ends the search as incomplete", async () => {
  const controller = new AbortController();
  const seen = [];
  const onProgress = (progress, run) => (seen.push({ ...progress, ...run }), controller.abort());
  const result = await check(stepping, { set: { limit: Infinity }, signal: controller.signal, onProgress });
  expect(result).toMatchObject({ ok: false, status: "incomplete", runs: [{ stoppedBy: "interrupt" }] });
  expect(seen[0]).toMatchObject({ spec: "stepping", engine: "even", scenario: "usual" });
  expect(seen[0].states).toBeGreaterThan(0);
});

test("an option that would be ignored is refused", async () => {
  await expect(check(stepping, { maxState: 5 })).rejects.toThrow('Did you mean "maxStates"');
  await expect(verify(stepping, { set: { limit: 1 } })).rejects.toThrow('unknown key "set"');
  await expect(check(stepping, { workers: 0 })).rejects.toThrow("from 1 to");
});

test("no spec is no pass", async () => {
  expect(await verify([])).toMatchObject({ ok: false, status: "error" });
});

test("spare threads go to one run at a time, and come back", async () => {
  const spare = new SpareThreads();
  spare.release(2);
  await spare.lend(async (claim) => {
    expect([claim(), claim()]).toEqual([3, 3]);
    expect(await spare.lend(async (other) => other())).toBe(1);
  });
  expect(await spare.lend(async (claim) => claim())).toBe(3);
});

test("the API holds its options to the command line's limits", async () => {
  await expect(check(stepping, { workers: 257 })).rejects.toThrow("from 1 to 256");
  await expect(check(stepping, { reports: "" })).rejects.toThrow("a folder");
  await expect(verify(stepping, { shard: { index: 3, count: 2 } })).rejects.toThrow("from 1 to the count");
});

test("runs go to other threads from a program given with --eval", async () => {
  const here = project({ "lock.ts": LOCK });
  const program = `import { simulate } from "${pathToFileURL(join(ROOT, "dist/src/entry.js"))}";
    const { status, runs } = await simulate("lock.ts", { workers: 2, runs: 10 });
    console.log(status, runs[0].threads);`;
  const { output } = await here.start(process.execPath, ["--input-type=module", "--eval", program]);
  expect(output).toBe("passed 2\n");
});

test("a counterexample can end at rest among more states than are checked again", async () => {
  const digits = [0, 1, 2];
  const model = () =>
    machine({ init: { wheels: digits.map(() => 0), done: false } })
      .action("turn", { each: digits, run: ({ wheels }, at) => void (wheels[at] = (wheels[at] + 1) % 20) })
      .properties({ done: atQuiescence((state) => state.done) });
  const { runs } = await check(defineSpec({ name: "wheels", model }), { strategy: "symbolic" });
  expect(runs[0].states).toBe(20 ** 3);
  expect(runs[0].properties[0].trace.violation.rest).toMatchObject({ partial: true, circling: ["turn"] });
});
