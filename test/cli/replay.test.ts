import { beforeAll, expect, test } from "vitest";
import { LOCK, project } from "./project.js";

const here = project({
  "specs/lock.ts": LOCK,
  "deaf.ts": LOCK.replace("if (me.holder !== null) return;", "return;"),
  "throws.ts": LOCK.replace("if (me.holder !== null) return;", 'throw new Error("boom");'),
  "edited.ts": LOCK.replace("params: { clients", "params: { extra: 1, clients").replace(
    "actions: {",
    "actions: { idle: { run() {} },",
  ),
  "deep/er/.keep": "",
});
let file;
beforeAll(
  async () => void (file = (await here.json("check specs/lock.ts --engine buggy")).runs[0].properties[0].trace.file),
  120_000,
);

test("the violation comes back on the trace's own engine, from any folder", async () => {
  const { code, runs } = await here.json(`replay ../../${file}`, { cwd: "deep/er" });
  expect(code).toBe(1);
  expect(runs).toMatchObject([{ engine: "buggy", verdict: "violated", properties: [{ name: "one-holder" }] }]);
});

test("the same steps break nothing on the fixed engine", async () => {
  expect((await here.run(`replay ${file} --engine fixed`)).code).toBe(0);
});

test("a trace outlives a new action and a new parameter", async () => {
  expect((await here.run(`replay ${file} --spec edited.ts`)).code).toBe(1);
});

test("a step that cannot happen is named", async () => {
  expect(await here.json(`replay ${file} --spec deaf.ts`)).toMatchObject({
    code: 3,
    runs: [{ verdict: "incomplete", blocked: { step: expect.any(Number) } }],
  });
});

test("a handler that throws, and a mistyped engine, are errors", async () => {
  expect(await here.json(`replay ${file} --spec throws.ts`)).toMatchObject({
    code: 2,
    error: expect.stringMatching(/boom.*throws\.ts:\d+/),
  });
  expect(await here.json(`replay ${file} --engine fixd`)).toMatchObject({
    code: 2,
    error: expect.stringMatching(/Did you mean "fixed"/),
  });
});

test("a trace whose spec is gone says how to name it", async () => {
  const other = project({ "trace.json": here.read(file) });
  expect(await other.json("replay trace.json")).toMatchObject({ code: 2, error: expect.stringContaining("--spec") });
});

test("a trace saved with CRLF and a byte-order mark is read", async () => {
  here.write({ "windows.json": `\uFEFF${here.read(file).replaceAll("\n", "\r\n")}` });
  expect((await here.run("replay windows.json")).code).toBe(1);
});

test.each([
  ["truncated", (text) => text.slice(0, 300), /truncated\.json is damaged/],
  ["foreign", () => '{ "name": "x" }', /foreign\.json is not an everyrun trace/],
  ["newer", (text) => text.replace('"version": 1', '"version": 99'), /newer\.json is a trace of version 99/],
])("a %s trace is refused by name", async (name, spoil, message) => {
  here.write({ [`${name}.json`]: spoil(here.read(file)) });
  expect(await here.run(`replay ${name}.json`)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
