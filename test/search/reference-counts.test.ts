import { expect, test } from "vitest";
import leaderElection from "../../specs/leader-election/index.js";
import twoPhaseCommit from "../../specs/two-phase-commit/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { joiningAt } from "../oracle/compare.js";

function run(spec, params, options = {}) {
  const model = spec.model({ params: { ...spec.params, ...params }, engine: undefined });
  return explore(model, { workers: 1, keepGoing: true, ...options });
}

function expectAllToHold(result) {
  expect(result.stoppedBy).toBeUndefined();
  expect(result.findings.map((finding) => finding.verdict)).toEqual(["holds", "holds"]);
}

// The counts are those of SPIN, TLC and brute-force enumeration.
test.for([
  { params: { nodes: 3, terms: 1 }, states: 203, depth: 9 },
  { params: { nodes: 3, terms: 2 }, states: 6257, depth: 14 },
  { params: { nodes: 3, terms: 2, network: "unordered" }, states: 24_723, depth: 16 },
  { params: { nodes: 3, terms: 2, network: "duplicating" }, states: 756, depth: 7 },
  { params: { nodes: 3, terms: 2, drops: 1 }, states: 24_298, depth: 15 },
  { params: { nodes: 4, terms: 1 }, states: 12_557, depth: 16 },
  { params: { nodes: 3, terms: 4 }, states: 1_411_141, depth: 28 },
])("leader election with $params has $states states", async ({ params, states, depth }) => {
  const result = await run(leaderElection, params, { symmetry: false });
  expect(result).toMatchObject({ states, depth, symmetry: false });
  expectAllToHold(result);
});

test.for([
  { params: { nodes: 3, terms: 1 }, states: 42, depth: 9 },
  { params: { nodes: 3, terms: 2 }, states: 1086, depth: 14 },
  { params: { nodes: 3, terms: 2, network: "unordered" }, states: 4191, depth: 16 },
  { params: { nodes: 4, terms: 1 }, states: 612, depth: 16 },
])("leader election with $params has $states classes", async ({ params, states, depth }) => {
  const result = await run(leaderElection, params);
  expect(result).toMatchObject({ states, depth, symmetry: true });
  expectAllToHold(result);
});

test.for([
  { managers: 3, symmetry: false, states: 288 },
  { managers: 5, symmetry: false, states: 8832 },
  { managers: 8, symmetry: false, states: 1_745_408 },
  { managers: 3, symmetry: true, states: 80 },
  { managers: 5, symmetry: true, states: 314 },
])("two-phase commit with $managers managers and symmetry $symmetry has $states", async ({ managers, ...expected }) => {
  const result = await run(twoPhaseCommit, { managers }, { symmetry: expected.symmetry });
  expect(result).toMatchObject(expected);
  expectAllToHold(result);
});

test("threads lose no state when a level is wider than their buffers", async () => {
  const options = { symmetry: false, workers: joiningAt(10, 3), tuning: { threadsFrom: 0, skipCommuting: false } };
  expect(await run(twoPhaseCommit, { managers: 8 }, options)).toMatchObject({ states: 1_745_408, threads: 3 });
});

test.for([
  { symmetry: false, states: 24_298 },
  { symmetry: true, states: undefined },
])("the counts are the same on 1, 2 and 3 threads, with symmetry $symmetry", async ({ symmetry, states }) => {
  const results = [];
  for (const workers of [1, 2, 3]) {
    const result = await run(
      leaderElection,
      { drops: 1 },
      { symmetry, workers: joiningAt(8, workers), tuning: { threadsFrom: 0 } },
    );
    expect(result.threads).toBe(workers);
    results.push([result.states, result.transitions, result.depth, result.fired, result.findings]);
  }
  expect(results).toEqual([results[0], results[0], results[0]]);
  if (states) expect(results[0][0]).toBe(states);
});
