import { verify } from "everyrun";
import { expect, test } from "vitest";
import spec from "../../specs/redis-subreplica/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { statesOf } from "../../src/trace/changes.js";
import { claimFirst, counterexample } from "../specs/redis-runs.js";

const property = "no-replica-of-replica";
const eventsAt = (trace, id) =>
  trace.steps.flatMap(({ events }) => events.filter(({ node }) => node === id).map(({ event }) => event));

test("the shortest counterexample is upstream's: C hears A's demotion before B's claim, and stays under A", async () => {
  const trace = await counterexample({ property });
  const heardByC = (from, slaveof) =>
    trace.steps.findIndex(
      ({ delivered }) => delivered?.to === "C" && delivered.from === from && delivered.message.slaveof === slaveof,
    );
  expect(heardByC("A", "B")).toBeGreaterThan(0);
  expect(heardByC("B", null)).toBeGreaterThan(heardByC("A", "B"));
  expect(trace.steps[heardByC("B", null)].events).toEqual([]);
  expect(trace.violation.explanation).toBe("C is a replica of A, which is a replica of B.");
  expect(trace.violation.rest.circling).toContainEqual(expect.stringContaining("ping"));
});

test("with the claim heard first, stale packets make the old safeguard send C back to A", async () => {
  const trace = await counterexample({ property, adapt: claimFirst });
  expect(eventsAt(trace, "C").filter(({ type }) => type === "follows")).toEqual([
    { type: "follows", master: "B", because: "slots moved" },
    { type: "follows", master: "A", because: "old safeguard" },
  ]);
});

test("the early return alone closes that second route", async () => {
  expect(await counterexample({ engine: "early-return-only", property, adapt: claimFirst })).toBeUndefined();
});

test("without the early return, a stale packet makes two nodes each other's replicas in a third's records", async () => {
  const set = { checkCycles: true };
  const trace = await counterexample({ engine: "safeguard-only", set, property: "no-cycle-in-records" });
  expect(trace.steps.at(-1).events[0].event).toEqual({ type: "stale packet", ignored: false });
  expect(trace.violation.explanation).toMatch(/has A as a replica of B, and B as a replica of A/);
});

test("after two failovers the fixed engine leaves B a master with no slots, made so by A's old demotion", async () => {
  const set = { failovers: "B,C", racingPings: 0 };
  const trace = await counterexample({ engine: "fixed", set, property: "one-master-per-shard" });
  expect(eventsAt(trace, "B").slice(-2)).toEqual([
    { type: "follows", master: "C", because: "slots moved" },
    { type: "infers a failover", from: "A", to: "B" },
  ]);
  expect(statesOf(trace).at(-1).nodes.B).toMatchObject({ masterOf: { B: null }, slotOwner: "C", copiesFrom: "C" });
});

test("a failover does not always complete once a packet may be lost", async () => {
  const set = { checkLiveness: true, losses: 1, racingPings: 0 };
  const trace = await counterexample({ engine: "fixed", set, property: "candidate-is-promoted" });
  expect(trace.steps.flatMap(({ lost }) => lost)).toHaveLength(1);
});

test.each(["B,A,B", "B,C,B"])("in %s, B's second command promotes it on its old vote", async (failovers) => {
  const set = { failovers, racingPings: 0 };
  const model = spec.model({ engine: spec.engines.fixed, params: { ...spec.params, ...set } });
  const { findings } = await explore(model, { properties: ["an-old-vote-wins-again"], workers: 1 });
  expect(findings[0].verdict).toBe("holds");
});

test.each(["stale-pong", "failover-completes"])("each engine breaks what is expected of it in %s", async (scenario) => {
  const { runs } = await verify(spec, { scenario, workers: 1 });
  expect(runs.map(({ status }) => status)).toEqual(Object.keys(spec.engines).map(() => "passed"));
});
