/** What every kind of action shares: budgets, fairness and the calls that any handler may make. */
import { AS_INSERTED } from "../values/arrangement.js";
import { snapshot } from "../values/snapshot.js";
import { aBoolean, type Check, oneOf, wholeNumber } from "./settings.js";
import type { SlotPath, Slots } from "./slots.js";
import { SpecError } from "./spec-error.js";
import type { NodeId, StepRecord } from "./step.js";
import type { Fairness } from "./system.js";
import type { Transaction } from "./transaction.js";
import { transform } from "./transform.js";

export interface ActionOptions {
  /** How often it may happen in one run, over all nodes and subjects together. */
  readonly budget?: number;
  /** The system counts as at rest even while this is possible, as with an operator's command. */
  readonly optional?: boolean;
  /** Weak: it cannot stay possible for ever without happening. Strong: nor be possible again and again. */
  readonly fair?: Fairness;
}

export const aFairness = oneOf(["weak", "strong"]);
export const aBudget: Check = (value, where) => void (value === Infinity || wholeNumber(0)(value, where));
export const ACTION_OPTIONS = { budget: aBudget, optional: aBoolean, fair: aFairness };

export interface StepContext<Event> {
  /** Returns one of the options; the search tries them all. */
  readonly choose: <T>(options: Iterable<T>) => T;
  /** Shows a decision to properties and to the trace, without storing it. */
  readonly emit: (event: Event) => void;
  /** Abandons this step because it would pass the named bound. It is counted, and never taken for rest. */
  readonly cut: (bound: string) => never;
}

const MAX_CHOICES = 1000;
export const MAX_OUTPUTS = 10_000;

/** Ends a loop of calls at once, where the watchdog would let it fill the heap. */
export function expectRoom(calls: readonly unknown[], limit: number, name: string): void {
  if (calls.length < limit) return;
  throw new SpecError(`${name} was called more than ${limit} times in one step. Look for a loop that never ends.`);
}

export function stepContext(transaction: Transaction, step: StepRecord, node?: NodeId): StepContext<unknown> {
  return {
    choose(options) {
      expectRoom(step.chosen, MAX_CHOICES, "choose");
      const list = [...options];
      if (list.length === 0) throw new SpecError("choose was given no options. Rule that case out with a guard.");
      const option = list[transaction.fork(list.length)];
      // Options need not be plain data, so they are copied only for a trace.
      step.chosen.push(transaction.options.describe ? describeOption(option) : option);
      return option;
    },
    emit(event) {
      expectRoom(step.events, MAX_OUTPUTS, "emit");
      step.events.push({ node, event: snapshot(event, undefined, AS_INSERTED) });
    },
    cut: (bound) => transaction.cut(bound),
  };
}

function describeOption(option: unknown): unknown {
  try {
    return snapshot(option, undefined, AS_INSERTED);
  } catch {
    return String((option as { name?: string }).name ?? option);
  }
}

export interface Budget {
  isLeft(transaction: Transaction): boolean;
  spend(transaction: Transaction): void;
}

const isPositive = transform("isPositive", (left: number) => left > 0)();
const lessOne = transform("lessOne", (left: number) => left - 1)();

export function budgetOf(slots: Slots, name: SlotPath, limit: number = Infinity): Budget {
  if (limit === Infinity) return { isLeft: () => true, spend: () => undefined };
  const slot = slots.add(["budget", name.join(" ")], limit);
  return {
    isLeft: (transaction) => transaction.view(slot, isPositive),
    spend: (transaction) => transaction.update(slot, lessOne),
  };
}
