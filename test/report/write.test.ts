import * as fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { check, simulate, verify } from "everyrun";
import { expect, test, vi } from "vitest";
import { stemOf } from "../../src/report/paths.js";
import { saveConfirmation, writeReports } from "../../src/report/write.js";
import { readTrace } from "../../src/trace/file.js";
import { ORIGIN, scratchFolder } from "../trace/found.js";
import { paymentSpec } from "./specs.js";

const STEM = "payments/retry/buggy/charged-once";
const SHARED = ["index.html", "junit.xml"];
const ALL = [...SHARED, ...[".html", ".itf.json", ".json", ".md"].map((extension) => STEM + extension)];

const broken = await verify(paymentSpec());
const mended = await verify(paymentSpec(true));
const { trace } = broken.runs[0].properties[0];

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => !fs.lstatSync(join(folder, name)).isDirectory())
    .sort();
const read = (...path) => fs.readFileSync(join(...path), "utf8");

async function written(result = broken) {
  const folder = scratchFolder();
  expect((await writeReports(result, folder)).errors).toEqual([]);
  return folder;
}

function plant(folder, name, text = "mine") {
  fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
  fs.writeFileSync(join(folder, name), text);
}

test("a counterexample's files have the same bytes on every run and in every folder", async () => {
  const [one, other] = [await written(), await written(await check(paymentSpec()))];
  expect(filesIn(one)).toEqual(ALL);
  for (const name of ALL.slice(SHARED.length + 1)) expect(read(one, name)).toBe(read(other, name));
  // The page has the verdicts of the command's other runs.
  expect(read(one, `${STEM}.html`)).toBe(read(await written(await verify(paymentSpec())), `${STEM}.html`));
});

test("a property that now holds loses its counterexample, even one saved again with CRLF and a byte-order mark", async () => {
  const folder = await written();
  for (const name of ALL) plant(folder, name, `\ufeff${read(folder, name).replaceAll("\n", "\r\n")}`);
  plant(folder, `${STEM}.notes.md`);
  expect((await writeReports(mended, folder)).errors).toEqual([]);
  expect(filesIn(folder)).toEqual([...SHARED, `${STEM}.notes.md`]);
});

test("a search that was cut short removes nothing", async () => {
  const folder = await written();
  await writeReports(await check(paymentSpec(), { maxDepth: 1 }), folder);
  expect(filesIn(folder)).toEqual(ALL);
});

test("a run with --set, and a simulation, leave the scenario's own counterexample alone", async () => {
  const folder = await written();
  const before = read(folder, `${STEM}.json`);
  const set = { note: "other" };
  const saved = async (result) => [...(await writeReports(result, folder)).files.values()];
  expect(await saved(await check(paymentSpec(), { set }))).toEqual([
    join(folder, "payments/retry+note=other/buggy/charged-once.json"),
  ]);
  expect(await saved(await simulate(paymentSpec(), { seed: 1 }))).toEqual([join(folder, `${STEM}+simulated.json`)]);
  await saved(await check(paymentSpec(true), { set }));
  expect(read(folder, `${STEM}.json`)).toBe(before);
});

test("someone else's file is neither overwritten nor removed", async () => {
  const folder = scratchFolder();
  const theirs = [...SHARED, `${STEM}.md`];
  for (const name of theirs) plant(folder, name);
  const { files, index, errors } = await writeReports(broken, folder);
  expect(errors).toEqual([{ message: expect.stringMatching(/charged-once\.md: a file that everyrun did not write/) }]);
  expect([files.size, index]).toEqual([1, join(folder, "everyrun-index.html")]);
  expect((await writeReports(mended, folder)).errors).toEqual([]);
  for (const name of theirs) expect(read(folder, name)).toBe("mine");
});

test("a link is not written through, even to one of everyrun's files", async () => {
  const [folder, elsewhere] = [scratchFolder(), await written()];
  const before = read(elsewhere, "junit.xml");
  fs.symlinkSync(join(elsewhere, "junit.xml"), join(folder, "junit.xml"));
  await writeReports(mended, folder);
  expect(read(folder, "junit.xml")).toBe(before);
});

test("a disk that fills up is one error, and leaves the old reports whole", async () => {
  const folder = await written();
  const before = read(folder, "index.html");
  const writeFile = vi.spyOn(fs.promises, "writeFile").mockImplementation(async (file, text) => {
    fs.writeFileSync(file, text.slice(0, 100));
    throw new Error("ENOSPC: no space left on device, write");
  });
  syncBuiltinESMExports();
  const { errors } = await writeReports({ ...broken, runs: broken.runs.slice(0, 1) }, folder);
  writeFile.mockRestore();
  syncBuiltinESMExports();
  expect(errors).toEqual([
    { message: expect.stringMatching(/index\.html and 2 other reports: no space left on device\.$/) },
  ]);
  expect([filesIn(folder), read(folder, "index.html")]).toEqual([ALL, before]);
});

test("a folder that cannot be made is an error that keeps the verdict", async () => {
  const folder = scratchFolder();
  plant(folder, "reports");
  const result = await check(paymentSpec(), { reports: join(folder, "reports") });
  expect(result).toMatchObject({ status: "error", runs: [{ verdict: "violated" }] });
  expect(result.errors[0].message).toMatch(/^Cannot write .*reports/);
});

test("commands that write and remove at the same time leave only whole files", async () => {
  const folder = scratchFolder();
  const saved = await Promise.all(
    [broken, mended, broken, mended, broken].map((result) => writeReports(result, folder)),
  );
  expect(saved.flatMap(({ errors }) => errors)).toEqual([]);
  expect(ALL).toEqual(expect.arrayContaining(filesIn(folder)));
  expect(read(folder, "index.html")).toMatch(/<\/html>\n$/);
});

test("different names never share a file", () => {
  const names = [
    "a/b",
    "a-b",
    "a b",
    "a.b",
    "a",
    "a.itf",
    "a+simulated",
    "",
    ".",
    "..",
    "CON",
    "é",
    "x".repeat(300),
    "x".repeat(301),
  ];
  const stems = names.map((name) => stemOf("reports", ORIGIN, name, false));
  expect(new Set(stems).size).toBe(names.length);
  for (const stem of stems) expect(stem).toMatch(/^reports\/demo\/small\/buggy\/(?!CON$)[\w@-]{1,80}$/);
});

test("what real servers did shows in the reports until the trace's steps change", async () => {
  const folder = await written();
  const file = join(folder, `${STEM}.json`);
  const outcome = { server: "bank", version: "2.0", confirmed: true, summary: "It charged twice." };
  await saveConfirmation(file, await readTrace(file), { ...outcome, confirmed: false });
  await saveConfirmation(file, await readTrace(file), outcome);
  await saveConfirmation(file, await readTrace(file), { ...outcome, version: "1.0", confirmed: false });
  const reports = () => [`${STEM}.md`, `${STEM}.html`, "index.html"].map((name) => read(folder, name));
  const amended = reports();
  for (const text of amended) {
    expect(new Set(text.match(/(Not c|C)onfirmed on bank \d/g))).toEqual(
      new Set(["Confirmed on bank 2", "Not confirmed on bank 1"]),
    );
  }
  await writeReports(broken, folder);
  expect(reports()).toEqual(amended);
  const properties = [
    { ...broken.runs[0].properties[0], trace: { ...trace, steps: trace.steps.slice(0, -1), comparisons: [] } },
  ];
  await writeReports({ ...broken, runs: [{ ...broken.runs[0], properties }] }, folder);
  expect(read(folder, `${STEM}.md`)).not.toContain("bank");
});
