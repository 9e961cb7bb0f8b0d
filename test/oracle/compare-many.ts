import fc from "fast-check";
import { explorersAgree } from "./agreement.js";

export async function compareMany({ numRuns, seed = numRuns, ...sample }) {
  const compared = [];
  await fc.assert(
    explorersAgree(sample, (one) => compared.push(one)),
    { seed, numRuns, maxSkipsPerRun: 1000 },
  );
  return compared;
}
