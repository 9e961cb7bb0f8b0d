import fc from "fast-check";
import { expect, test } from "vitest";
import { guidedAgrees } from "../oracle/guided.js";

const FEATURES = ["guided finished", "guided violation", "bfs finished", "shrunk always", "reduced by symmetry"];

test.for([
  { kind: "machine", size: "small", numRuns: 30, threadOdds: 50, features: FEATURES },
  { kind: "cluster", size: "small", numRuns: 30, threadOdds: 50, features: FEATURES },
  { kind: "cluster", size: "medium", numRuns: 1, threadOdds: 1, features: [] },
])("guided search and the naive explorer agree on $numRuns $size random $kind models", async (sample) => {
  const exercised = new Set();
  const claim = guidedAgrees(sample, ({ features }) => features.forEach((feature) => exercised.add(feature)));
  await fc.assert(claim, { seed: 1, numRuns: sample.numRuns, maxSkipsPerRun: 1000, endOnFailure: true });
  expect(sample.features.filter((feature) => !exercised.has(feature))).toEqual([]);
});
