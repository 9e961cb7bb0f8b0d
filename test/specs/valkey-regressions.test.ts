/** The cases of the two bug reports, stepped by hand on the shipped model. */
import { describe, expect, test } from "vitest";
import spec from "../../specs/valkey-election/index.js";
import { initialStates, lookUp, successors } from "../../src/model/concrete.js";
import { encode, equal } from "../../src/values/encode.js";

const CANDIDATE = "candidate1";

function lower(engine, params) {
  return spec.model({ engine, params: { ...spec.params, ...params } }).lower();
}

function election(engine, params) {
  const system = lower(spec.engines[engine], { primaries: 5, candidates: 1, outsiderEpochs: 2, ...params });
  let [{ state }] = initialStates(system);
  const take = (matches) => {
    const next = [...successors(system, state)].find(({ step }) => step && matches(step));
    if (!next) throw new Error(`No step matches ${matches}`);
    state = next.state;
    return next.step;
  };
  const act = (name, subject?) => take((step) => step.name === name && equal(step.subject, subject));
  const deliver = (from, to) => take(({ delivered }) => delivered?.from === from && delivered.to === to);
  const ask = (voter) => deliver(CANDIDATE, voter).sent[0].message;
  const hear = (voter) => deliver(voter, CANDIDATE).events.map(({ event }) => event);
  return {
    act,
    ask,
    hear,
    ack(voter) {
      expect(ask(voter).type).toBe("AUTH_ACK");
      return hear(voter);
    },
    nack(voter) {
      act("vote for an outsider", { voter, epoch: 1 });
      expect(ask(voter).type).toBe("AUTH_NACK");
      return hear(voter);
    },
    fail(voter) {
      take((step) => step.kind === "crash" && step.node === voter);
      act("mark FAIL", { candidate: CANDIDATE, voter });
    },
    figures: () => system.figures(lookUp(state)),
    canDo: (name) => [...successors(system, state)].some(({ step }) => step?.name === name),
  };
}

describe("valkey#4627: a NACK from an older election", () => {
  /** The candidate is in epoch 2, and voter1 has voted for a rival there before reading either request. */
  function secondElection(engine) {
    const run = election(engine, { timeouts: true, bestRanked: "none" });
    for (const action of ["schedule", "requestVotes", "timeout", "schedule", "requestVotes"]) run.act(action);
    run.act("vote for an outsider", { voter: "voter1", epoch: 2 });
    return run;
  }

  describe.each(["echo-epoch", "as-proposed", "fixed"])("%s", (engine) => {
    test("a voter at epoch 2 that rejects a request of epoch 1 echoes 1", () => {
      expect(secondElection(engine).ask("voter1")).toEqual({
        type: "AUTH_NACK",
        currentEpoch: 2,
        reason: "REQ_EPOCH_OLD",
        requestEpoch: 1,
      });
    });

    test("a candidate in epoch 2 ignores a NACK that carries 1", () => {
      const run = secondElection(engine);
      run.ask("voter1");
      expect(run.hear("voter1")).toEqual([]);
      expect(run.figures().bound).toBe(4);
    });

    test("a candidate in epoch 2 counts a NACK that carries 2", () => {
      const run = secondElection(engine);
      run.ask("voter1");
      run.hear("voter1");
      expect(run.ask("voter1").requestEpoch).toBe(2);
      expect(run.hear("voter1")).toEqual([{ type: "nack-counted", epoch: 2, bound: 3 }]);
    });
  });

  test("buggy counts both of one voter's NACKs, and resets with a quorum in reach", () => {
    const run = secondElection("buggy");
    expect(run.ask("voter1")).toEqual({ type: "AUTH_NACK", currentEpoch: 2, reason: "REQ_EPOCH_OLD" });
    expect(run.hear("voter1")).toEqual([{ type: "nack-counted", epoch: 2, bound: 3 }]);
    run.ask("voter1");
    expect(run.figures().achievable).toBe(3);
    expect(run.hear("voter1")).toContainEqual({ type: "reset", epoch: 2, bound: 2 });
  });
});

describe("valkey#4626: five voters and a quorum of three", () => {
  function afterFailureOf(engine, reply) {
    const run = election(engine, { manual: true, crashes: 1 });
    run.act("schedule");
    run[reply]("voter1");
    run.fail("voter1");
    run.nack("voter2");
    return run;
  }

  test.each(["buggy", "echo-epoch"])("%s subtracts a voter that NACKs and then fails twice: 5 - 1 - 2", (engine) => {
    const run = election(engine, { manual: true, crashes: 1 });
    run.act("schedule");
    run.nack("voter1");
    expect(run.figures()).toEqual({ quorum: 3, bound: 4, achievable: 4 });
    run.fail("voter1");
    expect(run.figures()).toEqual({ quorum: 3, bound: 3, achievable: 4 });
    expect(run.nack("voter2")).toContainEqual({ type: "reset", epoch: 1, bound: 2 });
  });

  test.each(["buggy", "echo-epoch"])("%s loses the vote of a voter that ACKs and then fails", (engine) => {
    const run = afterFailureOf(engine, "ack");
    expect(run.figures()).toEqual({ quorum: 3, bound: 3, achievable: 4 });
    expect(run.nack("voter3")).toContainEqual({ type: "reset", epoch: 1, bound: 2 });
  });

  describe.each(["per-voter", "as-proposed", "fixed"])("%s", (engine) => {
    test("subtracts a voter that NACKs and then fails once, and wins with the other three", () => {
      const run = afterFailureOf(engine, "nack");
      expect(run.figures()).toEqual({ quorum: 3, bound: 3, achievable: 3 });
      expect(run.canDo("updateState")).toBe(false);
      for (const voter of ["voter3", "voter4", "voter5"]) run.ack(voter);
      expect(run.canDo("win")).toBe(true);
    });

    test("keeps the vote of a voter that ACKs and then fails", () => {
      const run = afterFailureOf(engine, "ack");
      run.nack("voter3");
      expect(run.figures()).toEqual({ quorum: 3, bound: 3, achievable: 3 });
    });

    test("still gives up once a third voter refuses", () => {
      const run = afterFailureOf(engine, "nack");
      const events = run.nack("voter3");
      if (engine === "fixed") events.push(run.act("updateState").events[0].event);
      expect(events).toContainEqual({ type: "reset", epoch: 1, bound: 2 });
    });
  });
});

test.each([
  ["buggy", 3],
  ["fixed", 4],
])("after a refusal because the primary still seems up, the bound of %s is %i", (engine, bound) => {
  const run = election(engine, { lateFail: true, bestRanked: "none" });
  run.act("schedule");
  run.act("requestVotes");
  expect(run.ask("voter1").reason).toBe("PRIMARY_UP");
  run.hear("voter1");
  expect(run.figures()).toMatchObject({ bound, achievable: 3 });
});

describe("the best-ranked replica", () => {
  test("asks at once, and gets the vote of a voter that still sees the primary up", () => {
    const run = election("fixed", { lateFail: true });
    expect(run.act("schedule").sent[0].message).toEqual({ type: "AUTH_REQUEST", currentEpoch: 1, forceAck: true });
    expect(run.ask("voter1").type).toBe("AUTH_ACK");
  });

  /** It gives up epoch 1 while voter3's ACK is on its way, and that ACK comes just after the next `schedule`. */
  function winsWithTwoVotes(params) {
    const run = election("as-proposed", { crashes: 1, ...params });
    run.act("schedule");
    run.ask("voter3");
    run.fail("voter1");
    expect(run.nack("voter2").at(-1).type).toBe("reset");
    run.act("schedule");
    run.hear("voter3");
    if (run.canDo("requestVotes")) run.act("requestVotes");
    for (const voter of ["voter2", "voter3"]) run.ack(voter);
    return run.canDo("win");
  }

  test("has no delay in which a late ACK could count, unless another failed shard goes first", () => {
    expect(winsWithTwoVotes({})).toBe(false);
    expect(winsWithTwoVotes({ outranked: true })).toBe(true);
  });
});

test.each([
  { primaries: 4, epochs: 1, outsiderEpochs: 1, crashes: 1 },
  { primaries: 3, epochs: 2, outsiderEpochs: 2, gossip: true, lateFail: true, bestRanked: "none" },
  { primaries: 3, epochs: 2, outsiderEpochs: 1, timeouts: true },
])("a quorum is achievable exactly when, without fast-fail, the election can still be won: %o", (params) => {
  const system = lower({ ...spec.engines.fixed, bound: () => Infinity }, { candidates: 1, ...params });
  const states = new Map(initialStates(system).map(({ state }) => [encode(state), { state, canWin: false, from: [] }]));
  for (const current of states.values()) {
    for (const { step, state } of [...successors(system, current.state)].filter(({ step }) => step)) {
      const key = encode(state);
      if (!states.has(key)) states.set(key, { state, canWin: false, from: [] });
      if (step.name === "win") current.canWin = true;
      if (step.name !== "timeout") states.get(key).from.push(current);
    }
  }
  const winnable = new Set([...states.values()].filter(({ canWin }) => canWin));
  for (const { from } of winnable) for (const earlier of from) winnable.add(earlier);

  const judged = [...states.values()].flatMap((entry) => {
    const { achievable, quorum } = system.figures(lookUp(entry.state));
    return achievable === null ? [] : [`achievable ${achievable >= quorum}, winnable ${winnable.has(entry)}`];
  });
  expect(new Set(judged)).toEqual(new Set(["achievable true, winnable true", "achievable false, winnable false"]));
});
