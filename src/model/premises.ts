/** All that a verdict rests on, in words: what the spec declares, and what its network, faults and budgets imply. */
import type { ActionOptions } from "./action.js";
import { isLiveness } from "./properties.js";
import type { Rule, SystemProperty } from "./system.js";

/** `a, b and c` */
export function inProse(items: readonly string[], conjunction = "and"): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}` : items.join("");
}

/** A budget of 0 switches an action off, and is no bound on it. */
export function isLimited(budget: number | undefined): budget is number {
  return budget !== undefined && budget > 0 && budget < Infinity;
}

export function budgetBounds(actions: Iterable<readonly [name: string, action: ActionOptions]>): string[] {
  return [...actions].flatMap(([name, { budget }]) =>
    isLimited(budget) ? `"${name}" at most ${budget === 1 ? "once" : `${budget} times`}` : [],
  );
}

export function switchedOffAmong(actions: Iterable<readonly [name: string, action: ActionOptions]>): string[] {
  return [...actions].flatMap(([name, { budget }]) => (budget === 0 ? name : []));
}

/** Only liveness rests on fairness, and never on that of an action which is switched off. */
export function fairnessAssumptions(
  allRules: readonly Rule[],
  properties: readonly SystemProperty[],
  switchedOff: readonly string[],
): string[] {
  if (!properties.some(({ kind }) => isLiveness(kind))) return [];
  const rules = allRules.filter(({ action, variant }) => !switchedOff.some((name) => name === (action ?? variant)));
  const deliveries = rules.filter(({ kind }) => kind === "deliver");
  return (["weak", "strong"] as const).flatMap((fairness) => {
    const isFair = ({ fair }: Rule): boolean => fair === fairness;
    const delivery = `delivery on ${deliveries.every(isFair) ? "each link" : "some links"}`;
    const nameOf = ({ kind, action, variant }: Rule): string =>
      kind === "deliver" ? delivery : `"${action ?? variant}"`;
    const groups = rules.flatMap((rule) => rule.groups ?? []).filter(({ fair }) => fair === fairness);
    const names = [
      ...new Set([...rules.filter(isFair).map(nameOf), ...groups.map(({ name }) => `the group "${name}"`)]),
    ];
    return names.length > 0 ? `${fairness} fairness for ${inProse(names)}` : [];
  });
}
