import { check } from "everyrun";
import { expect, test } from "vitest";
import { runText } from "../../src/report/terminal/index.js";
import spec, { readsClock } from "./timed-spec.js";

test.each([
  [{ trust: 980 }, "holds", /ends +holds/],
  [{ trust: 981 }, "violated", /t = 990 +grantor: timeout of 1000 ms/],
  [{ pauses: 1 }, "violated", /holder is still paused/],
  // A loop of immediates must not stop time.
  [{ trust: 4, polls: true }, "holds", /ends +holds/],
])("the timeouts of live nodes have their lengths: with %j the lease %s", async (set, verdict, words) => {
  const [run] = (await check(spec, { set, workers: 1 })).runs;
  const text = runText(run, "check", {});
  expect(run.verdict, text).toBe(verdict);
  expect(text).toMatch(words);
});

test.each(["plain", "elapsed"])("a node that goes by the clock is refused in a timed cluster: %s", async (engine) => {
  const [run] = (await check(readsClock, { engine, workers: 1 })).runs;
  expect(run.status).toBe("error");
  expect(run.error.message).toContain("Count a deadline with setTimeout");
});
