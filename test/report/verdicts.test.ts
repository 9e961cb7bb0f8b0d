/** Reads the verdicts back out of the written reports, and holds each against a whole search of that engine alone. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { always, atQuiescence, check, defineSpec, eventually, machine, simulate, verify } from "everyrun";
import fc from "fast-check";
import { expect, test } from "vitest";
import { summaryMarkdown } from "../../src/report/markdown/summary.js";
import { runText, summaryText, traceText } from "../../src/report/terminal/index.js";
import { saveConfirmation, writeReports } from "../../src/report/write.js";
import { scratchFolder } from "../trace/found.js";
import { cellsIn, expectTrueVerdicts, plainText, standingsIn } from "./claims.js";

const ENGINES = ["one", "two", "three"];
const PROPERTIES = ["safe", "rests-well", "arrives"];

/** An engine is a table: for each place, where `left` and `right` lead. */
const mazeSpec = (engines, expected = {}) =>
  defineSpec({
    name: "maze",
    engines,
    scenarios: { only: { expect: expected } },
    model: ({ engine }) =>
      ["left", "right"]
        .reduce(
          (model, name, side) =>
            model.action(name, {
              fair: "weak",
              when: ({ at }) => at in engine,
              run: (state) => void (state.at = engine[state.at][side]),
            }),
          machine({ init: { at: 0 } }),
        )
        .bounds({ "up to 5": ({ at }) => at <= 5 })
        .properties({
          safe: always(({ at }) => at !== 4),
          "rests-well": atQuiescence(({ at }) => at !== 5),
          arrives: eventually(({ at }) => at >= 3),
        }),
  });

// prettier-ignore
const NEAR_MISS = {
  buggy: [[1, 3], [4, 3], [3, 4]],
  later: [[1, 3], [2, 3], [3, 4]],
  cured: [[1, 3], [3, 3], [3, 4]],
};
const nearMiss = mazeSpec(NEAR_MISS, { buggy: ["safe"], later: ["safe"] });

const OPTIONS = { workers: 1, strategy: "bfs" };

async function written(result) {
  const saved = await writeReports(result, scratchFolder());
  expect(saved.errors).toEqual([]);
  return saved;
}

test("no report gives an engine a verdict that its own run contradicts", async () => {
  const place = fc.nat(5);
  const table = fc.array(fc.tuple(place, place), { minLength: 4, maxLength: 4 });
  const edit = fc.tuple(fc.nat(3), fc.tuple(place, place));
  // What a scenario expects may be wrong, and must never pass for a verdict.
  const expected = fc.record(Object.fromEntries(ENGINES.map((name) => [name, fc.subarray(PROPERTIES)])));
  const seen = new Set();
  const holdsUp = async (one, edits, expectation, property) => {
    const [two, three] = edits.map(([at, row]) => one.with(at, row));
    const spec = mazeSpec({ one, two, three }, expectation);
    const truth = [];
    for (const engine of ENGINES) truth.push(...(await check(spec, { ...OPTIONS, engine, keepGoing: true })).runs);
    const results = [
      await verify(spec, OPTIONS),
      await verify(spec, { ...OPTIONS, maxDepth: 2 }),
      await check(spec, { ...OPTIONS, engine: ENGINES }),
      await check(spec, { ...OPTIONS, engine: ENGINES, properties: [property] }),
      await check(spec, { ...OPTIONS, engine: "one" }),
      await simulate(spec, { workers: 1, engine: ENGINES, seed: 1, runs: 2, steps: 3 }),
    ];
    for (const result of results) {
      for (const text of expectTrueVerdicts(result, await written(result), truth))
        seen.add(text.replace(/, in .*/, ""));
    }
  };
  const cases = fc.asyncProperty(table, fc.tuple(edit, edit), expected, fc.constantFrom(...PROPERTIES), holdsUp);
  // In `two` the same fault comes a step later, and `three` has none.
  // prettier-ignore
  const examples = [[NEAR_MISS.buggy, [[1, [2, 3]], [0, [3, 3]]], { one: ["safe"] }, "safe"]];
  await fc.assert(cases, { seed: 3, examples, numRuns: Number(process.env.MODELS ?? 3), endOnFailure: true });
  expect([...seen]).toEqual(
    expect.arrayContaining(["holds within its bounds", "breaks it", "breaks it by other steps", "undecided"]),
  );
});

test("an engine that avoids the steps and breaks the property by others is red, and leads to its own steps", async () => {
  const { files } = await written(await verify(nearMiss, OPTIONS));
  const [file, other] = [...files.values()].map((one) => one.replace(/json$/, "html"));
  const page = readFileSync(file, "utf8");
  const [cured, later] = standingsIn(page);
  expect(cured).toMatchObject({ engine: "cured", tone: "good", text: "holds within its bounds" });
  expect(later).toMatchObject({ engine: "later", tone: "bad", text: "breaks it by other steps, in 3 steps" });
  expect(join(dirname(file), later.href)).toBe(other);
  expect(plainText(page)).toMatch(/The smallest change that cures it is cured .*At step 2 it does not .*at 1 → 4/);
});

test("a confirmation does not put an expectation back in the place of a verdict", async () => {
  const result = await verify(mazeSpec(NEAR_MISS, { buggy: ["safe"] }), OPTIONS);
  const saved = await written(result);
  const [[trace, file]] = saved.files;
  await saveConfirmation(file, trace, { server: "maze", version: "1", confirmed: true, summary: "It got to 4." });
  expectTrueVerdicts(result, saved, result.runs);
  expect(readFileSync(file.replace(/json$/, "md"), "utf8")).toMatch(/later \| breaks it by other[^]*Confirmed on maze/);
});

test("a command that searched one engine clears no other", async () => {
  const result = await check(nearMiss, { ...OPTIONS, engine: "buggy" });
  const [[trace, file]] = (await written(result)).files;
  expect(standingsIn(readFileSync(file.replace(/json$/, "html"), "utf8")).map(({ text }) => text)).toEqual([
    "not searched; expected to hold",
    "not searched; expected to break it by other steps",
  ]);
  expect(traceText(trace).replace(/\s+/g, " ")).toMatch(/later: .* But it is expected to break it by other steps/);
});

test("an engine that was searched only from a step on is not said to hold everywhere, nor to be a cure", async () => {
  // prettier-ignore
  const spec = mazeSpec({ buggy: NEAR_MISS.buggy, elsewhere: [[1, 2], [3, 3], [4, 4]] });
  const options = { ...OPTIONS, properties: ["safe"] };
  const from = (await check(spec, options)).runs[0].properties[0].trace;
  const { files, index } = await written(
    await check(spec, { ...options, from, at: 1, engine: ["buggy", "elsewhere"] }),
  );
  const [file] = files.values();
  for (const report of [index, file.replace(/json$/, "html"), file.replace(/json$/, "md")]) {
    const text = plainText(readFileSync(report, "utf8"));
    expect(text).toContain("holds within its bounds from step 1 on");
    expect(text).not.toMatch(/cures it|holds within its bounds(?! from)|over all its runs\./);
  }
});

test("a cell says what its run left open, and is not green then", async () => {
  const cellsOf = async (result) => cellsIn(readFileSync((await written(result)).index, "utf8"));
  const some = await check(nearMiss, { ...OPTIONS, engine: ["buggy", "cured"], properties: ["arrives"] });
  const [buggy] = await cellsOf(some);
  expect(buggy.tags).toEqual([
    { tone: "name", text: "arrives holds within its bounds" },
    { tone: "warn", text: "2 properties not checked" },
  ]);
  expect(summaryMarkdown(some)).toContain("arrives holds within its bounds; 2 properties not checked");
  expect(summaryText(some)).toMatch(/holds\*, rest not checked[^]*\* within its bounds/);

  const [stopped] = await cellsOf(await check(nearMiss, { ...OPTIONS, engine: "buggy" }));
  expect(stopped.tags).toEqual([
    { tone: "bad", text: "safe" },
    { tone: "warn", text: "2 properties undecided" },
  ]);
});

test("a run that holds gives its assumptions, its bounds and what never fired, even if there are none", async () => {
  const model = () =>
    machine({ init: { on: false } })
      .action("flip", { run: (state) => void (state.on = !state.on) })
      .properties({ fine: always(() => true) });
  const result = await check(defineSpec({ name: "lamp", model }), OPTIONS);
  const { index } = await written(result);
  expect(runText(result.runs[0], "check")).toMatch(/Within these bounds: none\nAssuming: none\nNever fired: none/);
  expect(plainText(readFileSync(index, "utf8"))).toMatch(/Assumptions ?none ?Bounds ?none ?Never fired ?none/);
  expect(readFileSync(join(dirname(index), "junit.xml"), "utf8")).toMatch(
    /Assumptions: none\nBounds: none\nNever fired: none/,
  );
});
