import { expect, test } from "vitest";
import { compareManyTimed, compareTimed, seedsFrom } from "./timed/compare.js";

test("state classes and counted ticks agree on random timed clusters, and each printed time is possible", async () => {
  const features = await compareManyTimed(compareTimed, seedsFrom(1, 16), 200);
  expect(features).toEqual(expect.arrayContaining(["timer", "deliver", "guided", "symbolic", "auto"]));
});
