import { describe, expect, test } from "vitest";
import spec from "../../specs/valkey-election/index.js";
import { outcomeOf } from "../specs/outcome.js";

const staleNack = { "no-foreign-nack": 12, "no-needless-reset": 12 };
const lateAck = { "quorum-in-epoch": 14, "one-winner-per-epoch": 22 };
const lowBound = (bound, reset) => ({ "bound-covers-achievable": bound, "no-needless-reset": reset });

const ENGINES = ["buggy", "echo-epoch", "per-voter", "as-proposed", "fixed"];
/** What each engine breaks, in the order above, with the length of the shortest counterexample. */
const BROKEN = {
  "stale-nack": [{ ...staleNack, ...lateAck }, lateAck, { ...staleNack, ...lateAck }, lateAck, {}],
  "nack-then-fail": [lowBound(6, 9), lowBound(6, 9), {}, {}, {}],
  "ack-then-fail": [lowBound(5, 8), lowBound(5, 8), {}, {}, {}],
  "late-ack": [lateAck, lateAck, lateAck, lateAck, {}],
  "false-suspicion-of-five": [lowBound(2, 5), lowBound(2, 5), lowBound(2, 5), lowBound(2, 5), lowBound(2, 6)],
};

describe.each(Object.entries(BROKEN))("in %s", (scenario, row) => {
  test.each(ENGINES)("%s breaks what it should, and reaches every witness", async (engine) => {
    const { broken, checked } = await outcomeOf(spec, { engine, scenario });
    expect(broken).toEqual(row[ENGINES.indexOf(engine)]);
    expect(checked).toEqual(
      expect.arrayContaining(["an-election-is-won", "a-nack-is-counted", "a-reset-is-justified"]),
    );
  });
});

test("fixed promotes a sole candidate in every fair run, and no run ends at the bound on epochs", async () => {
  const { broken, checked, cuts } = await outcomeOf(spec, { engine: "fixed", scenario: "sole-candidate" });
  expect(checked).toContain("eventually-promoted");
  expect(broken).toEqual({});
  expect(Object.values(cuts).filter((steps) => steps > 0)).toEqual([]);
});

test("a property that the cluster is too small to break is left out", async () => {
  const { checked } = await outcomeOf(spec, { engine: "fixed", scenario: "ack-then-fail" });
  expect(checked).not.toContain("one-winner-per-epoch");
  expect(checked).not.toContain("no-foreign-nack");
});
