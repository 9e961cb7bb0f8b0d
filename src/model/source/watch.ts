import { takeRefusal } from "../purity.js";
import type { Model, System } from "../system.js";
import type { Root } from "./roots.js";

export function underWatch(_model: Model, system: System, _roots: () => Root[]): System {
  return { ...system, watch: { beforeRun: () => undefined, afterRun: takeRefusal, finish: () => undefined } };
}
