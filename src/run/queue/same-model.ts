import type { Constants } from "../../checkers/partitioned/format/schema.js";
import { differing } from "../../checkers/partitioned/identity.js";
import type { PlannedRun } from "../plan.js";
import { constantsOfRun } from "../sources.js";

/** The same files can give a worker another model than its command has, and then its verdict would be of that. */
export function expectSameModel(run: PlannedRun, { digests }: Constants): void {
  const [changed] = differing(digests, constantsOfRun(run).digests);
  if (changed === undefined) return;
  throw new Error(
    `its model of ${run.spec.name} differs in ${changed}. Give it the same environment and data files as the command.`,
  );
}
