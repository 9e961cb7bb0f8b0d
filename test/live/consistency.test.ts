import { check } from "everyrun";
import { expect, test } from "vitest";
import { counterexamplePage } from "../../src/report/html/page.js";
import { runText } from "../../src/report/terminal/index.js";
import spec from "./consistency-spec.js";

test.each([
  [false, /linearizable +holds/],
  [true, /No order of the calls explains that read\(\) of client2 returns 0/],
])("the calls that live nodes emit are judged, with a cache: %s", async (caches, words) => {
  const [run] = (await check(spec, { set: { caches }, workers: 1 })).runs;
  expect(runText(run, "check", {})).toMatch(words);
});

test("the page names a remote call and its reply once", async () => {
  const [{ properties }] = (await check(spec, { set: { caches: true }, workers: 1 })).runs;
  const page = await counterexamplePage({ trace: properties[0].trace, file: "", confirmations: [] });
  expect(page).toContain("db runs write(1) for client1</span>");
  expect(page).toContain("client1 hears from db: write returns</span>");
});
