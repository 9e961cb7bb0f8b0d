import type { Label, TransitionRelation } from "../tables/index.js";
import type { Totals } from "./checker.js";

/** How often each action fired and each bound cut, from how often each label was reached. */
export function totalsOf(
  { system, labels }: TransitionRelation,
  counts: ArrayLike<number>,
  initialCuts: readonly string[],
): Totals {
  const reached = labels.filter(({ index }) => counts[index] > 0);
  const countsBy = (nameOf: (label: Label) => string | undefined): [string, number][] =>
    reached.flatMap((label) => {
      const name = nameOf(label);
      return name === undefined ? [] : [[name, counts[label.index]]];
    });
  const fired = countsBy(({ action }) => action);
  const cuts = countsBy(({ cutBy }) => cutBy);
  const atStart = initialCuts.map((bound): [string, number] => [bound, 1]);
  return {
    fired: sumByName(system.actions, fired),
    cuts: sumByName(system.bounds, [...atStart, ...cuts]),
    initialCuts: sumByName([], atStart),
  };
}

export function transitionsOf({ labels }: TransitionRelation, counts: ArrayLike<number>): number {
  return labels.reduce((sum, { action, index }) => sum + (action === undefined ? 0 : (counts[index] ?? 0)), 0);
}

/** The declared names come first, and then the others in alphabetical order. */
function sumByName(declared: readonly string[], counts: readonly [string, number][]): Record<string, number> {
  const names = [...declared, ...counts.map(([name]) => name).sort()];
  const totals = new Map(names.map((name) => [name, 0]));
  for (const [name, count] of counts) totals.set(name, (totals.get(name) ?? 0) + count);
  return Object.fromEntries(totals);
}
