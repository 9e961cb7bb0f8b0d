/** Why a run breaks its property. */
import { isWitness, lengthOf, type Loop, type Rest, type Trap } from "../../trace/trace.js";
import type { Execution, Trace, Violation } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import type { Confirmation } from "../confirmations.js";
import { conflictSentence, givenUpSentence } from "./calls.js";
import { detourNote } from "./runs.js";
import { counted, firstFew } from "./text.js";
import type { Timeline } from "./timeline.js";
import { fieldTexts } from "./values.js";

export function titleOf(trace: Trace): string {
  const loops = trace.violation.loop ? ", and for ever after" : "";
  const length = lengthOf(trace) === 0 ? "at the start" : `in ${counted(lengthOf(trace), "step")}`;
  return `${trace.violation.property} is ${verbFor(trace)} ${length}${loops}${detourNote(trace)}`;
}

export function verbFor(trace: Trace): string {
  return isWitness(trace) ? "reached" : "violated";
}

export function claimLabel(trace: Trace): string {
  return isWitness(trace) ? "What can happen" : "What should hold";
}

/** The first step of the part that repeats. A run that stutters has none. */
export function loopStart(execution: Execution, { loop }: Violation): number | undefined {
  return loop && loop.backTo < lengthOf(execution) ? loop.backTo + 1 : undefined;
}

/** Why the property fails, in the spec's words if it has any. */
export function reasonOf({ explanation, property, kind, loop, item, calls }: Violation): string {
  if (explanation !== undefined) return explanation;
  if (kind === "sometimes") return `The run reaches ${property}.`;
  if (kind === "noDeadlock") return "The last state is a deadlock.";
  const where = loop ? "for this run" : kind === "everyStep" ? "for the last step" : "in the last state";
  const claim = item === undefined ? property : `${property}, for ${format(item)},`;
  return (calls && conflictSentence(calls)) ?? `${claim} does not hold ${where}.`;
}

/** None for `everyStep`, where the fault is in the step, and the state after it may no longer show it. */
export function finalFigures({ frames }: Timeline, { kind }: Violation): string | undefined {
  const { figures } = frames[frames.length - 1].state;
  return figures && kind !== "everyStep" ? `In the end: ${fieldTexts(figures).join(", ")}.` : undefined;
}

/** What the steps alone do not show: why the system is at rest, or how it goes on for ever. */
export function endingOf(execution: Execution, violation: Violation): string[] {
  const { explanation, item, calls, trap, rest, loop } = violation;
  // The spec's own words take the place of a reason that would have said these.
  const passedOver = [item !== undefined && `It fails for ${format(item)}.`, calls && conflictSentence(calls)];
  return [
    ...(explanation === undefined ? [] : passedOver.filter((text) => typeof text === "string")),
    ...[givenUpSentence(calls ?? [])].filter((text) => text !== undefined),
    ...(trap ? trapSentences(trap) : []),
    ...(rest ? restSentences(rest) : []),
    ...(loop ? loopSentences(violation, loop, lengthOf(execution)) : []),
  ];
}

function trapSentences({ states, partial, from, isFirst }: Trap): string[] {
  const first =
    from === 0 ? "The condition is out of reach from the start." : `Step ${from} puts the condition out of reach.`;
  const left = `The system can only go on among ${partial ? "at least " : ""}${counted(states, "state")}, and it holds in none.`;
  return [
    isFirst ? first : `After step ${from}, if not before, the condition is out of reach.`,
    states === 1 ? "Short of a fault, nothing can change the last state." : left,
  ];
}

function restSentences({ states, partial, circling, optional }: Rest): string[] {
  const among = `${partial ? "at least " : ""}${counted(states, "state")}`;
  const outcome = states === 1 ? "changes nothing" : `only goes round among ${among}`;
  return [
    circling.length === 0
      ? "The system is at rest: no step is left to take."
      : `The system is at rest. What can still happen ${outcome}: ${firstFew(circling, 8)}.`,
    ...(optional.length > 0 ? [`Possible, but never bound to happen: ${firstFew(optional, 8)}.`] : []),
  ];
}

function loopSentences(
  { kind, ofSteps }: Violation,
  { backTo, triggeredAt, neglected }: Loop,
  length: number,
): string[] {
  const steps = backTo + 1 === length ? `Step ${length} repeats` : `Steps ${backTo + 1} to ${length} repeat`;
  const stays = `${neglected.length > 0 ? "The run may stay" : "The run stays"} in the last state for ever.`;
  const breaches = ofSteps
    ? {
        eventually: "No such step is ever taken.",
        leadsTo: `${triggeredAt === 0 ? "The start" : `Step ${triggeredAt}`} is a trigger, and no step from then on is the goal.`,
        eventuallyAlways: "So steps that fail the condition never stop.",
        alwaysEventually: "From there on no such step is taken.",
      }
    : {
        eventually: "The condition never holds.",
        leadsTo: `The trigger holds after step ${triggeredAt}, and the goal never does from then on.`,
        eventuallyAlways: "So the condition never comes to hold for good.",
        alwaysEventually: "From there on the condition never holds.",
      };
  const breach = Object.entries(breaches).find(([name]) => name === kind)?.[1] ?? breaches.alwaysEventually;
  const missing = (["weak", "strong"] as const).flatMap((fairness) => {
    const rules = neglected.filter(({ needs }) => needs === fairness).map(({ rule }) => rule);
    const when = fairness === "weak" ? "Possible all the while" : "Possible again and again";
    return rules.length > 0
      ? [`${when}, but with no ${fairness} fairness to force it: ${firstFew(rules, 6, "; ")}.`]
      : [];
  });
  return [`${backTo === length ? stays : `${steps} for ever, and the run is fair.`} ${breach}`, ...missing];
}

export function confirmationTitle({ confirmed, server, version }: Confirmation): string {
  return `${confirmed ? "Confirmed" : "Not confirmed"} on ${server} ${version}`;
}
