/** Branches of the model that random runs seldom reach. The search finds a run to each. */
import { expect, test } from "vitest";
import driver from "../../specs/redis-subreplica/driver/index.js";
import { forceRun } from "../../src/confirm/force.js";
import { driverRunOf } from "../../src/confirm/driver-run.js";
import { differenceLines } from "../../src/confirm/words.js";
import { claimFirst, counterexample, reaching } from "../specs/redis-runs.js";
import { REDIS_88 } from "./installed.js";

const takeovers = (failovers) => ({ failovers, mode: "takeover", overlap: true, racingPings: 0 });
const stateOf = (world, id) => world.node("node", id).state;

test.each([
  ["the old safeguard sends C back to A", { property: "no-replica-of-replica", adapt: claimFirst }],
  [
    "two masters' epochs collide",
    {
      set: takeovers("B,C"),
      ...reaching(({ events }) => events.some(({ event }) => event.type === "epoch collision")),
    },
  ],
  [
    "an UPDATE moves the slots",
    { set: takeovers("B"), ...reaching(({ name, events }) => name === "UPDATE" && events.length > 0) },
  ],
  [
    "slots that their owner no longer claims go to another",
    {
      set: takeovers("B,C"),
      ...reaching(
        ({ node, before, after }) =>
          node !== undefined && stateOf(before, node).unclaimed && !stateOf(after, node).unclaimed,
      ),
    },
  ],
  [
    "a master's own epoch goes backwards",
    {
      set: takeovers("B,C,B"),
      ...reaching(
        ({ node, before, after }) =>
          node === "B" &&
          stateOf(before, node).masterOf.B === null &&
          stateOf(after, node).epochOf.B < stateOf(before, node).epochOf.B,
      ),
    },
  ],
])("Redis 8.8.0 agrees with the buggy engine when %s", async (_, wanted) => {
  const trace = await counterexample(wanted);
  const endsAtRest = trace.violation.rest !== undefined;
  const { parting, compared } = await forceRun(driver, driverRunOf(trace, trace), { server: REDIS_88, endsAtRest });
  expect(parting, parting?.views && differenceLines(parting.views).join("\n")).toBeUndefined();
  expect(compared).toBe(trace.steps.length - 1);
});
