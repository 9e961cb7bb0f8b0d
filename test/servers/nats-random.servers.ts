/** The `v2-9-10` engine against the server that it describes, on runs that nobody chose. */
import fc from "fast-check";
import { expect, test } from "vitest";
import driver from "../../specs/nats-catchup/driver/index.js";
import spec from "../../specs/nats-catchup/index.js";
import { forceRun } from "../../src/confirm/force.js";
import { driverRunOf } from "../../src/confirm/driver-run.js";
import { begin } from "../specs/nats-script.js";
import { IS_FULL, NATS_29 } from "./installed.js";

const ENGINE = "v2-9-10";
const PARAMS = { publishes: 8, snapshots: 3, resets: 1, partitions: 3, restarts: 1, hollowServersWait: false };
const MAX_STEPS = 60;
/** Anything else weighs 1. Without these, the faults and the election are spent before a follower has lagged. */
const WEIGHTS = { publish: 2, partition: 3, heal: 0.5, snapshot: 0.7, reset: 0.03, crash: 0.1, campaign: 0.05 };

function randomRun(seed) {
  const run = begin(spec.engines[ENGINE], PARAMS);
  const weightOf = ({ step }) => WEIGHTS[step.name] ?? 1;
  for (const draw of fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: MAX_STEPS })) {
    run.take((options) => {
      let left = (draw / 1e6) * options.reduce((sum, option) => sum + weightOf(option), 0);
      return options.find((option) => (left -= weightOf(option)) < 0);
    });
  }
  return driverRunOf(run.end().story, { engine: ENGINE, params: PARAMS });
}

/** The step at which 2.9.10 is known to differ from the textbook Raft of the model; see docs/nats.md. */
const CANDIDATE_FOLLOWS_OLD_LEADER = { 3: 52, 4: 37 };
const NO_CAMPAIGN_RIGHT_AFTER_CATCHUP = { 16: 43, 17: 18 };
const KNOWN_PARTINGS = { ...CANDIDATE_FOLLOWS_OLD_LEADER, ...NO_CAMPAIGN_RIGHT_AFTER_CATCHUP };

/** These two have a catch-up that stalls and then completes. */
const SEEDS = IS_FULL ? Array.from({ length: 30 }, (_, index) => index + 1) : [10, 28];

test.concurrent.each(SEEDS)("2.9.10 follows random run %i, up to any known difference", async (seed) => {
  const run = randomRun(seed);
  const { parting, compared } = await forceRun(driver, run, { server: NATS_29 });
  expect(parting?.step, JSON.stringify(parting)).toBe(KNOWN_PARTINGS[seed]);
  expect(compared).toBe(parting ? parting.step - 1 : run.steps.length);
});
