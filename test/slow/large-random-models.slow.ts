import { expect, test } from "vitest";
import { LARGE } from "../oracle/agreement.js";
import { compareMany } from "../oracle/compare-many.js";

test.for(["machine", "cluster"])(
  "the two explorers agree on a random %s of over 10,000 states, on threads",
  async (kind) => {
    // A model with a property of rest or liveness stays on one thread.
    let isFound = false;
    for (let seed = 1; seed <= 10 && !isFound; seed++) {
      const [{ states, features }] = await compareMany({ kind, size: "large", numRuns: 1, seed, threadOdds: 1 });
      isFound = states > LARGE && features.includes("on threads");
    }
    expect(isFound).toBe(true);
  },
);
