/** The things that run out in time, and what a step can do to them. */
import type { Arrangement } from "../../../values/arrangement.js";
import { encodeInOrder } from "../../../values/encode.js";
import { type Rename, snapshot } from "../../../values/snapshot.js";
import type { NodeId, TimerKey } from "../../step.js";
import type { Packet } from "../queue.js";

/**
 * A timer, the delay that a message has left, or the rest of a pause. `node` is the one that has to act in time. The
 * messages of a queue share one countdown, as do equal packets in a bag. Each then has a copy of it, the oldest first.
 */
export type Countdown =
  | { readonly node: NodeId; readonly kind: "timer"; readonly name: string; readonly key: TimerKey | undefined }
  | {
      readonly node: NodeId;
      readonly kind: "message";
      readonly from: NodeId;
      readonly channel: string;
      readonly packet: Packet | undefined;
    }
  | { readonly node: NodeId; readonly kind: "pause" };

export type TimeEdit =
  /** It runs out. It then ends, or is overdue until its node resumes. Of several copies, the first that is not yet. */
  | { readonly op: "fire" | "hold"; readonly of: Countdown }
  /** What is overdue at the node becomes due at once. */
  | { readonly op: "resume"; readonly of: Countdown }
  | { readonly op: "start"; readonly of: Countdown; readonly min: number; readonly max: number }
  | { readonly op: "stop"; readonly of: Countdown; readonly first: number; readonly count: number }
  /** Ends all on the same link, or at the same node. */
  | { readonly op: "empty" | "crash"; readonly of: Countdown };

/** A step starts with what runs out, and starts nothing on a link that it has emptied or at a node that it has crashed. */
const PHASES: Readonly<Record<TimeEdit["op"], number>> = {
  fire: 0,
  hold: 0,
  resume: 0,
  start: 1,
  stop: 1,
  empty: 2,
  crash: 3,
};

const texts = new WeakMap<Countdown, string>();

export function textOf(countdown: Countdown): string {
  let text = texts.get(countdown);
  if (text === undefined) texts.set(countdown, (text = encodeInOrder(Object.values(countdown))));
  return text;
}

export function inTextOrder(left: Countdown, right: Countdown): number {
  const [one, other] = [textOf(left), textOf(right)];
  return one < other ? -1 : one > other ? 1 : 0;
}

/** Edits of different countdowns commute, so this order does the same, and does not depend on the order of a loop. */
export function inCanonicalOrder(edits: readonly TimeEdit[]): TimeEdit[] {
  return edits.toSorted((left, right) => PHASES[left.op] - PHASES[right.op] || inTextOrder(left.of, right.of));
}

export function renamedCountdown(countdown: Countdown, rename: Rename, packets: Arrangement): Countdown {
  const node = rename(countdown.node);
  if (countdown.kind === "pause") return { ...countdown, node };
  if (countdown.kind === "timer") return { ...countdown, node, key: snapshot(countdown.key, rename) };
  return { ...countdown, node, from: rename(countdown.from), packet: snapshot(countdown.packet, rename, packets) };
}
