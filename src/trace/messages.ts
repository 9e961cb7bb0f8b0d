/** Gives messages identities. A link holds only values, so which copy a step took is worked out from its order. */
import assert from "node:assert";
import type { Envelope, Link, StepRecord } from "../model/step.js";
import { encode } from "../values/encode.js";
import { defined } from "./json.js";
import type { Execution, TraceMessage } from "./trace.js";

export interface Mail {
  /** How many messages have been sent. */
  readonly sentSoFar: number;
  readonly inFlight: readonly TraceMessage[];
}

export interface Handled extends Mail {
  readonly delivered?: TraceMessage;
  readonly sent: readonly TraceMessage[];
  readonly lost: readonly TraceMessage[];
}

export const NO_MAIL: Mail = { sentSoFar: 0, inFlight: [] };

export function sameLink(one: Link, other: Link): boolean {
  return one.from === other.from && one.to === other.to && one.channel === other.channel;
}

export function sameEnvelope(one: Envelope, other: Envelope): boolean {
  const contents = ({ message, tag }: Envelope): string => encode([message, tag]);
  return sameLink(one, other) && contents(one) === contents(other);
}

export function typeOf(envelope: Envelope): string {
  return (envelope.message as { type: string }).type;
}

/** `remaining` is what the links hold after the step. Among equal messages the oldest is delivered first. */
export function handle(mail: Mail, step: StepRecord, remaining: readonly Envelope[]): Handled {
  const sent = step.sent.map((envelope, index): TraceMessage =>
    defined({ id: mail.sentSoFar + index + 1, ...envelope }),
  );
  const delivered = mail.inFlight.find((message) => step.delivered && sameEnvelope(message, step.delivered));
  // The delivered one comes last: it is claimed only on a network that keeps messages after delivery.
  const unclaimed = [
    ...mail.inFlight.filter((message) => message !== delivered),
    ...sent.filter((message) => !message.dropped),
    ...(delivered ? [delivered] : []),
  ];
  const claim = (envelope: Envelope, behind?: TraceMessage): TraceMessage => {
    const fits = (message: TraceMessage): boolean => sameEnvelope(message, envelope);
    const inOrder = behind ? unclaimed.findIndex((message) => message.id > behind.id && fits(message)) : -1;
    return unclaimed.splice(inOrder >= 0 ? inOrder : unclaimed.findIndex(fits), 1)[0];
  };
  const claimCopy = (envelope: Envelope, equalsAhead: number): TraceMessage => {
    const copies = unclaimed.filter((message) => sameEnvelope(message, envelope));
    return unclaimed.splice(unclaimed.indexOf(copies[equalsAhead]), 1)[0];
  };
  const { equalsAheadOfLost } = step;
  const struck =
    equalsAheadOfLost === undefined ? undefined : step.lost.map((one) => claimCopy(one, equalsAheadOfLost));
  const inFlight: TraceMessage[] = [];
  for (const envelope of remaining) {
    // What is left of a queue after a loss keeps its order, which tells which of two equal messages went.
    const previous = inFlight.at(-1);
    inFlight.push(
      claim(envelope, step.lost.length > 0 && previous && sameLink(previous, envelope) ? previous : undefined),
    );
  }
  const lost = struck ?? step.lost.map((envelope) => claim(envelope));
  return {
    sentSoFar: mail.sentSoFar + sent.length,
    inFlight,
    delivered,
    sent: sent.map((message) => (unclaimed.includes(message) ? { ...message, dropped: "duplicate" } : message)),
    lost,
  };
}

/** A message, and the steps in its life. */
export interface Journey {
  readonly message: TraceMessage;
  readonly sentAt: number;
  /** More than one on a network that duplicates. */
  readonly deliveredAt: number[];
  lostAt?: number;
  /** The last step after which it is in flight; -1 if it never is. */
  inFlightUntil: number;
}

/** The message with an id that some step of the execution refers to. */
export function messageIn(journeys: ReadonlyMap<number, Journey>, id: number): TraceMessage {
  const journey = journeys.get(id);
  assert(journey, `Message ${id} was sent`);
  return journey.message;
}

/** Every message of an execution, by id. */
export function journeysOf(execution: Execution): Map<number, Journey> {
  const journeys = new Map<number, Journey>();
  const journeyOf = (id: number): Journey => {
    const journey = journeys.get(id);
    if (!journey) throw new RangeError(`message ${id} is never sent`);
    return journey;
  };
  execution.steps.forEach((step, at) => {
    for (const message of step.sent)
      journeys.set(message.id, { message, sentAt: at, deliveredAt: [], inFlightUntil: -1 });
    if (step.delivered) journeyOf(step.delivered.id).deliveredAt.push(at);
    for (const { id } of step.lost) journeyOf(id).lostAt = at;
    for (const id of step.inFlight) journeyOf(id).inFlightUntil = at;
  });
  return journeys;
}
