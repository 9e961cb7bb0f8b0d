/** Whether a run that ends in a loop is a counterexample to a liveness property. */
import { isMetBy, lookUp, type State, type Successor } from "../model/concrete.js";
import { demandsOf } from "../model/fairness.js";
import { type Fairness, type System, type SystemProperty, TIME_PASSES } from "../model/system.js";
import { defined } from "./json.js";
import { outcomesOf } from "./rest.js";
import { dependsOnTiming, IS_FAULT } from "../model/step-kinds.js";
import type { Loop } from "./trace.js";
import { keyOf, type TraceNode } from "./walk.js";

export const SATISFIED = "the loop satisfies the property";

/** Returns the loop if it closes, breaks the property and is fair; otherwise says which of these it does not. */
export function loopOf(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  backTo: number,
): Loop | string {
  const states = trail.map((traceNode) => traceNode.state);
  const keys = states.slice(backTo).map(keyOf);
  if (keys.length === 0 || keys[0] !== keys.at(-1)) return `the last step does not lead back to step ${backTo}`;
  const breach = breachOf(system, property, trail, backTo);
  if (!breach) return SATISFIED;
  if (!letsTimePass(system, states.slice(backTo)))
    return `${keys.length === 1 ? "the run cannot stop there" : "the loop cannot go on for ever"}: a timer, a delay or a pause must run out`;

  const taken = new Set(
    trail
      .slice(backTo + 1)
      .filter((_, index) => keys[index] !== keys[index + 1])
      .map((traceNode) => traceNode.move.rule),
  );
  /** For each state of the loop, a step of the rule that changes it or is cut. */
  const ways = system.rules.map((_, rule): (Successor | undefined)[] =>
    taken.has(rule)
      ? []
      : keys.map((key, at) =>
          outcomesOf(system, states[backTo + at], rule).find(
            (way) => way.cutBy !== undefined || keyOf(way.state) !== key,
          ),
        ),
  );
  /** The fairness that would force one of these rules, none of which the loop takes. */
  const neededBy = (rules: readonly number[]): Fairness | undefined => {
    const possible = keys.map((_, at) => rules.some((rule) => ways[rule][at]));
    if (rules.some((rule) => taken.has(rule)) || !possible.includes(true)) return undefined;
    return possible.includes(false) ? "strong" : "weak";
  };
  for (const { title, fair, rules } of demandsOf(system.rules)) {
    const needs = neededBy(rules);
    if (!needs || (fair === "weak" && needs === "strong")) continue;
    const fault = keys.length === 1 ? "the run cannot stop there" : "the loop is not fair";
    return `${fault}: ${title} has ${fair} fairness, and must still happen`;
  }
  const neglected = system.rules.flatMap(({ title, kind }, rule) => {
    // No fairness can force a timer: it is stopped or started again before it is due.
    const needs = dependsOnTiming(kind) ? undefined : neededBy([rule]);
    return needs && ways[rule].some((way) => way?.step && !IS_FAULT[way.step.kind]) ? { rule: title, needs } : [];
  });
  return defined({ backTo, ...breach, neglected });
}

function letsTimePass({ timing }: System, loop: readonly State[]): boolean {
  return (
    !timing || loop.reduce((signs, state) => signs | timing.signsOf(lookUp(state)(timing.slot)), 0) === TIME_PASSES
  );
}

function breachOf(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  backTo: number,
): Pick<Loop, "triggeredAt"> | undefined {
  const met = property.conditions.map((condition) => trail.map((traceNode) => isMetBy(system, traceNode, condition)));
  const goal = met[met.length - 1];
  // The step that leads into the loop is not part of it, though the state after that step is.
  const repeatsFrom = property.conditions[0].judge ? backTo : backTo + 1;
  if (property.kind === "eventuallyAlways") return goal.includes(false, repeatsFrom) ? {} : undefined;
  if (goal.includes(true, property.kind === "eventually" ? 0 : repeatsFrom)) return undefined;
  if (property.kind !== "leadsTo") return {};
  const triggeredAt = met[0].indexOf(true, goal.lastIndexOf(true) + 1);
  return triggeredAt < 0 ? undefined : { triggeredAt };
}
