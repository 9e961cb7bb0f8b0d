import { beforeAll, expect, test } from "vitest";
import { counter, LOCK, project, specText } from "./project.js";

const here = project({
  "specs/lock.ts": LOCK,
  "specs/wrong.ts": specText("wrong", counter(3, "low: always((s) => s.n < 2)")),
});
const essence = ({ runs }) => runs.map(({ spec, engine, status, states }) => ({ spec, engine, status, states }));
let parts;
beforeAll(async () => {
  parts = await Promise.all([1, 2].map((index) => here.json(`verify --shard ${index}/2 --reports parts/${index}`)));
}, 120_000);

test("merged shards give the runs, the exit code and the traces of one whole verify", async () => {
  const whole = await here.json("verify --reports whole");
  const merged = await here.json("merge parts --reports merged");
  expect(parts.map(({ runs }) => runs.length)).toEqual([2, 1]);
  expect(essence(merged)).toEqual(essence(whole));
  expect([merged.code, whole.code]).toEqual([1, 1]);
  const traceOf = ({ runs }) => here.read(runs[1].properties[0].trace.file);
  expect(traceOf(merged)).toBe(traceOf(whole));
});

test("a missing shard fails the merge, though the others passed", async () => {
  expect(parts[1].code).toBe(0);
  expect(await here.json("merge parts/2")).toMatchObject({
    code: 2,
    error: expect.stringContaining("Shard 1/2 is missing"),
  });
});

test("shards of different commands do not merge", async () => {
  await here.run("verify specs/lock.ts --shard 1/2 --reports other");
  expect(await here.json("merge other parts/2")).toMatchObject({
    code: 2,
    error: expect.stringContaining("different commands"),
  });
});

test("a truncated shard is refused by name", async () => {
  here.write({ "cut/shard-1-of-2.json": here.read("parts/1/shard-1-of-2.json").slice(0, 200) });
  expect(await here.json("merge cut parts/2")).toMatchObject({
    code: 2,
    error: expect.stringContaining("Cannot read cut/shard-1-of-2.json"),
  });
});

test("a shard with no run left for it passes, and still leaves its file", async () => {
  expect((await here.run("verify --shard 9/9 --reports spare")).code).toBe(0);
  expect(JSON.parse(here.read("spare/shard-9-of-9.json")).result.runs).toEqual([]);
});
