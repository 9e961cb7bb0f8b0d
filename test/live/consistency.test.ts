import { check } from "everyrun";
import { expect, test } from "vitest";
import { runText } from "../../src/report/terminal/index.js";
import spec from "./consistency-spec.js";

test.each([
  [false, /linearizable +holds/],
  [true, /No order of the calls explains that read\(\) of client2 returns 0/],
])("the calls that live nodes emit are judged, with a cache: %s", async (caches, words) => {
  const [run] = (await check(spec, { set: { caches }, workers: 1 })).runs;
  expect(runText(run, "check", {})).toMatch(words);
});
