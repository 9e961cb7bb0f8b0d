import type { Model } from "../model/system.js";
import type { Exploration, ExploreOptions } from "./exploration.js";

/** Searches every reachable state of a model. Rejects with a `SpecError` only if the model cannot be lowered. */
export declare function explore(model: Model, options?: ExploreOptions): Promise<Exploration>;
