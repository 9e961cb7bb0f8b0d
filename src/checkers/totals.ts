import type { System } from "../model/system.js";
import type { Label } from "../tables/learn/labels.js";
import type { Exploration } from "./exploration.js";

/** How often each action fired and each bound cut, from how often each label was reached. */
export function totalsOf(
  system: System,
  labels: readonly Label[],
  counts: ArrayLike<number>,
): Pick<Exploration, "fired" | "cuts"> {
  const totalsBy = (field: "action" | "cutBy", declared: readonly string[]): Record<string, number> => {
    const met = labels.filter((label) => label[field] !== undefined && counts[label.index] > 0);
    const names = [...declared, ...met.map((label) => label[field] as string).sort()];
    const totals = new Map<string | undefined, number>(names.map((name) => [name, 0]));
    for (const label of met) totals.set(label[field], (totals.get(label[field]) ?? 0) + counts[label.index]);
    return Object.fromEntries(totals);
  };
  return { fired: totalsBy("action", system.actions), cuts: totalsBy("cutBy", system.bounds) };
}
