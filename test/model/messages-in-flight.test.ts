import { always, cluster, protocol, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";

const node = protocol().role({
  init: () => ({ heard: false }),
  actions: { ping: { budget: 3, run: (_, { broadcast }) => broadcast({ type: "PING" }) } },
  on: {
    PING: (_, __, { from, send }) => send(from, { type: "PONG" }),
    PONG: (me) => void (me.heard = true),
  },
});
const roles = { node: { ...node, count: 2, symmetric: true } };
const search = (model) => explore(model, { workers: 1, keepGoing: true });
const verdictsOf = ({ findings }) => findings.map(({ verdict }) => verdict);
const counted = { counted: always(({ inFlight, inFlightCount }) => inFlightCount() === inFlight().length) };

const FAULTS = [{ losses: 1, resets: 1 }, { restarts: 1 }, { partitions: { budget: 1, inFlight: "lost" } }];
const CASES = ["fifo", "unordered", "duplicating"].flatMap((order) => FAULTS.map((faults) => ({ order, faults })));

test.for(CASES)(
  "maxInFlight is a bound on inFlight().length, on $order links with $faults",
  async ({ order, faults }) => {
    const bounded = await search(cluster({ roles, faults, network: { order, maxInFlight: 2 } }).properties(counted));
    const byHand = await search(
      cluster({ roles, faults, network: { order } })
        .bounds({ "at most 2 messages in flight": ({ inFlight }) => inFlight().length <= 2 })
        .properties({ fine: always(() => true) }),
    );
    expect(verdictsOf(bounded)).toEqual(["holds"]);
    expect(bounded).toMatchObject({ states: byHand.states, transitions: byHand.transitions, cuts: byHand.cuts });
  },
);

test("counting the messages adds no states", async () => {
  const model = cluster({ roles, faults: { losses: 1 } });
  const counting = await search(model.properties(counted));
  expect(verdictsOf(counting)).toEqual(["holds"]);
  expect(counting.states).toBe((await search(model.properties({ fine: always(() => true) }))).states);
});

test("an observer sees the state on both sides of a step", async () => {
  const heardIn = ({ nodes }) => nodes.node.filter(({ state }) => state.heard).length;
  const model = cluster({ roles, ghost: { heard: 0, flying: 0 } })
    .observe((ghost, _, before, after) => {
      ghost.heard += heardIn(after) - heardIn(before);
      after.ghost.flying = after.inFlightCount();
    })
    .properties({
      follows: always(
        (world) => world.ghost.heard === heardIn(world) && world.ghost.flying === world.inFlight().length,
      ),
      both: sometimes(({ ghost }) => ghost.heard === 2),
    });
  expect(verdictsOf(await search(model))).toEqual(["holds", "holds"]);
});
