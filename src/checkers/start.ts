import { initialStates } from "../model/concrete.js";
import { Reshape } from "../model/slots.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System } from "../model/system.js";
import type { Tables } from "../tables/tables.js";

/** The ids of the initial states. Afterward the tables have a layout that holds them. */
export function initialIds(tables: Tables): Int32Array[] {
  const starts = initialStates(tables.system);
  const broken = starts.find((start) => start.error);
  if (broken) throw broken.error;
  const initial = starts.filter((start) => start.step).map((start) => tables.idsOf(start.state));
  if (initial.length === 0) throw new SpecError(`There is no initial state within the bound "${starts[0].cutBy}".`);
  tables.symmetry?.expectSymmetricStart(initial);
  tables.relayOut();
  return initial.map((ids) => Int32Array.from(tables.layout.fields, (_, slot) => ids[slot] ?? 0));
}

/** Runs `attempt` on the model spread over slots, starting again whenever some part turns out to need a single slot. */
export async function withLowered<Result>(
  model: Model,
  properties: readonly string[] | undefined,
  attempt: (system: System) => Promise<Result>,
): Promise<Result> {
  const spreadExcept: (readonly unknown[])[] = [];
  for (;;) {
    try {
      const system = model.lower({ properties, spreadExcept });
      const result = await attempt(system);
      system.watch?.finish();
      return result;
    } catch (error) {
      if (!(error instanceof Reshape)) throw error;
      spreadExcept.push(error.path);
    }
  }
}
