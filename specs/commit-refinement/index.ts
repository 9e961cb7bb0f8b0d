import { defineSpec, every, refines, some } from "everyrun";
import { managerIds, twoPhaseCommit } from "../two-phase-commit/protocol.js";
import { plainCommit } from "./plain-commit.js";

export default defineSpec({
  name: "commit-refinement",
  description: "Two-phase commit refines the plain commit protocol",
  params: { managers: 3 },
  ranges: { managers: { min: 1, max: 64 } },
  engines: { "two-phase": every<string>, hasty: some<string> },
  engineDescriptions: {
    "two-phase": "The coordinator commits once every manager has prepared",
    hasty: "The coordinator commits once some manager has prepared",
  },
  scenarios: { "three-managers": { expect: { hasty: ["refines-commit"] } } },
  model({ params, engine }) {
    const ids = managerIds(params.managers);
    return twoPhaseCommit(ids, engine).properties({
      "refines-commit": refines(plainCommit(ids), ({ managers }) => ({ managers })),
    });
  },
});
