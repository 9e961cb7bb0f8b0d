import { always, machine } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";
import { initialStates } from "../../src/model/concrete.js";
import { runRepeatable } from "../../src/runtime/watchdog/repeatable.js";
import { project, ROOT } from "../cli/project.js";

const tuning = { handlerSeconds: 0.3 };
const fine = { fine: always(() => true) };
const block = (milliseconds) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
const stuckAtTwo = (stick) =>
  machine({ init: { n: 0 } })
    .action("spin", { run: (state) => void (state.n++ === 2 && stick()) })
    .properties(fine);
const loop = () => {
  for (;;);
};

test.each([
  ["loops", loop],
  ["blocks", () => block(Infinity)],
])("a handler that %s for ever is named, with the way there, and the guards are taken away", async (_, stick) => {
  const { random } = Math;
  const { failure } = await explore(stuckAtTwo(stick), { tuning });
  expect(failure.error.message).toMatch(/spin did not return within 0.3 s/);
  expect(failure.route.moves).toHaveLength(2);
  expect(Math.random).toBe(random);
});

test("a simulation names a handler that never returns", async () => {
  const { failure } = await simulateModel(stuckAtTwo(loop), { seed: 1, steps: 9, runs: 1, tuning });
  expect(failure.error.message).toMatch(/spin did not return/);
});

test("a miss with many branches may take longer than any one call may", async () => {
  const run = (state, _, { choose }) => {
    state.n = choose(Array(60).keys()) + 1;
    block(5);
  };
  const model = machine({ init: { n: 0 } }).action("pick", { when: ({ n }) => n === 0, run });
  expect(await explore(model.properties(fine), { tuning })).toMatchObject({ states: 61, stoppedBy: undefined });
});

test("a cache that is slow to fill is not left half full", async () => {
  const rows = new Map();
  const rowOf = (size) => {
    if (!rows.has(size)) {
      const row = [];
      rows.set(size, row);
      while (row.length < size) row.push(block(150));
    }
    return rows.get(size);
  };
  const model = machine({ init: { n: 0 } })
    .action("measure", { run: (state) => void (state.n = rowOf(5).length) })
    .properties({ short: always(({ n }) => n < 5) });
  expect((await explore(model)).findings[0].verdict).toBe("violated");
});

test("work outside a search may be long as long as it calls rules, and not if it is stuck", () => {
  const system = machine({ init: { n: 0 } }).lower();
  const long = () => Array.from({ length: 40 }, () => (block(5), initialStates(system))).length;
  expect(runRepeatable("It", 0.1, long)).toBe(40);
  for (const stick of [loop, () => block(Infinity)]) {
    expect(() => runRepeatable("It", 0.1, () => (initialStates(system), stick()))).toThrow("It did not return");
  }
});

/** Runs a program in which `say()` asks for the process to be stopped for longer than a handler may take. */
async function stoppedIn(program, ...flags) {
  const here = project({
    "main.mjs": `
      import { always, machine } from "${ROOT}dist/src/entry.js";
      import { explore } from "${ROOT}dist/src/checkers/auto/explore.js";
      import { runRepeatable } from "${ROOT}dist/src/runtime/watchdog/repeatable.js";
      const block = ${block}, say = () => (console.error("stop me"), block(100));
      const counter = (run) => machine({ init: { n: 0 } }).action("add", { run }).properties({ fine: always(() => true) });
      ${program}`,
  });
  const running = here.start(process.execPath, [...flags, "main.mjs"]);
  running.child.stderr.once("data", () => {
    running.child.kill("SIGSTOP");
    setTimeout(() => running.child.kill("SIGCONT"), 1500);
  });
  return (await running).stdout.trim();
}

test.concurrent.for([
  ["at its start", 1],
  ["long after its start", 70],
])("a search goes on after its process was stopped inside a handler %s", async ([, at]) => {
  const program = `
    const model = counter((state) => { if (state.n === ${at}) say(); else block(10); if (state.n < ${at + 2}) state.n++; });
    const { states, stoppedBy } = await explore(model, { tuning: { handlerSeconds: 1 } });
    console.log(states, stoppedBy);`;
  expect(await stoppedIn(program)).toBe(`${at + 3} undefined`);
});

test.concurrent("work outside a search ends well after its process was stopped", async () => {
  expect(await stoppedIn('console.log(runRepeatable("It", 1, () => (say(), "done")));')).toBe("done");
});

test.concurrent("a handler that never returns is caught on a worker thread", async () => {
  const program = `
    import { isMainThread, Worker } from "node:worker_threads";
    const model = counter(() => { for (;;); });
    if (isMainThread) new Worker(new URL(import.meta.url));
    else console.log((await explore(model, { tuning: { handlerSeconds: 0.3 } })).failure.error.message);`;
  expect(await stoppedIn(program)).toMatch(/add did not return/);
});

test.concurrent("tables and symmetry are compiled where code may not be made from strings", async () => {
  const program = `
    const model = machine({ init: { on: new Set() }, symmetric: [["a", "b", "c"]] })
      .action("light", { each: ["a", "b", "c"], run: (state, lamp) => void state.on.add(lamp) });
    console.log((await explore(model, { tuning: { compileAfter: 0 } })).states);`;
  expect(await stoppedIn(program, "--disallow-code-generation-from-strings")).toBe("4");
});

test.concurrent("a handler that never returns is caught under Node's permission model", async () => {
  const program = `
    const { failure } = await explore(counter(() => { for (;;); }), { tuning: { handlerSeconds: 1 } });
    console.log(failure.error.message);`;
  const model = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  expect(await stoppedIn(program, "--no-warnings", model, "--allow-fs-read=*")).toMatch(/add did not return/);
});

test.concurrent("no module is loaded in an early slice, which may be ended anywhere", async () => {
  const program = `
    import Module from "node:module";
    const load = Module._load, late = [];
    Module._load = (name, ...rest) => {
      const known = Object.keys(Module._cache).length, loaded = load(name, ...rest);
      if (Object.keys(Module._cache).length > known && /node:vm/.test(new Error().stack)) late.push(name);
      return loaded;
    };
    Error.stackTraceLimit = Infinity;
    const { states } = await explore(counter((state) => void (state.n = 1)));
    console.log(states, late);`;
  expect(await stoppedIn(program)).toBe("2 []");
});
