import fc from "fast-check";
import { expect, test } from "vitest";
import { explorersAgree, LARGE } from "./agreement.js";
import { LIVENESS } from "./naive/explore.js";

const KINDS = ["always", "everyStep", "sometimes", "atQuiescence", ...LIVENESS];
const EVERY_MODEL_KIND = [
  ...KINDS.flatMap((kind) => [`${kind} holds`, `${kind} violated`]),
  ...["reduced by symmetry", "refused as asymmetric", "on threads", "cut by a bound", "kept an order"],
  ...["held something in two orders", "violated in simulation", "passed in simulation"],
];
const OF_CLUSTERS = ["lose", "reset", "crash", "restart", "partition", "heal", "started with a step"];

async function compareMany({ numRuns, seed = numRuns, ...sample }) {
  const compared = [];
  await fc.assert(
    explorersAgree(sample, (one) => compared.push(one)),
    { seed, numRuns, maxSkipsPerRun: 1000 },
  );
  return compared;
}

test.for([
  { kind: "machine", size: "small", numRuns: 120, threadOdds: 40, features: EVERY_MODEL_KIND },
  { kind: "cluster", size: "small", numRuns: 200, threadOdds: 40, features: [...EVERY_MODEL_KIND, ...OF_CLUSTERS] },
  { kind: "machine", size: "medium", numRuns: 3, threadOdds: 1, features: ["on threads"] },
  { kind: "cluster", size: "medium", numRuns: 3, threadOdds: 1, features: ["on threads"] },
])("the real explorer and the naive one agree on $numRuns $size random $kind models", async (sample) => {
  const exercised = new Set((await compareMany(sample)).flatMap(({ features }) => features));
  expect(sample.features.filter((feature) => !exercised.has(feature))).toEqual([]);
});

test.for(["machine", "cluster"])("they agree on a random %s of over 10,000 states, on threads", async (kind) => {
  // A model with a property of rest or liveness stays on one thread.
  let isFound = false;
  for (let seed = 1; seed <= 10 && !isFound; seed++) {
    const [{ states, features }] = await compareMany({ kind, size: "large", numRuns: 1, seed, threadOdds: 1 });
    isFound = states > LARGE && features.includes("on threads");
  }
  expect(isFound).toBe(true);
});
