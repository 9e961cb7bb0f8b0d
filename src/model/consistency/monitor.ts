import { encode } from "../../values/encode.js";
import type { Slot, Slots } from "../slots.js";
import type { StepRecord } from "../step.js";
import type { Transaction } from "../transaction.js";
import type { Conflict, ConsistencyClaim } from "./claim.js";
import { type CallEvent, callEventOf, expectNoStrayAnswer } from "./events.js";
import { LinearizabilityTester } from "./linearizability.js";
import { SequentialConsistencyTester } from "./sequential-consistency.js";
import { resultOf, type Tester } from "./tester.js";

const TESTERS = { linearizable: LinearizabilityTester, sequentiallyConsistent: SequentialConsistencyTester };

/** Keeps a tester's memory in a slot that neither the world nor a trace shows. Only a step that emits can read it. */
export class Monitor {
  /** Set if the property is checked. A step in which a call returns a result gets this mark. */
  answerMark: number | undefined;
  private readonly tester: Tester<unknown>;
  private readonly slot: Slot;
  private readonly culprit: string;

  constructor(
    name: string,
    private readonly claim: ConsistencyClaim,
    slots: Slots,
  ) {
    this.culprit = `property "${name}"`;
    const place = slots.orders.root(`the calls of ${name}`);
    this.tester = new TESTERS[claim.condition](claim.object, place);
    // The name is quoted, so that no permutation takes it for a node. Some rules are assembled again on the same slots.
    const path = ["monitor", encode(name)];
    this.slot = slots.at(path) ?? slots.add(path, this.tester.initial, place);
  }

  follow(step: StepRecord, transaction: Transaction): void {
    if (step.events.length === 0) return;
    this.enter(transaction);
    const { tester, slot, answerMark } = this;
    let isTested = false;
    for (const emitted of step.events) {
      expectNoStrayAnswer(emitted, (client) => tester.hasOpenCall(transaction.read(slot), client));
      const event = callEventOf(emitted);
      if (!event) continue;
      transaction.write(slot, tester.after(transaction.read(slot), event, transaction));
      isTested ||= this.isTelling(event);
    }
    if (isTested && answerMark !== undefined) transaction.marks.push(answerMark);
  }

  holds(transaction: Transaction): boolean {
    this.enter(transaction);
    return this.tester.holds(transaction.read(this.slot), transaction);
  }

  /** For a step that `transaction` has run: the first of its answers that no order explains. */
  conflictIn(step: StepRecord, transaction: Transaction): Conflict | undefined {
    const { tester } = this;
    let memory = transaction.before.read(this.slot);
    for (const [position, emitted] of step.events.entries()) {
      const event = callEventOf(emitted);
      if (!event) continue;
      const next = tester.after(memory, event, transaction);
      if (!tester.holds(next, transaction))
        return { event: position, possible: tester.resultsFor(memory, event.client, transaction) };
      memory = next;
    }
    return undefined;
  }

  /** Writes that all return nothing fit any order, unless the object can keep a call waiting. */
  private isTelling(event: CallEvent): boolean {
    return event.is === "returns" && (resultOf(event.result) !== undefined || this.claim.object.when !== undefined);
  }

  private enter(transaction: Transaction): void {
    transaction.enter(this.claim.object.apply, this.culprit);
  }
}
