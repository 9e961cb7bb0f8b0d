/** Decides on real values whether a run breaks a property. */
import { lookUp, meets, take } from "../model/concrete.js";
import { isLiveness } from "../model/properties.js";
import { blame } from "../model/spec-error.js";
import type { System, SystemProperty } from "../model/system.js";
import { Transaction } from "../model/transaction.js";
import { defined } from "./json.js";
import { loopOf } from "./loop.js";
import { restAt, type RestLimit } from "./rest.js";
import type { Violation } from "./trace.js";
import type { TraceNode } from "./walk.js";

export interface Ending extends RestLimit {
  /** Where the run's loop begins, if it has one. */
  readonly backTo?: number;
}

/** Whether one step, or the state after it, breaks an `always` or an `everyStep`. */
export function breaksAt(system: System, property: SystemProperty, traceNode: TraceNode): boolean {
  return (property.kind === "always" || property.kind === "everyStep") && isMetAt(system, property, traceNode);
}

export function isMetAt(
  system: System,
  { conditions: [condition] }: SystemProperty,
  { marks, state }: TraceNode,
): boolean {
  return condition.judge ? meets(system, state, condition) : marks.includes(condition.mark);
}

/** The violation at the end of a run, or for a `sometimes` that it is reached there; or else why not. */
export function violationAtEnd(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  ending: Ending,
): Violation | string {
  const last = trail[trail.length - 1];
  if (isLiveness(property.kind)) {
    const loop = ending.backTo === undefined ? "the run has no loop" : loopOf(system, property, trail, ending.backTo);
    if (typeof loop === "string") return loop;
    // Only some states of this kind of loop fail, and `explain` is written for one that does.
    const fails = (traceNode: TraceNode): boolean => !meets(system, traceNode.state, property.conditions[0]);
    const shown = property.kind === "eventuallyAlways" ? trail.findLast(fails) : undefined;
    return { ...violationAt(system, property, shown ?? last), loop };
  }
  if (property.kind === "atQuiescence") {
    if (!meets(system, last.state, property.conditions[0])) return "the last state satisfies the property";
    const rest = restAt(system, last.state, ending);
    return typeof rest === "string" ? rest : { ...violationAt(system, property, last), rest };
  }
  if (isMetAt(system, property, last)) return violationAt(system, property, last);
  return `the property ${property.kind === "sometimes" ? "is not reached" : "holds"} after the last step`;
}

export function violationAt(system: System, property: SystemProperty, { previous, move, state }: TraceNode): Violation {
  const { name, kind, description } = property;
  const taken = property.conditions[0].judge ? undefined : take(system, previous?.state ?? [], move);
  try {
    const explanation = property.explain(taken?.transaction ?? new Transaction(lookUp(state)), taken?.step);
    return defined({ property: name, kind, description, explanation: explanation?.toString() });
  } catch (thrown) {
    throw blame(`the explanation of property "${name}"`, thrown);
  }
}
