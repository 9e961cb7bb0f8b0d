/** Compares a recorded step with one from another engine, or from a later version of the spec. */
import type { Envelope } from "../model/step.js";
import { equal } from "../values/encode.js";
import { pairUp, valueAt } from "./changes.js";
import { sameEnvelope, sameLink, typeOf } from "./messages.js";
import type { Happening, TraceMessage, TraceState, TraceStep } from "./trace.js";

/** For the id of a recorded message, the message that was sent in its place. */
export type Counterparts = ReadonlyMap<number, TraceMessage>;

/** Equal, but for fields of records that only one of the two has. */
export function agree(left: unknown, right: unknown): boolean {
  const pairs = left instanceof Map ? undefined : pairUp(left, right);
  return pairs?.every((pair) => !pair.left || !pair.right || agree(pair.left[1], pair.right[1])) ?? equal(left, right);
}

export function sameSort(one: Envelope, other: Envelope): boolean {
  return sameLink(one, other) && typeOf(one) === typeOf(other);
}

function agreeOnWire(one: Envelope, other: Envelope): boolean {
  return sameLink(one, other) && agree(one.message, other.message);
}

/** Pairs each item on the left with the first one left over on the right that fits it. */
function pairOff<T>(left: readonly T[], right: readonly T[], fits: (left: T, right: T) => boolean): [T, T][] {
  const unpaired = [...right];
  return left.flatMap((item): [T, T][] => {
    const index = unpaired.findIndex((other) => fits(item, other));
    return index < 0 ? [] : [[item, unpaired.splice(index, 1)[0]]];
  });
}

function countUnpaired<T>(left: readonly T[], right: readonly T[], fits: (left: T, right: T) => boolean): number {
  return left.length + right.length - 2 * pairOff(left, right, fits).length;
}

export function withCounterparts(known: Counterparts, recorded: TraceStep, step: TraceStep): Counterparts {
  if (recorded.sent.length === 0) return known;
  const current = [...known].filter(([id]) => recorded.inFlight.includes(id));
  return new Map([
    ...current,
    ...pairOff(recorded.sent, step.sent, sameSort).map(([old, sent]) => [old.id, sent] as const),
  ]);
}

/** The same action by the same node, or a delivery on the same link, whatever it chose or carried. */
export function samePlace(recorded: Happening, step: Happening): boolean {
  if (recorded.kind !== step.kind || recorded.node !== step.node || !agree(recorded.subject, step.subject))
    return false;
  return recorded.delivered && step.delivered
    ? sameLink(recorded.delivered, step.delivered)
    : recorded.name === step.name;
}

/** How unlike the recorded step this one is, the weightiest measure first. Undefined if it is a different step. */
export function distance(recorded: TraceStep, step: TraceStep, counterparts: Counterparts): number[] | undefined {
  const isCounterpart = (old: TraceMessage, message: TraceMessage): boolean => {
    const counterpart = counterparts.get(old.id);
    return counterpart !== undefined && sameEnvelope(counterpart, message);
  };
  const standsFor = (old: TraceMessage, message: TraceMessage): boolean =>
    isCounterpart(old, message) || agreeOnWire(old, message);
  const delivered = [recorded.delivered, step.delivered].map((message) => (message ? [message] : []));
  if (!samePlace(recorded, step) || countUnpaired(delivered[0], delivered[1], standsFor) > 0) return undefined;
  if (!isWithin(recorded.chosen, step.chosen) && !isWithin(step.chosen, recorded.chosen)) return undefined;
  const lostOtherwise = countUnpaired(recorded.lost, step.lost, standsFor);
  if (recorded.kind === "lose" && lostOtherwise > 0) return undefined;
  return [
    countUnpaired(delivered[0], delivered[1], isCounterpart),
    lostOtherwise,
    countUnpaired(recorded.lost, step.lost, (old, message) => counterparts.get(old.id)?.id === message.id),
    Number(!equal(recorded.subject, step.subject)) + Number(!equal(recorded.chosen, step.chosen)),
    outwardDifferences(recorded, step),
  ];
}

/** Whether these choices are among those, in order. An engine may choose where another does not. */
function isWithin(fewer: readonly unknown[], more: readonly unknown[]): boolean {
  let found = 0;
  for (const option of more) if (found < fewer.length && agree(fewer[found], option)) found++;
  return found === fewer.length;
}

/** How many messages and events one of the steps has and the other lacks. */
export function outwardDifferences(recorded: TraceStep, step: TraceStep): number {
  return countUnpaired(recorded.sent, step.sent, agreeOnWire) + countUnpaired(recorded.events, step.events, agree);
}

/** Whether the two steps did different things, leaving aside fields that only one of the engines has. */
export function differs(one: { step: TraceStep; view: TraceState }, other: typeof one): boolean {
  const changed = [...one.step.changes, ...other.step.changes];
  return (
    outwardDifferences(one.step, other.step) > 0 ||
    changed.some(({ path }) => {
      const [left, right] = [valueAt(one.view, path), valueAt(other.view, path)];
      return left !== undefined && right !== undefined && !agree(left.value, right.value);
    })
  );
}
