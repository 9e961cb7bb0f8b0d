import { expect, test } from "vitest";
import { compareSeeds } from "../live/compare.js";

const SEEDS = Number(process.env.LIVE_SEEDS ?? 24);

test("random async programs reach just what a naive enumeration of their schedules does", async () => {
  const tally = await compareSeeds(1, SEEDS, 1000);
  console.log(tally);
  expect(tally.programs).toBeGreaterThan(SEEDS / 3);
  expect(tally.merged).toBeGreaterThan(0);
  expect(tally.refused).toBeGreaterThan(0);
});
