/** Says why a recorded step cannot happen, and what could in its place. */
import { lookUp, type Successor } from "../model/concrete.js";
import type { StepKind } from "../model/step.js";
import type { Timing } from "../model/system.js";
import { encode } from "../values/encode.js";
import { format } from "../values/format.js";
import { defined } from "./json.js";
import { type Counterparts, samePlace, sameSort } from "./step-matching.js";
import { typeOf } from "./messages.js";
import type { Happening, Obstacle, TraceStep } from "./trace.js";
import type { TraceNode } from "./walk.js";

export interface DeadEnd {
  readonly at: number;
  readonly recorded: TraceStep;
  readonly from: TraceNode | undefined;
  readonly counterparts: Counterparts;
  /** The outcomes of the rule that made the recorded step. */
  readonly ownRule: readonly Successor[];
  /** Every step that can happen. */
  readonly possible: readonly TraceStep[];
  readonly timing: Timing | undefined;
}

/** The steps that a paused node cannot take. */
const ACTS: readonly StepKind[] = ["action", "deliver", "timer"];

export function obstacleAt(deadEnd: DeadEnd): Obstacle {
  const { at, recorded, possible } = deadEnd;
  const similarity = (step: Happening): number =>
    4 * Number(samePlace(recorded, step)) +
    2 * Number(step.node === recorded.node) +
    Number(step.kind === recorded.kind);
  const distinct = new Map(possible.map(happeningOf).map((happening) => [encode(happening), happening]));
  const instead = [...distinct.values()].sort((left, right) => similarity(right) - similarity(left));
  return { step: at, reason: reasonFor(deadEnd), instead };
}

function happeningOf({ kind, name, node, subject, delivered, chosen, lost }: Happening): Happening {
  return defined({ kind, name, node, subject, delivered, chosen, lost });
}

function reasonFor({ recorded, from, counterparts, ownRule, possible, timing }: DeadEnd): string {
  const cutBy = ownRule.find((outcome) => outcome.cutBy !== undefined)?.cutBy;
  const message = recorded.delivered ?? (recorded.kind === "lose" ? recorded.lost[0] : undefined);
  const inFlight = from?.mail.inFlight ?? [];
  const isInItsPlace = possible.some((step) => samePlace(recorded, step) && step.name === recorded.name);
  if (recorded.node !== undefined && from?.view.down?.includes(recorded.node) && recorded.kind !== "restart") {
    return `${recorded.node} is down`;
  }
  if (recorded.node !== undefined && from?.view.paused?.includes(recorded.node) && ACTS.includes(recorded.kind))
    return `${recorded.node} is paused`;
  const tooSoon = recorded.kind === "timer" && from && timing?.obstacleTo(recorded, lookUp(from.state));
  if (tooSoon) return tooSoon;
  if (message && !inFlight.some((other) => sameSort(message, other))) {
    return `no ${typeOf(message)} is in flight from ${message.from} to ${message.to}`;
  }
  if (cutBy !== undefined) return `it would pass the bound "${cutBy}"`;
  if (isInItsPlace && recorded.chosen.length > 0)
    return `it cannot choose ${recorded.chosen.map(format).join(", then ")}`;
  if (message && !inFlight.some((other) => other.id === counterparts.get(message.id)?.id)) {
    return `the ${typeOf(message)} in flight from ${message.from} to ${message.to} is a different one`;
  }
  if (recorded.delivered && possible.some((step) => samePlace(recorded, step))) {
    return "another message is ahead of it on the link";
  }
  return message ? "the model rules it out" : "it is not enabled";
}
