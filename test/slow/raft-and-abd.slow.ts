import { expect, test } from "vitest";
import abdRegister from "../../specs/abd-register/index.js";
import raftCommit from "../../specs/raft-commit/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { outcomeOf } from "../specs/outcome.js";

test.for([
  { symmetry: false, states: 131_283 },
  { symmetry: true, states: 21_937 },
])("Raft with two terms and one write is safe in $states states, as SPIN counts them", async ({ symmetry, states }) => {
  const outcome = await outcomeOf(raftCommit, { engine: "fixed", scenario: "two-terms", symmetry });
  expect({ states: outcome.states, broken: outcome.broken }).toEqual({ states, broken: {} });
});

test("symbolic search gives SPIN's count for Raft with two messages on a link, whose tries of gaps grow wide", async () => {
  const model = raftCommit.model({ engine: raftCommit.engines.fixed, params: { ...raftCommit.params, capacity: 2 } });
  const { states, stoppedBy } = await explore(model, { strategy: "symbolic" });
  expect({ states, stoppedBy }).toEqual({ states: 32_990_347, stoppedBy: undefined });
});

test("ABD is linearizable, in 4,390 classes once late messages are dropped", async () => {
  const { states, broken } = await outcomeOf(abdRegister, { engine: "fixed" });
  expect({ states, broken }).toEqual({ states: 4390, broken: {} });
});

test("and has the same verdicts with every message kept", async () => {
  const params = { ...abdRegister.params, dropsLate: false };
  const model = abdRegister.model({ engine: abdRegister.engines.fixed, params });
  const { states, findings } = await explore(model, { strategy: "symbolic" });
  expect([states, findings.map(({ verdict }) => verdict)]).toEqual([13_384_352, ["holds", "holds"]]);
});

test("without the write-back, a read can return an older value than the read before it", async () => {
  for (const dropsLate of [true, false]) {
    const { broken } = await outcomeOf(abdRegister, { engine: "buggy", params: { dropsLate } });
    expect(broken).toEqual({ linearizable: 16 });
  }
});
