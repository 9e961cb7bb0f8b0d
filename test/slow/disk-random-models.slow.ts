import fc from "fast-check";
import { expect, test } from "vitest";
import { droppingChangesNoVerdict } from "../oracle/dropping.js";
import { diskAgrees, diskSearches } from "../oracle/on-disk.js";

const FEATURES = [
  ...["always", "everyStep", "sometimes"].flatMap((kind) => [`${kind} holds`, `${kind} violated`]),
  ...["on threads", "resumed and reduced by symmetry", "resumed and cut by a bound"],
];

test("a search on disk that is stopped and resumed agrees with the naive explorer", async () => {
  const exercised = new Set();
  const note = ({ features }) => features.forEach((feature) => exercised.add(feature));
  for (const kind of ["machine", "cluster"])
    await fc.assert(diskAgrees({ kind, size: "small", threadOdds: 25 }, note), {
      seed: 1,
      numRuns: 18,
      maxSkipsPerRun: 1000,
      endOnFailure: true,
    });
  expect(FEATURES.filter((feature) => !exercised.has(feature))).toEqual([]);
});

test("dropping messages changes no verdict there either", async () => {
  const exercised = new Set();
  const note = (feature) => exercised.add(feature);
  await fc.assert(droppingChangesNoVerdict(note, diskSearches(1000)), { seed: 1, numRuns: 20, endOnFailure: true });
  expect([...exercised]).toContain("always holds");
});
