import { equalInOrder } from "../../../values/encode.js";
import { expectRoom, MAX_OUTPUTS } from "../../action.js";
import type { Slot } from "../../slots.js";
import type { Link, NodeId, StepRecord, TimerChange } from "../../step.js";
import type { Transaction } from "../../transaction.js";
import { type Packet, packetsIn, type Queue } from "../queue.js";
import { type Countdown, type TimeEdit, textOf } from "./countdown.js";
import type { Timekeeper } from "./timekeeper.js";

interface TimedLink {
  readonly ends: Link;
  readonly queue: Slot<Queue>;
}

/** Gathers what one step does to the countdowns. */
export class StepTiming {
  private readonly edits: TimeEdit[] = [];

  constructor(
    private readonly time: Timekeeper,
    private readonly transaction: Transaction,
    private readonly step: StepRecord,
  ) {}

  /** The name of a timer that the step has set or cleared. */
  get changedTimer(): string | undefined {
    return this.edits.flatMap(({ of }) => (of.kind === "timer" ? of.name : [])).at(0);
  }

  runOut(op: "fire" | "hold", of: Countdown): void {
    this.edits.push({ op, of });
  }

  changeTimer(change: TimerChange): void {
    const { node, name, key, length } = change;
    const of: Countdown = { node, kind: "timer", name, key };
    expectRoom(this.edits, MAX_OUTPUTS, length ? "setTimer" : "clearTimer");
    if (this.transaction.options.describe && (length || this.isRunning(of))) (this.step.timers ??= []).push(change);
    this.edits.push({ op: "stop", of, first: 0, count: 1 });
    if (length) this.edits.push({ op: "start", of, min: length.min, max: length.max });
  }

  /** A message may arrive at any time within its delay, so its delivery only stops the countdown. */
  send(link: TimedLink, packet: Packet): void {
    const max = this.time.maxDelays.get(link.ends);
    if (max !== undefined) this.edits.push({ op: "start", of: delayOf(link, packet), min: 0, max });
  }

  /** From a position in a queue. Of equal packets in a bag the oldest go, which leaves the others the most time. */
  take(link: TimedLink, packet: Packet | undefined, first = 0, count = 1): void {
    if (count > 0 && this.time.maxDelays.has(link.ends))
      this.edits.push({ op: "stop", of: delayOf(link, packet), first, count });
  }

  /** Like `take`, and tells a trace which of several equal messages it was. */
  lose(link: TimedLink, packet: Packet, first = 0, count = 1): void {
    this.take(link, packet, first, count);
    if (!this.transaction.options.describe || !this.time.maxDelays.has(link.ends)) return;
    const ahead = packetsIn(this.transaction.before.read(link.queue)).slice(0, first);
    this.step.equalsAheadOfLost = ahead.filter((other) => equalInOrder(other, packet)).length;
  }

  empty(link: TimedLink): void {
    if (this.time.maxDelays.has(link.ends)) this.edits.push({ op: "empty", of: delayOf(link, undefined) });
  }

  crash(node: NodeId): void {
    this.edits.push({ op: "crash", of: { node, kind: "pause" } });
    this.setPaused(node, false);
  }

  pause(node: NodeId, max: number | undefined): void {
    if (max !== undefined) this.edits.push({ op: "start", of: { node, kind: "pause" }, min: 0, max });
    this.setPaused(node, true);
  }

  resume(node: NodeId): void {
    const of: Countdown = { node, kind: "pause" };
    this.edits.push({ op: "resume", of }, { op: "stop", of, first: 0, count: 1 });
    this.setPaused(node, false);
  }

  commit(): void {
    if (this.edits.length > 0) this.time.commit(this.transaction, this.step, this.edits);
  }

  private setPaused(node: NodeId, isPaused: boolean): void {
    const slot = this.time.paused.get(node);
    if (slot) this.transaction.write(slot, isPaused);
  }

  private isRunning(timer: Countdown): boolean {
    const isIt = (other: Countdown): boolean => textOf(other) === textOf(timer);
    const last = this.edits.findLast(({ of }) => isIt(of));
    return last ? last.op === "start" : this.transaction.before.read(this.time.slot).running.some(isIt);
  }
}

function delayOf({ ends: { from, to, channel }, queue }: TimedLink, packet: Packet | undefined): Countdown {
  return { node: to, kind: "message", from, channel, packet: Array.isArray(queue.initial) ? undefined : packet };
}
