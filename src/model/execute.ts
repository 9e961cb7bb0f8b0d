import { Reshape, type Slot } from "./slots.js";
import { blame, type SpecError } from "./spec-error.js";
import type { StepRecord } from "./step.js";
import type { Rule, System } from "./system.js";
import { type Choices, Transaction, type TransactionOptions } from "./transaction.js";

/** How one run of a rule ended. With no step, cut or error, the rule was not enabled. */
export interface Outcome {
  readonly transaction: Transaction;
  readonly step?: StepRecord;
  readonly cutBy?: string;
  readonly error?: SpecError;
}

/** The user code that is on the stack, if any. Quantifiers and the watchdog look here. */
export const running: { rule?: Rule; transaction?: Transaction } = {};

/** Rises as each run of a rule begins and as it ends, so it is odd while user code runs. Other threads can read it. */
export const heartbeat = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

/** Names the code that a run is in: the rule, or an observer, bound or property that the rule calls. */
export function culpritIn(rule: Rule, transaction: Transaction | undefined): string {
  return transaction?.culprit ? `${transaction.culprit} (in ${rule.title})` : rule.title;
}

/** Runs a rule along the given choices, taking the first option at any fork beyond them. */
export function executeOnce(
  system: System,
  rule: Rule,
  valueOf: (slot: Slot) => unknown,
  choices: Choices,
  options?: TransactionOptions,
): Outcome {
  const transaction = new Transaction(valueOf, choices, options);
  let step: StepRecord | undefined;
  let error: SpecError | undefined;
  system.watch?.beforeRun(transaction.isRecording);
  transaction.meter = system.meter;
  system.meter?.begin(rule);
  heartbeat[0] |= 1;
  running.rule = rule;
  running.transaction = transaction;
  try {
    step = rule.run(transaction);
  } catch (thrown) {
    if (thrown instanceof Reshape) throw thrown;
    if (transaction.cutBy === undefined) error = blame(culpritIn(rule, transaction), thrown, transaction.code);
  } finally {
    running.rule = running.transaction = undefined;
    heartbeat[0]++;
    system.meter?.stop();
  }
  const lastRefusal = system.watch?.afterRun();
  const refusal = transaction.refusal ?? lastRefusal;
  if (refusal) error ??= blame(culpritIn(rule, transaction), refusal, transaction.code);
  system.slots.expectCurrent();
  const { cutBy } = transaction;
  return cutBy === undefined || refusal ? { transaction, step, error } : { transaction, cutBy };
}

/** Does work that runs rules of its own, even in the middle of another's run. */
export function aside<Result>(system: System, work: () => Result): Result {
  const { rule, transaction } = running;
  if (!rule || !transaction) return work();
  const refusal = system.watch?.afterRun();
  transaction.refusal ??= refusal;
  running.rule = running.transaction = undefined;
  system.meter?.stop();
  try {
    return work();
  } finally {
    system.watch?.beforeRun(transaction.isRecording);
    system.meter?.begin(rule);
    heartbeat[0] |= 1;
    running.rule = rule;
    running.transaction = transaction;
  }
}

/** Runs a rule once for every sequence of choices that begins with `prefix`, in order. A function picks just one. */
export function* execute(
  system: System,
  rule: Rule,
  valueOf: (slot: Slot) => unknown,
  prefix: Choices = [],
  options?: TransactionOptions,
): Generator<Outcome> {
  for (let choices = prefix; ;) {
    const outcome = executeOnce(system, rule, valueOf, choices, options);
    yield outcome;
    const next = typeof prefix === "function" ? undefined : choicesAfter(outcome.transaction.forks);
    if (!next || next.length <= prefix.length) return;
    choices = next;
  }
}

/** The choices that follow those of a run, in the order of an odometer; none after the last. */
export function choicesAfter(forks: Transaction["forks"]): number[] | undefined {
  const open = forks.findLastIndex((fork) => fork.choice + 1 < fork.options);
  return open < 0 ? undefined : [...forks.slice(0, open).map((fork) => fork.choice), forks[open].choice + 1];
}

export function choicesOf(outcome: Outcome): number[] {
  return outcome.transaction.forks.map((fork) => fork.choice);
}
