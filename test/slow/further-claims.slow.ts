import { alwaysPossible, noDeadlock } from "everyrun";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareService } from "../oracle/consistency/compare.js";
import { droppingChangesNoVerdict } from "../oracle/dropping.js";
import { bothWays, compareFurtherClaims } from "../oracle/further-claims.js";
import { LIVENESS } from "../oracle/naive/explore.js";

const SAFETY = bothWays("noDeadlock", "alwaysPossible", "everyStep");

test.for([
  { strategy: "bfs", kind: "machine", numRuns: 45, features: [...SAFETY, ...bothWays(...LIVENESS)] },
  { strategy: "bfs", kind: "cluster", numRuns: 45, features: [...SAFETY, ...bothWays(...LIVENESS)] },
  { strategy: "guided", kind: "machine", numRuns: 10, features: ["shrunk noDeadlock"] },
  { strategy: "guided", kind: "cluster", numRuns: 10, seed: 1, features: ["shrunk noDeadlock"] },
  { strategy: "symbolic", kind: "machine", numRuns: 20, features: SAFETY },
  { strategy: "symbolic", kind: "cluster", numRuns: 20, features: SAFETY },
  { strategy: "disk", kind: "cluster", numRuns: 10, features: bothWays("noDeadlock") },
])(
  "$strategy search agrees on deadlock, possibility, refinement and liveness in $numRuns $kind models",
  async (sample) => {
    expect(await compareFurtherClaims(sample)).toEqual([]);
  },
);

test.for([
  ["noDeadlock", (unless) => noDeadlock({ unless })],
  ["alwaysPossible", alwaysPossible],
])("dropping messages changes no verdict of %s", async ([kind, atQuiescence]) => {
  const noted = [];
  const claim = droppingChangesNoVerdict((feature) => noted.push(feature), undefined, { atQuiescence });
  await fc.assert(claim, { seed: 1, numRuns: 12, endOnFailure: true });
  expect(noted).toContainEqual(expect.stringContaining(kind));
});

test("every strategy judges the consistency of random services as trying every order does", async () => {
  const features = [];
  for (let seed = 0; seed < 10; seed++) features.push(...(await compareService(seed)));
  expect(features).toEqual(
    expect.arrayContaining([...bothWays("linearizable", "sequentiallyConsistent"), "under symmetry"]),
  );
});
