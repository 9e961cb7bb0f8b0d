import fc from "fast-check";
import { expect, test } from "vitest";
import { explorersAgree } from "./agreement.js";

const KINDS = ["always", "everyStep", "sometimes", "atQuiescence"];
const LIVENESS = ["eventually", "leadsTo", "eventuallyAlways", "alwaysEventually"];
const EVERY_MODEL_KIND = [
  ...[...KINDS, ...LIVENESS].flatMap((kind) => [`${kind} holds`, `${kind} violated`]),
  ...["reduced by symmetry", "refused as asymmetric", "on threads", "cut by a bound", "compared to a depth"],
];
const FAULTS = ["lose", "reset", "crash", "restart", "partition", "heal"];

test.for([
  { kind: "machine", size: "tiny", numRuns: 250, threadOdds: 15, features: EVERY_MODEL_KIND },
  { kind: "cluster", size: "tiny", numRuns: 250, threadOdds: 15, features: [...EVERY_MODEL_KIND, ...FAULTS] },
  { kind: "machine", size: "small", numRuns: 40, threadOdds: 3, features: ["on threads"] },
  { kind: "cluster", size: "small", numRuns: 30, threadOdds: 3, features: ["on threads"] },
])("the real explorer and the naive one agree on $numRuns $size random $kind models", async (sample) => {
  const exercised = new Set();
  await fc.assert(
    explorersAgree(sample, (feature) => exercised.add(feature)),
    { seed: sample.numRuns, numRuns: sample.numRuns },
  );
  expect(sample.features.filter((feature) => !exercised.has(feature))).toEqual([]);
});
