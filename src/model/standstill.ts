/** Where a system cannot go on, for the properties that are about that. */
import { equalInOrder } from "../values/encode.js";
import { lookUp, type State, type Successor, successorsBy } from "./concrete.js";
import type { PropertyKind } from "./properties.js";
import { IS_FAULT } from "./step-kinds.js";
import type { Rule, System } from "./system.js";

/** Whether a rule's steps count as a way on. Rest asks what has to happen, and possibility what can, short of a fault. */
export function isWayOn(kind: PropertyKind, rule: Rule): boolean {
  return kind === "alwaysPossible" ? rule.kind !== "judge" && !IS_FAULT[rule.kind] : !rule.optional;
}

/** Whether no way on changes the state, or is cut. Any property about rest that fails in such a state is broken. */
export function isStandstill(system: System, state: State, kind: PropertyKind): boolean {
  const isIdle = ({ step, state: next }: Successor): boolean =>
    step !== undefined && system.slots.list.every((slot) => equalInOrder(lookUp(next)(slot), lookUp(state)(slot)));
  return system.rules.every((rule, index) => !isWayOn(kind, rule) || successorsBy(system, state, index).every(isIdle));
}
