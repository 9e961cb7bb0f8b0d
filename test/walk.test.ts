import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as everyrun from "everyrun";
import { expect, onTestFinished, test } from "vitest";
import { printTrace } from "../src/trace/file.js";
import lock from "../templates/lock.js";

const { always, atQuiescence, check, cluster, defineSpec, eventually, everyStep, leadsTo } = everyrun;
const { machine, protocol, replay, walk } = everyrun;

const specOf = (model) => defineSpec({ name: "walked", model: () => model });
const texts = (steps) => steps.map(({ text }) => text);

const STALE_GRANT = [
  "client1: acquire",
  "server receives ACQUIRE",
  "client1: release",
  "server receives RELEASE",
  "client1: acquire",
  "client2: acquire",
  /server receives ACQUIRE .* from client2/,
  "client1 receives GRANT",
  "client2 receives GRANT",
];

test("a walk offers each step with what it would change, and taking one leaves the walk as it was", async () => {
  const start = await walk(lock);
  expect(texts(start.next)).toEqual(["client1: acquire", "client2: acquire"]);
  expect(start.next[0].effects).toEqual([
    "attempt 0 → 1, phase idle → waiting",
    "sends ACQUIRE {attempt: 1} to server",
  ]);

  const [one, other] = start.next.map((step) => start.take(step));
  expect(one.state.nodes.client1).toEqual({ phase: "waiting", attempt: 1 });
  expect(other.inFlight).toMatchObject([{ from: "client2", to: "server", message: { type: "ACQUIRE" } }]);
  expect(texts(one.take(({ kind }) => kind === "deliver").steps)).toEqual([
    "client1: acquire",
    "server receives ACQUIRE {attempt: 1} from client1",
  ]);
  expect(one.back().state).toEqual(start.state);
  expect(start.steps).toEqual([]);
});

test("the same steps break the buggy engine and not the fixed one, and replay and a search agree", async () => {
  const broken = (await walk(lock, { engine: "buggy" })).take(...STALE_GRANT);
  expect(broken.properties).toMatchObject({
    "one-holder": { value: false, status: "violated", step: 9, violation: { explanation: /Two clients/ } },
    "lock-is-taken": { value: true, status: "reached", step: 8 },
  });
  expect(broken.back().properties["one-holder"]).toMatchObject({ value: true, status: "open" });
  expect(broken.take("client1: release").properties["one-holder"]).toMatchObject({
    value: true,
    status: "violated",
    step: 9,
  });
  expect((await walk(lock, { engine: "fixed" })).take(...broken.steps).properties["one-holder"].status).toBe("open");

  const trace = await broken.trace();
  expect(trace).toMatchObject({
    violation: { property: "one-holder" },
    comparisons: [{ engine: "fixed", outcome: "passed" }],
  });
  expect((await replay(trace, { spec: lock })).status).toBe("failed");
  expect((await walk(trace, { spec: lock, at: 7 })).state).toEqual(broken.back(2).state);
});

test("a run that breaks nothing is saved, replayed, searched from and opened again", async () => {
  const folder = mkdtempSync(join(tmpdir(), "everyrun-walk-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "walk.json");
  const walked = (await walk(lock, { engine: "buggy", set: { attempts: 3 } })).take(...STALE_GRANT.slice(0, 5));
  writeFileSync(file, printTrace(await walked.trace()));

  expect(await replay(file, { spec: lock })).toMatchObject({
    status: "passed",
    trace: { violation: { byHand: true } },
  });
  const [run] = (await check(lock, { from: file, workers: 1 })).runs;
  expect(run).toMatchObject({ verdict: "violated", params: { attempts: 3 }, after: { step: 5 } });
  expect((await walk(file, { spec: lock })).steps).toEqual(walked.steps);
  await expect(walk(file, { spec: lock, set: { attempts: 1 } })).rejects.toThrow(/Step 5 .* cannot happen here/);
});

test("walking every step meets as many states as a search counts", async () => {
  const [seen, queue] = [new Set(), [await walk(lock, { set: { attempts: 1 } })]];
  for (const here of queue) {
    const key = JSON.stringify([here.state, here.inFlight.map(({ from, to, message }) => [from, to, message])]);
    if (!seen.has(key)) queue.push(...here.next.map((step) => here.take(step)));
    seen.add(key);
  }
  expect(seen.size).toBe((await check(lock, { set: { attempts: 1 }, symmetry: false, workers: 1 })).runs[0].states);
});

test("an action that cannot happen says why: its guard, budget, node, bound or assumption", async () => {
  const node = protocol().role({
    init: () => ({ n: 0, other: true }),
    actions: {
      once: { budget: 1, run: (me) => void me.n++ },
      early: { when: (me) => me.n === 0, run() {} },
      leap: { run: (me) => void (me.n += 5) },
      rude: { run() {} },
    },
  });
  const model = cluster({ roles: { node }, faults: { crashes: 1 } })
    .bounds({ small: ({ nodes }) => nodes.node[0].state.n < 3 })
    .assume({ polite: ({ name }) => name !== "rude" });
  const after = (await walk(specOf(model))).take("once");
  expect(after.disabled).toEqual([
    { rule: "action once of node", reason: "its budget is spent" },
    { rule: "action early of node", reason: "its guard is false", guard: "(me) => me.n === 0", facts: ["node.n is 1"] },
    { rule: "action leap of node", reason: 'it would pass the bound "small"' },
    { rule: "action rude of node", reason: 'assumption "polite" rules it out' },
  ]);
  expect(after.take("crashes").disabled).toContainEqual({ rule: "action leap of node", reason: "node is down" });
});

test("rest and liveness are violated only by a run that is a counterexample", async () => {
  const model = machine({ init: { at: "home" } })
    .action("leave", { fair: "weak", when: (s) => s.at === "home", run: (s) => void (s.at = "ring") })
    .action("turn", {
      fair: "weak",
      when: (s) => s.at.startsWith("ring"),
      run: (s) => void (s.at = s.at === "ring" ? "ring2" : "ring"),
    })
    .properties({
      rests: atQuiescence((s) => s.at === "goal"),
      arrives: eventually((s) => s.at === "goal"),
      returns: leadsTo(
        (s) => s.at === "ring",
        (s) => s.at === "home",
      ),
      moves: everyStep(({ name }) => name !== "turn"),
    });
  const start = await walk(specOf(model));
  expect(start.properties).toMatchObject({
    rests: { value: false, status: "open" },
    arrives: { status: "open", isOwed: true },
    returns: { status: "open", isOwed: false },
    moves: { value: true, status: "open" },
  });
  expect(start.take("leave", "turn").properties).toMatchObject({
    rests: { status: "violated", violation: { rest: { states: 2 } } },
    returns: { status: "open", isOwed: true, step: 1 },
    moves: { status: "violated", step: 2 },
  });
  const { arrives, returns } = start.take("leave", "turn", "turn").properties;
  for (const reading of [arrives, returns]) expect(reading.violation.loop.backTo).toBe(1);
});

test("each initial state and each choice can be walked", async () => {
  const model = machine({ inits: [{ n: 0 }, { n: 10 }] }).action("add", {
    run: (s, _, { choose }) => void (s.n += choose([1, 2])),
  });
  const { starts } = await walk(specOf(model));
  expect(starts.map((start) => start.take("choosing 2").state.state)).toEqual([{ n: 2 }, { n: 12 }]);
});

test("a walk goes on when it turns out that the order of a set matters", async () => {
  const model = machine({ init: { queue: new Set(), first: "" } })
    .action("join", { each: ["b", "a"], run: (s, name) => void s.queue.add(name) })
    .action("serve", { when: (s) => s.queue.size === 2, run: (s) => void (s.first = [...s.queue][0]) });
  const start = await walk(specOf(model));
  const served = (...names) => start.take(...names.map((name) => `join(${name})`), "serve").state.state.first;
  expect([served("b", "a"), served("a", "b")]).toEqual(["b", "a"]);
});

test("a choice that fits no step or several, a wrong option and a broken spec each say so", async () => {
  const start = await walk(lock);
  expect(() => start.take("release")).toThrow(/no step fits "release". What can happen:\n {2}client1: acquire/);
  expect(() => start.take("acquire")).toThrow(/2 steps fit "acquire"/);
  expect(() => start.take(undefined)).toThrow(TypeError);
  expect(() => start.back()).toThrow(RangeError);
  await expect(walk(lock, { engine: "bugy" })).rejects.toThrow(/no engine "bugy"/);
  await expect(walk(lock, { at: 1 })).rejects.toThrow(/Only a trace/);
  await expect(walk(lock, { engines: "buggy" })).rejects.toThrow(TypeError);

  const broken = machine({ init: { n: 0 } })
    .action("roll", { run: (s) => void (s.n = Math.random()) })
    .properties({ odd: always((s) => s.missing.field) });
  const here = await walk(specOf(broken));
  expect(() => here.next).toThrow(/action roll.*Math.random/);
  expect(() => here.properties).toThrow(/property "odd" threw TypeError/);
});
