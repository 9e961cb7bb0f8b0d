/** Decides on real values whether a run breaks a property. */
import { isMetBy, lookUp, take } from "../model/concrete.js";
import { casesOf } from "../model/lower-properties.js";
import { isAboutRest, isLiveness } from "../model/properties.js";
import { blame } from "../model/spec-error.js";
import { isStandstill } from "../model/standstill.js";
import type { System, SystemProperty } from "../model/system.js";
import { Transaction } from "../model/transaction.js";
import { callsIn } from "./calls.js";
import { defined } from "./json.js";
import { loopOf, SATISFIED } from "./loop.js";
import { restAt, type RestLimit, RestUndecided } from "./rest.js";
import type { Loop, Violation } from "./trace.js";
import { trapAt } from "./trap.js";
import { type TraceNode, trailTo } from "./walk.js";

export interface Ending extends RestLimit {
  /** Where the run's loop begins, if it has one. */
  readonly backTo?: number;
}

/** Whether one step, or the state after it, breaks an `always` or an `everyStep`. */
export function breaksAt(system: System, property: SystemProperty, traceNode: TraceNode): boolean {
  return (property.kind === "always" || property.kind === "everyStep") && isMetAt(system, property, traceNode);
}

export function isMetAt(system: System, { conditions }: SystemProperty, traceNode: TraceNode): boolean {
  return isMetBy(system, traceNode, conditions[0]);
}

/** The violation at the end of a run, or for a `sometimes` that it is reached there; or else why not. */
export function violationAtEnd(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  ending: Ending,
): Violation | string {
  const reasons: (string | RestUndecided)[] = [];
  for (const one of casesOf(property)) {
    try {
      const verdict = caseAtEnd(system, one, trail, ending);
      if (typeof verdict !== "string") return verdict;
      reasons.push(verdict);
    } catch (thrown) {
      if (!(thrown instanceof RestUndecided)) throw thrown;
      reasons.push(thrown);
    }
  }
  // A loop that satisfies one item says nothing of why it is no counterexample for another.
  const reason =
    reasons.find((one) => one instanceof RestUndecided) ?? reasons.find((one) => one !== SATISFIED) ?? SATISFIED;
  if (reason instanceof RestUndecided) throw reason;
  return reason;
}

function caseAtEnd(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  ending: Ending,
): Violation | string {
  const { kind } = property;
  const last = trail[trail.length - 1];
  if (isLiveness(kind)) {
    const loop = ending.backTo === undefined ? "the run has no loop" : loopOf(system, property, trail, ending.backTo);
    return typeof loop === "string" ? loop : { ...livenessViolation(system, property, trail, loop), loop };
  }
  if (kind === "alwaysPossible") {
    const trap = trapAt(
      system,
      property,
      trail.map(({ state }) => state),
      ending,
    );
    return typeof trap === "string" ? trap : { ...violationAt(system, property, last), trap };
  }
  if (isAboutRest(kind)) {
    if (kind === "noDeadlock" && !isStandstill(system, last.state, kind)) return "the system can still go on";
    if (!isMetAt(system, property, last))
      return kind === "noDeadlock" ? "the last state is a proper end" : "the last state satisfies the property";
    const rest = restAt(system, last.state, ending);
    return typeof rest === "string" ? rest : { ...violationAt(system, property, last), rest };
  }
  if (isMetAt(system, property, last)) return violationAt(system, property, last);
  return `the property ${kind === "sometimes" ? "is not reached" : "holds"} after the last step`;
}

/** `explain` is written for a state or step that shows the fault, and not every one of a loop does. */
function livenessViolation(
  system: System,
  property: SystemProperty,
  trail: readonly TraceNode[],
  loop: Loop,
): Violation {
  const { kind, conditions } = property;
  const failing = kind === "eventuallyAlways" ? trail.findLast((here) => !isMetAt(system, property, here)) : undefined;
  const shown = failing ?? trail[(conditions[0].judge ? undefined : loop.triggeredAt) ?? trail.length - 1];
  return { ...violationAt(system, property, shown), ...(!conditions[0].judge && { ofSteps: true }) };
}

export function violationAt(system: System, property: SystemProperty, traceNode: TraceNode): Violation {
  const { name, kind, description, item } = property;
  const { previous, move, state } = traceNode;
  const taken = property.conditions[0].judge ? undefined : take(system, previous?.state ?? [], move);
  try {
    const explanation = property.explain(taken?.transaction ?? new Transaction(lookUp(state)), taken?.step);
    const calls = property.calls && callsIn(system, property, upToBreach(system, property, trailTo(traceNode)));
    return defined({ property: name, kind, description, explanation: explanation?.toString(), item, calls });
  } catch (thrown) {
    throw blame(`the explanation of property "${name}"`, thrown);
  }
}

/** A search that goes on from a trace may begin after the step that broke the property. */
function upToBreach(system: System, property: SystemProperty, trail: readonly TraceNode[]): readonly TraceNode[] {
  return trail.slice(0, trail.findLastIndex((here) => !isMetAt(system, property, here)) + 2);
}
