import fc from "fast-check";
import { expect, test } from "vitest";
import { droppingChangesNoVerdict } from "../oracle/dropping.js";

const FEATURES = [
  ...["always", "everyStep", "sometimes", "atQuiescence"].flatMap((kind) => [`${kind} holds`, `${kind} violated`]),
  ...["reduced fifo", "reduced unordered", "reduced duplicating", "false declaration", "refused"],
];

test("dropping messages changes no verdict on 100 random protocols", async () => {
  const exercised = new Set();
  await fc.assert(
    droppingChangesNoVerdict((feature) => exercised.add(feature)),
    { seed: 1, numRuns: 100 },
  );
  expect(FEATURES.filter((feature) => !exercised.has(feature))).toEqual([]);
});
