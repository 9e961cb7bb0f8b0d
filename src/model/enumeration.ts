/** Listing the branches of one step cannot be paused, so their number is capped and the limits are looked at on the way. */
import { below, scramble } from "../values/scramble.js";
import { execute, executeOnce, type Outcome } from "./execute.js";
import type { Slot } from "./slots.js";
import { SpecError } from "./spec-error.js";
import type { Rule, System } from "./system.js";
import type { Choices, TransactionOptions } from "./transaction.js";

const MOST_BRANCHES = 2 ** 20;
const FEW_BRANCHES = 1024;
const BRANCHES_PER_CHECKPOINT = 4096;
const SAMPLES = 32;

/** `execute`, for a caller that needs every branch. Throws a `SpecError` if there are too many. */
export function* everyBranch(
  system: System,
  rule: Rule,
  valueOf: (slot: Slot) => unknown,
  prefix: Choices = [],
  options?: TransactionOptions,
): Generator<Outcome> {
  let branches = 0;
  for (const outcome of execute(system, rule, valueOf, prefix, options)) {
    if (++branches > MOST_BRANCHES || (branches === BRANCHES_PER_CHECKPOINT && isVast(system, rule, valueOf))) {
      const { handler, code } = outcome.transaction;
      throw new SpecError(
        `${rule.title} can go more than ${MOST_BRANCHES.toLocaleString("en-US")} ways in one state. ` +
          "Give it fewer options, or spread its choices over several steps.",
        { code: handler ?? code },
      );
    }
    if (branches % BRANCHES_PER_CHECKPOINT === 0) system.checkpoint?.();
    yield outcome;
  }
}

/** Whether all of a rule's branches in a state are quickly listed. */
export function hasFewBranches(system: System, rule: Rule, valueOf: (slot: Slot) => unknown): boolean {
  const outcomes = execute(system, rule, valueOf);
  for (let branches = 0; branches <= FEW_BRANCHES; branches++) if (outcomes.next().done) return true;
  return false;
}

/**
 * Knuth's estimate of a tree's size. If every random descent ends at a leaf whose odds are below one in twice the cap,
 * then such leaves hold most of the odds, and that takes more of them than the cap.
 */
function isVast(system: System, rule: Rule, valueOf: (slot: Slot) => unknown): boolean {
  for (let sample = 1; sample <= SAMPLES; sample++) {
    const choose = (fork: number, options: number): number => below(scramble(scramble(sample) + fork), options);
    const { forks } = executeOnce(system, rule, valueOf, choose).transaction;
    if (forks.reduce((product, { options }) => product * options, 1) < 2 * MOST_BRANCHES) return false;
  }
  return true;
}
