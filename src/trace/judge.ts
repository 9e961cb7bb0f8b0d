/** Decides on real values whether a run breaks a property. */
import { lookUp, meets } from "../model/concrete.js";
import { isLiveness } from "../model/properties.js";
import { blame } from "../model/spec-error.js";
import type { System, SystemProperty } from "../model/system.js";
import { Transaction } from "../model/transaction.js";
import { defined } from "./json.js";
import { loopOf } from "./loop.js";
import { restAt } from "./rest.js";
import type { Violation } from "./trace.js";
import type { Stop } from "./walk.js";

export interface Ending {
  /** Where the run's loop begins, if it has one. */
  readonly backTo?: number;
  /** How far to look for the way back to the last state. */
  readonly maxRestStates: number;
}

/** Whether one step, or the state after it, breaks an `always` or an `everyStep`. */
export function breaksAt(system: System, property: SystemProperty, { successor }: Stop): boolean {
  const [condition] = property.conditions;
  if (property.kind === "everyStep") return successor.transaction.marks.includes(condition.mark);
  return property.kind === "always" && meets(system, successor.state, condition);
}

/** The violation at the end of a run, or why there is none. */
export function judge(
  system: System,
  property: SystemProperty,
  stops: readonly Stop[],
  ending: Ending,
): Violation | string {
  const last = stops[stops.length - 1];
  if (isLiveness(property.kind)) {
    const loop = ending.backTo === undefined ? "the run has no loop" : loopOf(system, property, stops, ending.backTo);
    if (typeof loop === "string") return loop;
    // Only some states of this kind of loop fail, and `explain` is written for one that does.
    const fails = (stop: Stop): boolean => !meets(system, stop.successor.state, property.conditions[0]);
    const shown = property.kind === "eventuallyAlways" ? stops.findLast(fails) : undefined;
    return { ...violationAt(property, shown ?? last), loop };
  }
  if (property.kind === "atQuiescence") {
    if (!meets(system, last.successor.state, property.conditions[0])) return "the last state satisfies the property";
    const rest = restAt(system, last.successor.state, ending.maxRestStates);
    return typeof rest === "string" ? rest : { ...violationAt(property, last), rest };
  }
  return breaksAt(system, property, last) ? violationAt(property, last) : "the property holds after the last step";
}

export function violationAt(property: SystemProperty, { successor }: Stop): Violation {
  const { name, kind, description } = property;
  try {
    const explanation =
      kind === "everyStep"
        ? property.explain(successor.transaction, successor.step)
        : property.explain(new Transaction(lookUp(successor.state)));
    return defined({ property: name, kind, description, explanation: explanation?.toString() });
  } catch (thrown) {
    throw blame(`the explanation of property "${name}"`, thrown);
  }
}
