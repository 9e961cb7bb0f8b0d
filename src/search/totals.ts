import type { System } from "../model/system.js";
import type { Tally } from "../tables/learn/tallies.js";
import type { Exploration } from "./exploration.js";

/** How often each action fired and each bound cut, from how often each tally was reached. */
export function totalsOf(
  system: System,
  tallies: readonly Tally[],
  counts: ArrayLike<number>,
): Pick<Exploration, "fired" | "cuts"> {
  const totalsBy = (field: "action" | "cutBy", declared: readonly string[]): Record<string, number> => {
    const met = tallies.filter((tally) => tally[field] !== undefined && counts[tally.index] > 0);
    const names = [...declared, ...met.map((tally) => tally[field] as string).sort()];
    const totals = new Map<string | undefined, number>(names.map((name) => [name, 0]));
    for (const tally of met) totals.set(tally[field], (totals.get(tally[field]) ?? 0) + counts[tally.index]);
    return Object.fromEntries(totals);
  };
  return { fired: totalsBy("action", system.actions), cuts: totalsBy("cutBy", system.bounds) };
}
