/** Reads properties' verdicts, and the statistics of a run, off tallies. */
import type { System, SystemProperty } from "../model/system.js";
import type { Tally } from "../tables/tallies.js";
import type { Exploration, Finding } from "./exploration.js";

export function isMarked(tally: Tally, property: SystemProperty): boolean {
  return tally.marks.includes(property.conditions[0].mark);
}

export function breaks(tally: Tally, property: SystemProperty): boolean {
  return property.kind !== "sometimes" && isMarked(tally, property);
}

export function findingsOf(system: System, decided: ReadonlyMap<SystemProperty, Finding>): Finding[] {
  return system.properties.map((property) => decided.get(property) ?? { name: property.name, verdict: "undecided" });
}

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
