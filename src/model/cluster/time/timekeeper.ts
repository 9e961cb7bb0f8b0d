/** The slot that holds a cluster's state class, and the transforms of it. No rule reads it whole. */
import type { Arrangement } from "../../../values/arrangement.js";
import { encodeInOrder } from "../../../values/encode.js";
import { copied, type Rename } from "../../../values/snapshot.js";
import type { Slot, Slots } from "../../slots.js";
import { SpecError } from "../../spec-error.js";
import type { Link, NodeId, StepRecord, TimerKey } from "../../step.js";
import type { Reader } from "../../readers.js";
import type { Transaction } from "../../transaction.js";
import { transform, type Transform } from "../../transform.js";
import type { ClusterPlan } from "../config.js";
import { type Countdown, type TimeEdit, inCanonicalOrder, renamedCountdown, textOf } from "./countdown.js";
import { Scale } from "./scale.js";
import { scheduleOf } from "./schedule.js";
import { assumptionsAbout, maxDelayOn, pausesOf } from "./settings.js";
import { canRunOut, classAfter, hashOfClass, nothingRunning, renamedClass, type StateClass } from "./state-class.js";

/** Making a class and numbering it is as much work as copying this many items, besides its bounds. */
const WORK_PER_CLASS = 30;

/** The keys of a node's timers of one name that can run out next. */
export const dueKeys = transform(
  "dueKeys",
  (stateClass: StateClass, { node, name }: { node: NodeId; name: string }): (TimerKey | undefined)[] =>
    stateClass.running.flatMap((one, position) =>
      one.kind === "timer" && one.node === node && one.name === name && canRunOut(stateClass, position)
        ? [one.key]
        : [],
    ),
);

/** The timers and messages of a paused node that can come due next. */
export const dueAt = transform("dueAt", (stateClass: StateClass, node: NodeId): Countdown[] => {
  const due = stateClass.running.filter(
    (one, position) => one.node === node && one.kind !== "pause" && canRunOut(stateClass, position),
  );
  return [...new Map(due.map((one) => [textOf(one), one])).values()];
});

export class Timekeeper {
  readonly scale: Scale;
  readonly slot: Slot<StateClass>;
  /** Whether each node is paused, in a cluster with pauses. */
  readonly paused: ReadonlyMap<NodeId, Slot<boolean>>;
  /** Of the links that have one. */
  readonly maxDelays = new Map<Link, number>();
  /** In words. */
  readonly assumptions: readonly string[];
  /** Of the steps that described themselves. */
  private readonly editsByStep = new WeakMap<StepRecord, readonly TimeEdit[]>();
  private readonly numbers = new Map<string, number>();
  private readonly images = new WeakMap<Rename, Map<string, Countdown>>();

  constructor(
    plan: ClusterPlan,
    slots: Slots,
    nodes: readonly NodeId[],
    links: readonly Link[],
    private readonly packets: Arrangement,
    keepsRounds: boolean,
  ) {
    this.scale = new Scale(plan.time?.driftPercent ?? 0);
    this.slot = slots.addFormed(["time"], nothingRunning(keepsRounds), {
      renamed: (value, rename) => renamedClass(value, (countdown) => this.imageOf(countdown, rename)),
      keyOf: ({ running, bounds, round }) =>
        [running.map((one) => this.numberOf(one)), bounds, round?.awaited, round?.isNew].join(" "),
      hash: hashOfClass,
    });
    this.paused = new Map(pausesOf(plan) ? nodes.map((node) => [node, slots.add(["paused", node], false)]) : []);
    for (const link of links) {
      const maxDelay = maxDelayOn(plan, link);
      if (maxDelay === undefined) continue;
      this.scale.expectLimit(maxDelay, `network.maxDelay from ${link.from} to ${link.to}`);
      this.maxDelays.set(link, maxDelay);
    }
    if (plan.network?.maxDelay !== undefined && this.maxDelays.size === 0)
      throw new SpecError("network.maxDelay gives no link a delay. Return a number for some link, or leave it out.");
    this.assumptions = assumptionsAbout(plan, [...this.maxDelays.values()], links.length);
  }

  isPaused(reader: Reader, node: NodeId): boolean {
    const slot = this.paused.get(node);
    return slot !== undefined && reader.read(slot);
  }

  /** All that a step does to the countdowns is one change, since no time passes within it. */
  commit(transaction: Transaction, step: StepRecord, edits: readonly TimeEdit[]): void {
    transaction.update(this.slot, this.changeBy(edits));
    if (transaction.options.describe) this.editsByStep.set(step, inCanonicalOrder(edits));
  }

  timesOf(steps: readonly StepRecord[]): number[] {
    return scheduleOf(
      steps.map((step) => this.editsByStep.get(step) ?? []),
      this.scale,
    );
  }

  private changeBy(given: readonly TimeEdit[]): Transform<StateClass, StateClass> {
    const edits = inCanonicalOrder(given);
    return {
      key: `elapse(${encodeInOrder(edits)})`,
      apply: (before) => {
        copied.items += WORK_PER_CLASS + before.bounds.length;
        return classAfter(before, edits, this.scale);
      },
      renamed: (rename) => this.changeBy(edits.map((edit) => ({ ...edit, of: this.imageOf(edit.of, rename) }))),
    };
  }

  private numberOf(countdown: Countdown): number {
    const text = textOf(countdown);
    if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size);
    return this.numbers.get(text) as number;
  }

  /** Classes are many and countdowns few, so the classes share them. */
  private imageOf(countdown: Countdown, rename: Rename): Countdown {
    let images = this.images.get(rename);
    if (!images) this.images.set(rename, (images = new Map()));
    let image = images.get(textOf(countdown));
    if (!image) images.set(textOf(countdown), (image = renamedCountdown(countdown, rename, this.packets)));
    return image;
  }
}
