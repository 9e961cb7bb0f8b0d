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

test("a shard that is damaged inside is refused, with what is wrong", async () => {
  const DAMAGES = {
    "runs.0.status is missing": ({ runs }) => delete runs[0].status,
    "runs.0.states is not valid": ({ runs }) => (runs[0].states = "many"),
    "runs.1 is not valid": ({ runs }) => (runs[1] = null),
    "shard.count is not valid": ({ shard }) => (shard.count = 1e12),
    "steps is missing": ({ runs }) => delete runs[1].properties[0].trace.steps,
    "does not follow from its properties": ({ runs }) => (runs[1].status = "passed"),
  };
  for (const [at, damage] of Object.values(DAMAGES).entries()) {
    const file = JSON.parse(here.read("parts/1/shard-1-of-2.json"));
    damage(file.result);
    here.write({ [`damaged/${at}/shard-1-of-2.json`]: JSON.stringify(file) });
  }
  const { code, error } = await here.json("merge damaged parts/2");
  expect(code).toBe(2);
  for (const cause of Object.keys(DAMAGES)) expect(error).toContain(cause);
});
