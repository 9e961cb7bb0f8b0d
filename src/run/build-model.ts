import { liveRolesOf } from "../model/live/roles.js";
import { blame, expectSynchronous, SpecError } from "../model/spec-error.js";
import type { Model, System } from "../model/system.js";
import { DEFAULT_TUNING } from "../checkers/tuning.js";
import type { Params, Spec } from "../spec/spec.js";
import { guarded } from "./guarded.js";
import { replayerFor } from "./live/replayer.js";

export function buildModel(spec: Spec, engine: string, params: Params): Model {
  const model = blamingModel(spec, () => {
    const model = spec.model({ params: Object.freeze({ ...params }), engine: spec.engines[engine] });
    expectSynchronous(model, "it");
    if (typeof model?.lower === "function") return model;
    throw new SpecError("it returned no model. Return cluster({ ... }) or machine({ ... }), with its properties.");
  });
  try {
    liveRolesOf(model)?.connect(replayerFor(spec, engine, params));
  } catch (error) {
    throw blame(`The model of ${spec.name}`, error);
  }
  return model;
}

/** Lowers a model with all its properties, to see what it declares. */
export function outline(spec: Spec, model: Model): System {
  return blamingModel(spec, () => model.lower());
}

/** A model must come out the same each time that it is built, and building it must end. */
function blamingModel<T>(spec: Spec, work: () => T): T {
  try {
    return guarded("building it", DEFAULT_TUNING.handlerSeconds, work, { withChance: false });
  } catch (error) {
    throw blame(`The model of ${spec.name}`, error);
  }
}
