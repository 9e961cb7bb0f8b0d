/** The random comparison for deadlock, possibility, refinement, and liveness with steps, items and groups. */
import fc from "fast-check";
import { explorersAgree } from "./agreement.js";
import { guidedAgrees } from "./guided.js";
import { diskAgrees } from "./on-disk.js";
import { symbolicAgrees } from "./symbolic.js";

const AGREES = { bfs: explorersAgree, guided: guidedAgrees, symbolic: symbolicAgrees, disk: diskAgrees };

export const bothWays = (...kinds: string[]) => kinds.flatMap((kind) => [`${kind} holds`, `${kind} violated`]);

/** Returns those of the `features` that no model exercised. */
export async function compareFurtherClaims({ strategy, kind, numRuns, features, seed = 2 }): Promise<string[]> {
  const exercised = new Set();
  const sample = { kind, size: "tiny", claims: "further", threadOdds: 60 };
  const claim = AGREES[strategy](sample, (one) => one.features.forEach((feature) => exercised.add(feature)));
  await fc.assert(claim, { seed, numRuns, maxSkipsPerRun: 1000, endOnFailure: true });
  return features.filter((feature) => !exercised.has(feature));
}
