import type { Model } from "../../model/system.js";
import type { CheckerResult } from "../checker.js";
import { supervise } from "../supervisor.js";
import { type RandomWalkOptions, RandomWalks, type WalkDetails, type WalkFigures } from "./random-walks.js";

/**
 * Makes seeded random runs of a model, and shrinks the first that fails. Only a witnessed `sometimes` ever "holds"; a
 * property that was not broken is "undecided", as are quiescence and liveness, which no finite run decides.
 */
export function simulateModel(
  model: Model,
  options: RandomWalkOptions,
): Promise<CheckerResult & WalkFigures & WalkDetails> {
  return supervise(model, options, (system, tuning) => new RandomWalks(system, options, tuning));
}
