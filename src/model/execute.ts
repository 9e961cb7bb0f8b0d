import { Reshape, type Slot } from "./slots.js";
import { blame, type SpecError } from "./spec-error.js";
import type { StepRecord } from "./step.js";
import type { Rule, System } from "./system.js";
import { Transaction, type TransactionOptions } from "./transaction.js";

/** How one run of a rule ended. With no step, cut or error, the rule was not enabled. */
export interface Outcome {
  readonly transaction: Transaction;
  readonly step?: StepRecord;
  readonly cutBy?: string;
  readonly error?: SpecError;
}

/** The user code that is on the stack, if any. Quantifiers and the watchdog look here. */
export const running: { rule?: Rule; transaction?: Transaction } = {};

/** Runs a rule along the given choices, taking the first option at any fork beyond them. */
export function executeOnce(
  system: System,
  rule: Rule,
  valueOf: (slot: Slot) => unknown,
  choices: readonly number[],
  options?: TransactionOptions,
): Outcome {
  const transaction = new Transaction(valueOf, choices, options);
  let step: StepRecord | undefined;
  let error: SpecError | undefined;
  system.watch?.beforeRun();
  running.rule = rule;
  running.transaction = transaction;
  try {
    step = rule.run(transaction);
  } catch (thrown) {
    if (thrown instanceof Reshape) throw thrown;
    error = blame(rule.title, thrown, transaction.code);
  } finally {
    running.rule = running.transaction = undefined;
  }
  const refusal = system.watch?.afterRun();
  if (refusal) error ??= blame(rule.title, refusal, transaction.code);
  if (system.slots.overflow) throw system.slots.overflow;
  const { cutBy } = transaction;
  return cutBy === undefined ? { transaction, step, error } : { transaction, cutBy };
}

/** Runs a rule once for every sequence of choices that begins with `prefix`, in order. */
export function execute(
  system: System,
  rule: Rule,
  valueOf: (slot: Slot) => unknown,
  prefix: readonly number[] = [],
  options?: TransactionOptions,
): Outcome[] {
  const outcomes: Outcome[] = [];
  for (let choices = prefix; ;) {
    const outcome = executeOnce(system, rule, valueOf, choices, options);
    outcomes.push(outcome);
    const { forks } = outcome.transaction;
    const open = forks.findLastIndex((fork) => fork.choice + 1 < fork.options);
    if (open < prefix.length) return outcomes;
    choices = [...forks.slice(0, open).map((fork) => fork.choice), forks[open].choice + 1];
  }
}

export function choicesOf(outcome: Outcome): number[] {
  return outcome.transaction.forks.map((fork) => fork.choice);
}
