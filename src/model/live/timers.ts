/** The timers of a live role: an action that fires any that could be next, or in a timed cluster timers with lengths. */
import assert from "node:assert";
import type { AnyRole, Timers } from "../cluster/role.js";
import type { NodeId, Step } from "../step.js";
import { withReason } from "./guards.js";
import type { PendingTimer, Response } from "./history.js";
import { timerLabel } from "./words.js";

export const TIMER = "timer";
export const TIMER_KINDS = ["timeout", "interval", "immediate"] as const;

/** Of the event loop. If it could take no time, a loop of immediates would stop every clock. */
const A_TURN = { min: 0, max: 1 };

type Pending = readonly PendingTimer[];
type Context = Parameters<NonNullable<AnyRole["start"]>>[1];

export interface TimerOwner {
  timersOf(me: Readonly<Record<string, unknown>>): Pending;
  fire(me: Record<string, unknown>, at: number, context: Context): void;
}

const isReady = ({ waitsFor }: PendingTimer): boolean => waitsFor === undefined;

/** A real timer does fire in the end, so it is fair. No two that are ready have one label. */
export function timerAsAction(nodeOf: (id: NodeId) => TimerOwner): NonNullable<AnyRole["actions"]>[string] {
  return {
    fair: "weak",
    when: withReason("no timer is set", (me, { self }) => nodeOf(self).timersOf(me).length > 0),
    run(me, context) {
      const node = nodeOf(context.self);
      const timers = node.timersOf(me);
      node.fire(me, labelled(timers, context.choose(timers.filter(isReady).map(timerLabel))), context);
    },
  };
}

/** The cluster lets timers that are due together run out in either order, and Node does not. One that must wait swaps places. */
export function timersWithLengths(nodeOf: (id: NodeId) => TimerOwner): AnyRole["timers"] {
  const handlerOf = (kind: string): NonNullable<AnyRole["timers"]>[string] => {
    return (me, context) => {
      const node = nodeOf(context.self);
      const timers = node.timersOf(me);
      const next = firstBefore(timers, keyed(timers, context.key));
      if (timers[next].key !== context.key) {
        context.clearTimer(timers[next].kind, timers[next].key);
        context.setTimer(kind, 0, context.key);
      }
      node.fire(me, next, context);
    };
  };
  return Object.fromEntries(TIMER_KINDS.map((kind) => [kind, handlerOf(kind)]));
}

/** Tells a timed cluster what a step did to the timers. `left` are those from before it, but for one that it fired. */
export function passOnTimers(left: Pending, { standing, started = [] }: Response, cluster: Timers): void {
  for (const { kind, key } of left) {
    if (!standing.timers.some((timer) => timer.kind === kind && timer.key === key)) cluster.clearTimer(kind, key);
  }
  for (const { kind, delay, key } of standing.timers)
    if (started.includes(key)) cluster.setTimer(kind, kind === "immediate" ? A_TURN : delay, key);
}

/** The timer that a step fired, if any. */
export function timerFiredIn({ kind, name, subject, chosen }: Step, before: Pending): PendingTimer | undefined {
  if (kind === "timer") return before[firstBefore(before, keyed(before, subject))];
  return name === TIMER ? before[labelled(before, chosen[0])] : undefined;
}

function labelled(timers: Pending, label: unknown): number {
  return timers.findIndex((timer) => isReady(timer) && timerLabel(timer) === label);
}

function keyed(timers: Pending, key: unknown): number {
  const at = timers.findIndex((timer) => timer.key === key);
  assert(at >= 0, "The cluster runs only the timers that the node has");
  return at;
}

function firstBefore(timers: Pending, at: number): number {
  const { waitsFor } = timers[at];
  return waitsFor === undefined ? at : firstBefore(timers, waitsFor);
}
