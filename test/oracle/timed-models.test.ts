import { expect, test } from "vitest";
import { compareManyTimed, compareTimed } from "./timed/compare.js";

const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test("state classes and counted ticks agree on random timed clusters, and each printed time is possible", async () => {
  const features = await compareManyTimed(compareTimed, seeds(16), 200);
  expect(features).toEqual(expect.arrayContaining(["timer", "deliver", "guided", "symbolic", "auto"]));
});
