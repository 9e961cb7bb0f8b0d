import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween, statesOf } from "../../src/trace/changes.js";
import { locateSpec, printTrace, readTrace } from "../../src/trace/file.js";
import { printJson } from "../../src/trace/json.js";
import { fromJson, toJson } from "../../src/values/json.js";
import { replayTrace } from "../../src/trace/replay.js";
import { encode } from "../../src/values/encode.js";
import { snapshot } from "../../src/values/snapshot.js";
import { found, scratchFolder } from "./found.js";
import { payments } from "./models.js";

const key = fc.constantFrom("a", "b", "1", "$set", "$$", "$", "__proto__", "toJSON");
const { plainData } = fc.letrec((tie) => ({
  plainData: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(undefined, null, true, 0, -0, 1, "1", 1n, NaN, -Infinity, 0.1, 1e300, "", "\ud800"),
    fc.array(tie("plainData"), { maxLength: 3 }),
    fc.array(tie("plainData"), { maxLength: 3 }).map((members) => new Set(members)),
    fc.array(fc.tuple(key, tie("plainData")), { maxLength: 3 }).map(Object.fromEntries),
    fc
      .uniqueArray(fc.tuple(fc.constantFrom(1, "1", null, NaN, [1], { a: 1 }), tie("plainData")), {
        selector: ([k]) => k,
      })
      .map((entries) => new Map(entries)),
  ),
}));
const value = plainData.map((data) => snapshot(data));
const SEEDED = { seed: 5, numRuns: 1000 };

test("any plain data comes back from JSON as it was", () => {
  const check = (data) => void expect(encode(fromJson(JSON.parse(printJson(toJson(data)))))).toBe(encode(data));
  fc.assert(fc.property(value, check), SEEDED);
});

test("the changes between any two states lead from one to the other", () => {
  const check = (before, after) => {
    const story = {
      initial: { state: before },
      steps: [{ changes: changesBetween({ state: before }, { state: after }) }],
    };
    expect(encode(statesOf(fromJson(toJson(story)))[0].state)).toBe(encode(after));
  };
  fc.assert(fc.property(value, value, check), SEEDED);
});

const trace = await found(payments(), "charged-once", { otherEngines: { fixed: () => payments({ remembers: true }) } });
const text = printTrace(trace);

test("an undecided comparison is saved apart from the outcomes that every reader of version 1 knows", async () => {
  const undecided = { engine: "large", outcome: "undecided", differences: [], remark: "too many" };
  const withUndecided = { ...trace, comparisons: [...trace.comparisons, undecided] };
  const printed = printTrace(withUndecided);
  expect(JSON.parse(printed)).toEqual({ ...JSON.parse(text), undecidedComparisons: [undecided] });
  expect(await readTrace(saved(printed))).toEqual(withUndecided);
});

function saved(contents, name = "bug.json") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, contents);
  return file;
}

test("a simulation's trace that does not say whether it is a shortest one is not taken for one", async () => {
  expect((await readTrace(saved(text))).shortest).toBe(true);
  expect((await readTrace(saved(text, "bug+simulated.json"))).shortest).toBe(false);
});

test("a trace saved as version 1 is still read, replayed and written to the byte", async () => {
  const file = new URL("version-1.trace", import.meta.url);
  expect(replayTrace(await readTrace(saved(readFileSync(file))), payments()).outcome).toBe("violated");
  // That trace is from before the network's assumptions were listed.
  expect(printTrace({ ...trace, assumptions: [] })).toBe(readFileSync(file, "utf8"));
});

test.each([
  ["as written", text],
  ["with CRLF", text.replaceAll("\n", "\r\n")],
  ["with a byte-order mark", `\ufeff${text}`],
  ["on one line", JSON.stringify(JSON.parse(text))],
])("a trace %s is read", async (_, contents) => {
  expect(await readTrace(saved(contents))).toEqual(trace);
});

test.each([
  ["truncated", text.slice(0, 900), /bug\.json is damaged: it is cut short/],
  ["empty", "", /bug\.json is damaged/],
  ["foreign", '{"name": "a package"}', /bug\.json is not an everyrun trace/],
  ["not JSON", "# A title", /bug\.json is not an everyrun trace/],
  ["newer", text.replace('"version": 1', '"version": 2'), /bug\.json is a trace of version 2.*Upgrade/],
  ["without steps", text.replace('"steps"', '"stops"'), /bug\.json is damaged: steps is missing/],
  ["with an unknown tag", text.replace('"tries":0', '"tries":{"$when":0}'), /damaged: "\$when"/],
  ["missing a message that it delivers", text.replace(/("delivered": ?\{"id":)1/, "$199"), /message 99 is never sent/],
])("a file that is %s is refused by name", async (_, contents, message) => {
  await expect(readTrace(saved(contents))).rejects.toThrow(message);
});

test("a missing file and a folder are refused by name", async () => {
  await expect(readTrace("nowhere.json")).rejects.toThrow("nowhere.json: there is no such file");
  await expect(readTrace(scratchFolder())).rejects.toThrow("it is a folder");
});

test("a trace finds its spec from anywhere in the project, and otherwise falls back on the name", () => {
  const project = scratchFolder();
  const traceFile = join(project, "test", "regressions", "bug.json");
  expect(locateSpec(trace, traceFile)).toBe("demo");
  mkdirSync(join(project, "specs"));
  writeFileSync(join(project, "specs", "demo.ts"), "");
  expect(locateSpec(trace, traceFile)).toBe(join(project, "specs", "demo.ts"));
});
