import { always, cluster, everyStep, machine } from "everyrun";
import { describe, expect, test } from "vitest";
import valkey from "../../specs/valkey-election/index.js";
import { initialStates, take } from "../../src/model/concrete.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";

const properties = ["no-needless-reset"];
const election = (scenario, engine, primaries) =>
  valkey.model({
    params: { ...valkey.params, ...valkey.scenarios[scenario].params, primaries },
    engine: valkey.engines[engine],
  });

/** Whether the moves can all be taken on the handlers themselves, with one of them breaking the property. */
function breaks(system, moves) {
  let { state } = initialStates(system)[0];
  for (const move of moves) {
    const next = take(system, state, move);
    if (!next.step) return false;
    if (next.transaction.marks.length > 0) return true;
    state = next.state;
  }
  return false;
}

test.each([1, 2, 3])(
  "seed %i finds the needless reset among 9 primaries, and no step of its run can go",
  async (seed) => {
    const model = election("ack-then-fail", "buggy", 9);
    const { findings } = await simulateModel(model, { seed, steps: 1000, runs: 100_000, properties });
    const { moves } = findings[0].route;
    const system = model.lower({ properties });
    expect(breaks(system, moves)).toBe(true);
    expect(moves.filter((_, at) => breaks(system, moves.toSpliced(at, 1)))).toEqual([]);
  },
);

test("a seed gives the same runs with tables, with few and with none", async () => {
  const outcomeWith = async (tuning) => {
    const options = { seed: 7, steps: 200, runs: 100_000, properties, tuning };
    const { runs, steps, fired, findings, failingRun } = await simulateModel(
      election("stale-nack", "buggy", 3),
      options,
    );
    return { runs, steps, fired, findings, failingRun };
  };
  const usual = await outcomeWith({});
  expect(usual.findings[0].verdict).toBe("violated");
  for (const tuning of [{ compileAfter: 0 }, { freeLeaves: 3 }, { freeLeaves: 0 }]) {
    expect(await outcomeWith(tuning)).toEqual(usual);
  }
});

test("the failing run's seed makes that run first", async () => {
  const model = election("stale-nack", "buggy", 3);
  const found = await simulateModel(model, { seed: 7, steps: 200, runs: 100_000, properties });
  const again = await simulateModel(model, { seed: found.failingRun.seed, steps: 200, runs: 1, properties });
  expect(again.findings).toEqual(found.findings);
});

test("runs that break nothing leave every property undecided", async () => {
  const model = machine({ init: { seen: new Set(), queue: [0] } })
    .action("grow", {
      run(state, _, { choose }) {
        state.seen.add(choose([1, 2, 3]));
        state.queue = [...state.queue.slice(-2), state.seen.size];
      },
    })
    .properties({
      few: always(({ seen }) => seen.size <= 3),
      grows: everyStep(({ before, after }) => after.seen.size >= before.seen.size),
    });
  const { findings, runs, stoppedBy } = await simulateModel(model, { seed: 1, steps: 20, runs: 50 });
  expect([runs, stoppedBy, findings.map(({ verdict }) => verdict)]).toEqual([
    50,
    undefined,
    ["undecided", "undecided"],
  ]);
});

describe("a fault with more branches than can be listed, under an observer that lists a Set", () => {
  const node = {
    count: 10,
    init: () => ({}),
    start: (_, { broadcast }) => [1, 2].forEach(() => broadcast({ type: "HI" })),
    on: { HI() {} },
  };
  const sides = [[1, 2, 3, 4, 5].map((number) => `node${number}`)];
  test.for([
    ["to no effect", (ids) => Math.max(...ids), 3, []],
    ["and stops early", (ids, ghost) => Number([...ids].some((id) => ghost.flags[id])), 1, []],
    ["for its oldest member", (ids) => [...ids][0], 2, ["ghost.ids"]],
  ])("%s", async ([, read, expected, kept]) => {
    const ghost = { ids: new Set([2, 3, 1]), flags: [false, false, true, false], seen: 0 };
    const model = cluster({ roles: { node }, faults: { partitions: { budget: 1, sides } }, ghost })
      .observe((ghost, { kind }) => void (kind === "partition" && (ghost.seen = read(ghost.ids, ghost))))
      .properties({ unseen: always(({ ghost }) => ghost.seen !== expected) });
    const { failure, findings } = await simulateModel(model, { seed: 1, steps: 20, runs: 200 });
    expect([failure?.error.message, findings[0].verdict]).toEqual([undefined, "violated"]);
    expect(model.lower().orders.kept).toEqual(kept);
  });
});

test("a simulation keeps no order for a choice among the members of a Set", async () => {
  const model = machine({ init: { ids: new Set([2, 3, 1]), picked: 0 } })
    .action("pick", { run: (state, _, { choose }) => void (state.picked = choose([...state.ids])) })
    .properties({ low: always(({ picked }) => picked < 3) });
  const { findings } = await simulateModel(model, { seed: 1, steps: 20, runs: 20 });
  expect([findings[0].verdict, model.lower().orders.kept]).toEqual(["violated", []]);
});
