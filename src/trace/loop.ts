/** Whether a run that ends in a loop is a counterexample to a liveness property. */
import { meets, type State } from "../model/concrete.js";
import type { System, SystemProperty } from "../model/system.js";
import { defined } from "./json.js";
import { outcomesOf } from "./rest.js";
import { IS_FAULT } from "../model/step-kinds.js";
import type { Loop } from "./trace.js";
import { keyOf, type TraceNode } from "./walk.js";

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
  const breach = breachOf(system, property, states, backTo);
  if (!breach) return "the loop satisfies the property";

  const taken = new Set(
    trail
      .slice(backTo + 1)
      .filter((_, index) => keys[index] !== keys[index + 1])
      .map((traceNode) => traceNode.move.rule),
  );
  const neglected: Loop["neglected"][number][] = [];
  for (const [index, rule] of system.rules.entries()) {
    if (taken.has(index)) continue;
    const ways = states
      .slice(backTo)
      .map((state, at) =>
        outcomesOf(system, state, index).find((way) => way.cutBy !== undefined || keyOf(way.state) !== keys[at]),
      );
    if (!ways.some(Boolean)) continue;
    const needs = ways.every(Boolean) ? "weak" : "strong";
    if (rule.fair === "strong" || rule.fair === needs) {
      const fault = keys.length === 1 ? "the run cannot stop there" : "the loop is not fair";
      return `${fault}: ${rule.title} has ${rule.fair} fairness, and must still happen`;
    }
    if (ways.some((way) => way?.step && !IS_FAULT[way.step.kind])) neglected.push({ rule: rule.title, needs });
  }
  return defined({ backTo, ...breach, neglected });
}

function breachOf(
  system: System,
  property: SystemProperty,
  states: readonly State[],
  backTo: number,
): Pick<Loop, "triggeredAt"> | undefined {
  const met = property.conditions.map((condition) => states.map((state) => meets(system, state, condition)));
  const goal = met[met.length - 1];
  if (property.kind === "eventuallyAlways") return goal.includes(false, backTo) ? {} : undefined;
  if (goal.includes(true, property.kind === "eventually" ? 0 : backTo)) return undefined;
  if (property.kind !== "leadsTo") return {};
  const triggeredAt = met[0].indexOf(true, goal.lastIndexOf(true) + 1);
  return triggeredAt < 0 ? undefined : { triggeredAt };
}
