import { expect, test } from "vitest";
import { compareMany } from "./compare-many.js";
import { LIVENESS } from "./naive/explore.js";

const KINDS = ["always", "everyStep", "sometimes", "atQuiescence", ...LIVENESS];
const EVERY_MODEL_KIND = [
  ...KINDS.flatMap((kind) => [`${kind} holds`, `${kind} violated`]),
  ...["reduced by symmetry", "refused as asymmetric", "on threads", "cut by a bound", "kept an order"],
  ...["held something in two orders", "violated in simulation", "passed in simulation"],
];
const OF_CLUSTERS = ["lose", "reset", "crash", "restart", "partition", "heal", "started with a step"];

test.for([
  { kind: "machine", size: "small", numRuns: 120, threadOdds: 40, features: EVERY_MODEL_KIND },
  { kind: "cluster", size: "small", numRuns: 200, threadOdds: 40, features: [...EVERY_MODEL_KIND, ...OF_CLUSTERS] },
  { kind: "machine", size: "medium", numRuns: 3, threadOdds: 1, features: ["on threads"] },
  { kind: "cluster", size: "medium", numRuns: 3, threadOdds: 1, features: ["on threads"] },
])("the real explorer and the naive one agree on $numRuns $size random $kind models", async (sample) => {
  const exercised = new Set((await compareMany(sample)).flatMap(({ features }) => features));
  expect(sample.features.filter((feature) => !exercised.has(feature))).toEqual([]);
});
