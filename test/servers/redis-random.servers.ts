import { expect, test } from "vitest";
import driver from "../../specs/redis-subreplica/driver/index.js";
import { forceRun } from "../../src/confirm/force.js";
import { IS_FULL, REDIS_88 } from "./installed.js";
import { randomRun } from "./random-run.js";

const SECONDS_PER_RUN = 20;
const seeds = Array.from({ length: IS_FULL ? 200 : 8 }, (_, index) => index + 1);

test(
  "Redis 8.8.0 agrees with the buggy engine after every step of random runs, healthy or not",
  async () => {
    const tally = { steps: 0, ends: {}, events: {}, kinds: {} };
    const note = (counts, key) => (counts[key] = (counts[key] ?? 0) + 1);
    for (const seed of seeds) {
      const { run, broken } = randomRun(seed);
      const { parting, compared } = await forceRun(driver, run, { server: REDIS_88, endsAtRest: true });
      expect.soft(parting, `seed ${seed}, ${JSON.stringify(run.params)}`).toBeUndefined();
      tally.steps += compared;
      note(tally.ends, broken.join(", ") || "healthy");
      for (const step of run.steps) {
        note(tally.kinds, step.name);
        for (const { event } of step.events) note(tally.events, event.because ?? event.type);
      }
    }
    console.log(`${seeds.length} runs:`, tally);
    expect(Object.keys(tally.ends)).toEqual(expect.arrayContaining(["healthy", "no-replica-of-replica"]));
  },
  seeds.length * SECONDS_PER_RUN * 1000,
);
