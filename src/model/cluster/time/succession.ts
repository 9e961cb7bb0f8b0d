/** Which countdowns run after a step, and what is known of those that it starts. Classes and schedules both follow this. */
import { type Countdown, type TimeEdit, inTextOrder, textOf } from "./countdown.js";
import type { Scale } from "./scale.js";

/** The time that it runs for, by its node's clock if it is a timer. An overdue one has no end. */
export interface Length {
  readonly min: number;
  readonly max: number;
}

export interface Entry {
  readonly countdown: Countdown;
  /** Its position before the step, or its length if the step starts it. */
  readonly origin: number | Length;
}

export interface Succession {
  /** The position, before the step, of the one that runs out in it. */
  readonly expired: number | undefined;
  /** In canonical order. */
  readonly entries: readonly Entry[];
}

const OVERDUE: Length = { min: 0, max: Infinity };
const AT_ONCE: Length = { min: 0, max: 0 };

/** An edit of something that is not running does nothing. */
export function successionOf(
  running: readonly Countdown[],
  isOverdue: (position: number) => boolean,
  edits: readonly TimeEdit[],
): Succession {
  let entries = running.map((countdown, origin): Entry => ({ countdown, origin }));
  let expired: number | undefined;
  for (const edit of edits) {
    const { of } = edit;
    const text = textOf(of);
    const isCopy = ({ countdown }: Entry): boolean => textOf(countdown) === text;
    if (edit.op === "start") {
      entries.splice(entries.findLastIndex(({ countdown }) => inTextOrder(countdown, of) <= 0) + 1, 0, {
        countdown: of,
        origin: edit,
      });
    } else if (edit.op === "stop") {
      const stopped = entries.filter(isCopy).slice(edit.first, edit.first + edit.count);
      entries = entries.filter((entry) => !stopped.includes(entry));
    } else if (edit.op === "fire" || edit.op === "hold") {
      const at = entries.findIndex((entry, position) => isCopy(entry) && !isOverdue(position));
      if (at < 0) continue;
      expired = at;
      entries = edit.op === "fire" ? entries.toSpliced(at, 1) : entries.with(at, { countdown: of, origin: OVERDUE });
    } else if (edit.op === "resume") {
      entries = entries.map((entry, position) =>
        entry.countdown.node === of.node && isOverdue(position) ? { ...entry, origin: AT_ONCE } : entry,
      );
    } else {
      const ends =
        edit.op === "crash" ? (one: Countdown) => one.node === of.node : (one: Countdown) => sameLink(one, of);
      entries = entries.filter(({ countdown }) => !ends(countdown));
    }
  }
  return { expired, entries };
}

function sameLink(one: Countdown, other: Countdown): boolean {
  if (one.kind !== "message" || other.kind !== "message") return false;
  return one.node === other.node && one.from === other.from && one.channel === other.channel;
}

/** A countdown that the step starts. */
export type Started = Entry & { readonly origin: Length };

export function isStarted(entry: Entry): entry is Started {
  return typeof entry.origin !== "number";
}

/** The longest that it can last in real time. */
export function longest(scale: Scale, { countdown, origin }: Started): number {
  return origin.max === Infinity ? Infinity : scale.atMost(origin.max, countdown.kind === "timer");
}

export function shortest(scale: Scale, { countdown, origin }: Started): number {
  return 0 - scale.atMost(0 - origin.min, countdown.kind === "timer");
}

/** The most by which one can outlast another. Timers of one node share a clock, so only their difference drifts. */
export function mostAfter(scale: Scale, one: Started, other: Started): number {
  const [first, second] = [one.countdown, other.countdown];
  const shareClock = first.kind === "timer" && second.kind === "timer" && first.node === second.node;
  return shareClock && one.origin.max < Infinity
    ? scale.atMost(one.origin.max - other.origin.min, true)
    : longest(scale, one) - shortest(scale, other);
}
