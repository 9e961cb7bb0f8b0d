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
  { kind: "machine", numRuns: 350, features: EVERY_MODEL_KIND },
  { kind: "cluster", numRuns: 250, features: [...EVERY_MODEL_KIND, ...FAULTS] },
])("the real explorer and the naive one agree on random $kind models", async ({ kind, numRuns, features }) => {
  const exercised = new Set();
  await fc.assert(
    explorersAgree(kind, 50, (feature) => exercised.add(feature)),
    { seed: 1, numRuns },
  );
  expect(features.filter((feature) => !exercised.has(feature))).toEqual([]);
});
