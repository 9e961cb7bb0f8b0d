/**
 * A state class (Berthomieu and Menasche): all the ways in which the running countdowns may stand, as a difference-bound
 * matrix over the time left on each. It is always closed, so equal classes are equal values, and time has passed in it.
 */
import { scramble } from "../../../values/scramble.js";
import type { NodeId } from "../../step.js";
import { type Countdown, type TimeEdit, inTextOrder, textOf } from "./countdown.js";
import { FIRST_ROUND, type Round, roundAfter } from "./rounds.js";
import type { Scale } from "./scale.js";
import { isStarted, longest, mostAfter, shortest, successionOf } from "./succession.js";

export interface StateClass {
  /** In canonical order. */
  readonly running: readonly Countdown[];
  /** Row by row, the most by which one's time left can exceed another's. The diagonal has the most that it can be. */
  readonly bounds: readonly number[];
  /** Kept only for a property about liveness or rest. */
  readonly round: Round | undefined;
}

export function nothingRunning(keepsRounds: boolean): StateClass {
  return { running: [], bounds: [], round: keepsRounds ? FIRST_ROUND : undefined };
}

export function isOverdue({ running, bounds }: StateClass, position: number): boolean {
  return bounds[position * (running.length + 1)] === Infinity;
}

/** The position of a countdown that must run out before this one can; -1 if there is none. */
export function firstAhead({ running, bounds }: StateClass, position: number): number {
  return running.findIndex((_, other) => bounds[other * running.length + position] < 0);
}

export function canRunOut(stateClass: StateClass, position: number): boolean {
  return !isOverdue(stateClass, position) && firstAhead(stateClass, position) < 0;
}

/** The least time that one can have left, which is how far behind some other it has to be. */
function leastLeft({ running: { length }, bounds }: StateClass, position: number): number {
  let bound = 0;
  for (let other = 0; other < length; other++) bound = Math.min(bound, bounds[other * length + position]);
  return 0 - bound;
}

/** The class after a step. If what the step has run out cannot, no state takes that step, and the class stays. */
export function classAfter(before: StateClass, edits: readonly TimeEdit[], scale: Scale): StateClass {
  const { running, bounds } = before;
  const { expired, entries } = successionOf(running, (position) => isOverdue(before, position), edits);
  if (expired !== undefined && !canRunOut(before, expired)) return before;
  if (entries.length === running.length && !entries.some(isStarted)) return before;

  // What is known at the moment of the step. With no time left on one, none has more than it could be behind that one.
  const size = running.length;
  const least = running.map((_, position) => leastLeft(before, position));
  const most = running.map((_, position) => {
    const bound = bounds[position * (size + 1)];
    return expired === undefined ? bound : Math.min(bound, bounds[position * size + expired]);
  });
  const lows = entries.map((entry) => (isStarted(entry) ? shortest(scale, entry) : least[entry.origin as number]));
  const highs = entries.map((entry) => (isStarted(entry) ? longest(scale, entry) : most[entry.origin as number]));

  // Lower bounds are not kept, and that is all it takes to let time pass.
  const after: number[] = [];
  entries.forEach((one, row) => {
    entries.forEach((other, column) => {
      const apart = highs[row] - lows[column];
      if (row === column) after.push(highs[row]);
      else if (isStarted(one) && isStarted(other)) after.push(mostAfter(scale, one, other));
      else if (isStarted(one) || isStarted(other)) after.push(apart);
      else after.push(Math.min(apart, bounds[(one.origin as number) * size + (other.origin as number)]));
    });
  });
  const round = before.round && roundAfter(before.round, entries, (position) => highs[position] === Infinity);
  return { running: entries.map(({ countdown }) => countdown), bounds: after, round };
}

export function includesClass(outer: StateClass, inner: StateClass): boolean {
  const { bounds, running } = outer;
  if (bounds.length !== inner.bounds.length) return false;
  for (let at = 0; at < bounds.length; at++) if (bounds[at] < inner.bounds[at]) return false;
  return running.every(
    (one, position) =>
      textOf(one) === textOf(inner.running[position]) && isOverdue(outer, position) === isOverdue(inner, position),
  );
}

export function renamedClass(
  { running, bounds, round }: StateClass,
  renamed: (one: Countdown) => Countdown,
): StateClass {
  const images = running.map(renamed);
  const order = [...images.keys()].sort((left, right) => inTextOrder(images[left], images[right]));
  const moved: number[] = [];
  for (const row of order) for (const column of order) moved.push(bounds[row * order.length + column]);
  return {
    running: order.map((position) => images[position]),
    bounds: moved,
    round: round && { ...round, awaited: order.map((position) => round.awaited[position]) },
  };
}

/** Of one node's countdowns, or of all. Neither renaming nodes nor multiplying every length changes it. */
export function hashOfClass({ running, bounds }: StateClass, node?: NodeId): number {
  const size = running.length;
  const largest = bounds.reduce((most, bound) => (bound < Infinity && bound > most ? bound : most), 0);
  const hashAt = (at: number): number => scramble(((bounds[at] / largest) * 2 ** 24) | 0);
  let hash = 0;
  running.forEach((countdown, position) => {
    if (node !== undefined && countdown.node !== node) return;
    let own = 1;
    for (let other = 0; other < size; other++)
      own = (own + hashAt(position * size + other) + 3 * hashAt(other * size + position)) | 0;
    hash = (hash + scramble(own)) | 0;
  });
  return hash;
}
