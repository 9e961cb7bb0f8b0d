/** Gives each step of a run the earliest time that meets every constraint. It uses no state class, so it checks them. */
import assert from "node:assert";
import type { Countdown, TimeEdit } from "./countdown.js";
import type { Scale } from "./scale.js";
import { isStarted, longest, mostAfter, shortest, type Started, successionOf } from "./succession.js";

/** A step, or the end that a countdown is heading for. */
interface Moment {
  time: bigint;
}

/** `later` comes at least `gap` after `earlier`. The gap may be negative. */
interface Constraint {
  readonly earlier: Moment;
  readonly later: Moment;
  readonly gap: bigint;
}

interface Running {
  readonly countdown: Countdown;
  readonly isOverdue: boolean;
  readonly end: Moment;
}

export function scheduleOf(editsByStep: readonly (readonly TimeEdit[])[], scale: Scale): number[] {
  const steps = editsByStep.map((): Moment => ({ time: 0n }));
  const constraints: Constraint[] = [];
  const separate = (earlier: Moment, later: Moment, gap: number): void => {
    if (gap > -Infinity) constraints.push({ earlier, later, gap: BigInt(gap) });
  };
  let running: readonly Running[] = [];
  editsByStep.forEach((edits, number) => {
    const [step, before] = [steps[number], running];
    const countdowns = before.map(({ countdown }) => countdown);
    const { expired, entries } = successionOf(countdowns, (position) => before[position].isOverdue, edits);
    if (number > 0) separate(steps[number - 1], step, 0);
    for (const { end } of before) separate(step, end, 0);
    if (expired !== undefined) separate(before[expired].end, step, 0);
    const started: [Started, Moment][] = [];
    running = entries.map((entry) => {
      if (!isStarted(entry)) return before[entry.origin as number];
      const end = { time: 0n };
      separate(step, end, shortest(scale, entry));
      separate(end, step, -longest(scale, entry));
      for (const [other, otherEnd] of started) {
        separate(end, otherEnd, -mostAfter(scale, entry, other));
        separate(otherEnd, end, -mostAfter(scale, other, entry));
      }
      started.push([entry, end]);
      return { countdown: entry.countdown, isOverdue: entry.origin.max === Infinity, end };
    });
  });
  satisfy(constraints);
  return steps.map(({ time }) => scale.shown(time));
}

/** Bellman and Ford's method, going through the run forward and backward in turn. */
function satisfy(constraints: Constraint[]): void {
  for (let pass = 0, hasMoved = true; hasMoved; pass++) {
    assert(pass <= constraints.length, "The steps of a run can be given times.");
    hasMoved = false;
    for (const { earlier, later, gap } of constraints) {
      if (later.time >= earlier.time + gap) continue;
      later.time = earlier.time + gap;
      hasMoved = true;
    }
    constraints.reverse();
  }
}
