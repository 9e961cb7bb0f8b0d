import fc from "fast-check";
import { expect, test } from "vitest";
import { raceAgrees } from "./race.js";

test("the race on two threads and the naive explorer agree on random models, and each side wins some", async () => {
  const met = [];
  for (const kind of ["machine", "cluster"]) {
    const claim = raceAgrees({ kind, size: "tiny" }, ({ features }) => met.push(...features));
    await fc.assert(claim, { seed: 1, numRuns: 20, maxSkipsPerRun: 1000, endOnFailure: true });
  }
  for (const winner of ["bfs", "symbolic"])
    for (const verdict of ["holds", "violated"]) expect(met).toContain(`${winner} wins: ${verdict}`);
});
