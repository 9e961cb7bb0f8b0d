import { expect, test } from "vitest";
import leaderElection from "../../specs/leader-election/index.js";
import twoPhaseCommit from "../../specs/two-phase-commit/index.js";
import { exploreNaively } from "./naive/explore.js";

const run = (spec, params) => exploreNaively(spec.model({ params: { ...spec.params, ...params }, engine: undefined }));

test("the naive explorer gives SPIN's counts for leader election", () => {
  const result = run(leaderElection, { terms: 1 });
  expect([result.states, result.depth, result.classes({ symmetry: true }).length]).toEqual([203, 9, 42]);
  expect(run(leaderElection, { network: "duplicating" })).toMatchObject({ states: 756, depth: 7 });
});

test("the naive explorer gives TLC's count for two-phase commit", () => {
  const result = run(twoPhaseCommit, { managers: 3 });
  expect([result.orderless.states, result.classes({ symmetry: true }).length]).toEqual([288, 80]);
  expect(result.findings.map((finding) => finding.verdict)).toEqual(["holds", "holds"]);
});
