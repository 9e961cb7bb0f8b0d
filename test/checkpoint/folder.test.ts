/** `checkpoint` as a user meets it: what is resumed, what is refused, and what is left in the folder. */
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { check, defineSpec, find, verify } from "everyrun";
import { describe, expect, test } from "vitest";
import { whileLocked } from "../../src/checkers/partitioned/format/lock.js";
import { runText } from "../../src/report/terminal/index.js";
import { counter, MAIN, project, specText } from "../cli/project.js";

const PROPERTIES = "low: always((s) => s.n < top + engine), four: sometimes((s) => s.n === 4)";
const FILES = {
  "spec.ts": specText("count", counter("params.limit", PROPERTIES), {
    top: 'import { top } from "./top.ts"; import "facts/list.json"; const late = () => import("./late.json");',
    rest: "params: { limit: 9 }, engines: { tight: 0, loose: 5 }, scenarios: { all: { expect: { tight: ['low'] } } },",
  }),
  "top.ts":
    'import data from "./data.json"; import { one } from "tiny"; export const top = data.top * one + Number(process.env.MORE ?? 0);',
  "data.json": '{ "top": 7 }',
  "node_modules/tiny/package.json": '{ "name": "tiny", "version": "1.0.0" }',
  "node_modules/tiny/index.js": 'exports.one = require("./inner.js");',
  "node_modules/tiny/inner.js": "module.exports = 1;",
  "node_modules/facts/package.json": '{ "name": "facts", "peerDependencies": { "peer": "1" } }',
  "node_modules/facts/list.json": "[]",
  "node_modules/peer/package.json": '{ "name": "peer" }',
  "late.json": "1",
};

async function stoppedAtDepth3() {
  const here = project(FILES);
  const checkpoint = here.path("kept");
  const go = async (options = {}, command = check) =>
    (await command(here.path("spec.ts"), { checkpoint, workers: 1, ...options })).runs[0];
  const first = await go({ maxDepth: 3 });
  const fileOf = (kind) =>
    join(
      checkpoint,
      readdirSync(checkpoint).find((name) => name.includes(kind)),
    );
  return { ...here, checkpoint, go, first, fileOf };
}

test("a run that stops says how to go on, and the next gives the trace of a search in memory", async () => {
  const { go, first, path } = await stoppedAtDepth3();
  expect(runText(first, "check", {})).toMatch(/Run the command again, with a higher limit, to go on from depth 3/);
  const [resumed, inMemory] = [await go(), (await check(path("spec.ts"), { strategy: "bfs" })).runs[0]];
  expect(resumed).toMatchObject({ states: inMemory.states, fired: inMemory.fired, checkpoint: { resumedAt: 3 } });
  expect(resumed.properties).toEqual(inMemory.properties);
  expect(resumed.verdict).toBe("violated");
});

test("a run that ends at the memory limit names --checkpoint", async () => {
  const { runs } = await check("two-phase-commit", {
    maxMemoryMiB: 1,
    set: { managers: 9 },
    symmetry: false,
    strategy: "bfs",
  });
  expect(runText(runs[0], "check", {})).toContain("To search with the states on disk, add: --checkpoint DIR");
});

describe("another search is refused with the cause, and the checkpoint stays", () => {
  test("an engine, a parameter, the properties, symmetry or the command", async () => {
    const { go } = await stoppedAtDepth3();
    for (const [options, cause, command] of [
      [{ engine: "loose" }, "the engine was tight, and is loose"],
      [{ set: { limit: 8 } }, "the parameter limit was 9, and is 8"],
      [{ properties: ["low"] }, "the list of properties was low, four, and is low"],
      [{ symmetry: false }, "symmetry was on, and is off"],
      [{ properties: ["four"] }, "the command was check or verify, and is find", find],
    ])
      expect((await go(options, command)).error.message).toContain(cause);
    expect((await go()).checkpoint.resumedAt).toBe(3);
  });

  test("the spec, a file or a package that it imports, or what it read from the environment", async () => {
    const { go, write } = await stoppedAtDepth3();
    for (const [file, cause] of [
      ["spec.ts", "spec.ts"],
      ["top.ts", "top.ts"],
      ["data.json", "data.json"],
      ["node_modules/tiny/index.js", "tiny/index.js"],
      ["node_modules/tiny/inner.js", "the package tiny"],
      ["node_modules/facts/list.json", "the package facts"],
      ["node_modules/peer/package.json", "the package peer"],
      ["late.json", "late.json"],
    ]) {
      write({ [file]: `${FILES[file]}\n` });
      expect((await go()).error.message).toContain(`${cause} has changed`);
      write(FILES);
    }
    process.env.MORE = "1";
    const { error } = await go().finally(() => delete process.env.MORE);
    expect(error.message).toMatch(/top has changed/);
    expect((await go()).checkpoint.resumedAt).toBe(3);
  });

  test("what it read from a file, wherever the model keeps that", async () => {
    const given = { quorums: [[1, 2], [3]], pattern: "a", top: 9, seed: 1, start: 0, delay: 5, durable: ["n"] };
    const top = `import { readFileSync } from "node:fs";
      const given = JSON.parse(readFileSync(new URL("given.json", import.meta.url), "utf8"));
      const { quorums, start, delay } = given;
      const [pattern, tally, cache] = [new RegExp(given.pattern), { top: given.top, calls: 0 }, new Map([[0, given.seed]])];
      const square = (n) => { if (!cache.has(n)) cache.set(n, n * n); return cache.get(n); };
      const node = protocol().role({
        init: () => ({ n: 0, m: start }),
        durable: given.durable,
        actions: { add: { when: (me) => me.n < 3, run(me) { tally.calls++; me.n++; } } },
      });`;
    const model = `cluster({ roles: { node }, network: { maxDelay: () => delay } }).properties({ fine: always(({ nodes: { node: [{ state }] } }) =>
      quorums.some((one) => one.includes(2)) && !pattern.test(String(state.n)) && square(state.n) <= tally.top) })`;
    const { path, write } = project({ "spec.ts": specText("given", model, { top }) });
    const go = async (change) => {
      write({ "given.json": JSON.stringify({ ...given, ...change }) });
      return (await check(path("spec.ts"), { checkpoint: path("kept"), workers: 1 })).runs[0];
    };
    expect((await go({})).verdict).toBe("holds");
    for (const [change, cause] of [
      [{ quorums: [[1], [2, 3]] }, "quorums"],
      [{ pattern: "2" }, "pattern"],
      [{ top: 1 }, "tally.top"],
      [{ seed: 99 }, "cache"],
      [{ start: 1 }, "start"],
      [{ delay: 6 }, "delay"],
      [{ durable: ["m"] }, "a setting of the model"],
    ])
      expect((await go(change)).error?.message).toContain(`${cause} has changed`);
    expect((await go({})).checkpoint.resumedAt).toBe(4);
  });
});

test("a file that is changed, cut short or missing is refused by name", async () => {
  const { go, checkpoint, fileOf, path } = await stoppedAtDepth3();
  cpSync(checkpoint, path("copy"), { recursive: true });
  const flip = (file) =>
    writeFileSync(
      file,
      readFileSync(file).map((byte, at, { length }) => (at === length - 9 ? byte ^ 1 : byte)),
    );
  for (const kind of ["states", "values", ".json"]) {
    for (const damage of [flip, (file) => truncateSync(file, 4), rmSync]) {
      const file = fileOf(kind);
      damage(file);
      expect((await go()).error.message).toContain(`is damaged: ${file.slice(checkpoint.length + 1)}`);
      cpSync(path("copy"), checkpoint, { recursive: true });
    }
  }
  writeFileSync(fileOf(".json"), readFileSync(fileOf(".json"), "utf8").replace('"version":1', '"version":2'));
  expect((await go()).error.message).toContain("has format version 2");
});

test("a second command on the folder is refused, and other people's files are left alone", async () => {
  const { go, checkpoint, write, read, path } = await stoppedAtDepth3();
  write({ "kept/states-1.everyrun": "mine", "kept/work-0123456789abcdef.everyrun": "left by a job" });
  await whileLocked(checkpoint, async () => {
    expect((await go()).error.message).toContain("Another command is using the checkpoint");
    expect((await verify(path("spec.ts"), { checkpoint })).errors[0].message).toContain("Another command");
  });
  await go();
  expect(read("kept/states-1.everyrun")).toBe("mine");
  expect(readdirSync(checkpoint).filter((name) => name.startsWith("work"))).toEqual([]);
});

test("verify keeps a folder for each run, and has nothing left to do the second time", async () => {
  const { path } = project(FILES);
  const go = () => verify(path("spec.ts"), { checkpoint: path("kept") });
  const [first, second] = [await go(), await go()];
  expect(readdirSync(path("kept/count/all"))).toEqual(["loose", "tight"]);
  expect(second.ok).toBe(true);
  const figuresOf = ({ states, depth, transitions, properties }) => ({ states, depth, transitions, properties });
  expect(second.runs.map(figuresOf)).toEqual(first.runs.map(figuresOf));
  expect(second.runs.map(({ checkpoint }) => checkpoint.resumedAt)).toEqual([10, 10]);
});

test("what it cannot do is refused before anything is written", async () => {
  const { path, folder } = project({
    "spec.ts": specText("rest", counter(3, "fine: always(() => true), rests: atQuiescence(() => true)")),
  });
  const options = { checkpoint: path("kept") };
  const errorOf = async (more) => (await check(path("spec.ts"), { ...options, ...more })).runs[0].error.message;
  expect(await errorOf({})).toMatch(/cannot decide "rests" \(atQuiescence\).*--property fine/);
  expect(await errorOf({ strategy: "guided" })).toContain("Only breadth-first search keeps a checkpoint");
  const { errors } = await check(defineSpec({ name: "object", model: () => undefined }), options);
  expect(errors[0].message).toContain("give the path of its file");
  expect(readdirSync(folder)).toEqual(["spec.ts"]);
});

test("a live role is resumed, unless it has a fingerprint or what its code reads has changed", async () => {
  const model = `cluster({ roles: { node: live(() => {
    let n = 0;
    return { view: () => ({ n }), actions: { add: { when: () => n < top, run: () => void n++ } }, ...(engine && { fingerprint: () => n }) };
  }) } }).properties({ fine: always(() => true) })`;
  const top = 'import { live } from "everyrun"; const top = Number(process.env.TOP ?? 5);';
  const { path } = project({
    "spec.ts": specText("live", model, { top, rest: "engines: { plain: false, merged: true }," }),
  });
  const go = async (options) => (await check(path("spec.ts"), { checkpoint: path("kept"), ...options })).runs[0];
  expect((await go({ engine: "merged" })).error.message).toContain('cannot resume the live role "node"');
  await go({ maxDepth: 2 });
  expect(await go({})).toMatchObject({ verdict: "holds", states: 6, checkpoint: { resumedAt: 2 } });
  process.env.TOP = "9";
  expect((await go({}).finally(() => delete process.env.TOP)).error.message).toContain("top has changed");
});

test.skipIf(process.platform === "win32")("a full disk loses no finished level", async () => {
  const { start, json } = project();
  const words = `check two-phase-commit --set managers=5 --no-symmetry --workers 1 --checkpoint kept`;
  const full = await start("sh", ["-c", `ulimit -f 24 && exec "$0" "$1" ${words}`, process.execPath, MAIN]);
  expect(full.output).toMatch(/The disk that holds kept is full .* Every finished level is kept/);
  const { runs } = await json(words);
  expect(runs[0]).toMatchObject({ verdict: "holds", states: 8832 });
  expect(runs[0].checkpoint.resumedAt).toBeGreaterThan(2);
});
