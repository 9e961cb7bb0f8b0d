import fc from "fast-check";
import { expect, test } from "vitest";
import { droppingChangesNoVerdict, symbolicSearches } from "../oracle/dropping.js";
import { symbolicAgrees } from "../oracle/symbolic.js";

const VERDICTS = ["always", "everyStep", "sometimes", "atQuiescence"].flatMap((kind) => [
  `${kind} holds`,
  `${kind} violated`,
]);

test.for([
  { kind: "machine", size: "small", numRuns: 50, features: VERDICTS },
  { kind: "cluster", size: "small", numRuns: 60, features: [...VERDICTS, "cut by a bound", "lose", "crash"] },
])("symbolic search and the naive explorer agree on $numRuns $size random $kind models", async (sample) => {
  const exercised = new Set();
  const claim = symbolicAgrees(sample, ({ features }) => features.forEach((feature) => exercised.add(feature)));
  await fc.assert(claim, { seed: 1, numRuns: sample.numRuns, maxSkipsPerRun: 1000, endOnFailure: true });
  expect(sample.features.filter((feature) => !exercised.has(feature))).toEqual([]);
});

test("dropping messages changes no verdict of symbolic search", async () => {
  const noted = [];
  const claim = droppingChangesNoVerdict((feature) => noted.push(feature), symbolicSearches);
  await fc.assert(claim, { seed: 2, numRuns: 10, endOnFailure: true });
  expect(noted).toContainEqual(expect.stringMatching(/^reduced/));
});
