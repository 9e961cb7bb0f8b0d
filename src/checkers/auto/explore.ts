import type { Model } from "../../model/system.js";
import type { Exploration, ExploreOptions } from "../exploration.js";
import { supervise } from "../supervisor.js";
import { Portfolio } from "./portfolio.js";

/** Searches every reachable state of a model. Rejects with a `SpecError` only if the model cannot be lowered. */
export function explore(model: Model, options: ExploreOptions = {}): Promise<Exploration> {
  return supervise(model, options, (system, tuning) => new Portfolio(system, options, tuning));
}
