import { expect, test } from "vitest";
import { compareManyTimed, compareTimed, seedsFrom } from "../oracle/timed/compare.js";
import { compareTimedLiveness } from "../oracle/timed/liveness.js";

test("state classes and counted ticks agree on what can be reached, and when", async () => {
  const features = await compareManyTimed(compareTimed, seedsFrom(17, 40), 400);
  expect(features).toEqual(expect.arrayContaining(["pause", "resume", "crash", "under symmetry", "on disk"]));
});

test("state classes and counted ticks agree on liveness and rest", async () => {
  const features = await compareManyTimed(compareTimedLiveness, seedsFrom(1, 40), 400);
  const kinds = ["eventually", "leadsTo", "eventuallyAlways", "noDeadlock", "atQuiescence", "alwaysPossible"];
  const verdicts = kinds.flatMap((kind) => [`${kind} holds`, `${kind} violated`]);
  expect(features).toEqual(expect.arrayContaining([...verdicts, "a loop"]));
});
