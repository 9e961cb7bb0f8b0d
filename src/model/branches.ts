/** All that a rule does in one state, in a form that is small enough to keep and can be compared. */
import { encode, encodeInOrder, equalInOrder } from "../values/encode.js";
import { format } from "../values/format.js";
import { sameItems } from "../values/plain.js";
import type { Outcome } from "./execute.js";
import { addExposure, type Exposure, type Exposures } from "./exposure.js";
import { type ForkRead, type Read, sameLists, type TestRead, testsIn } from "./reads.js";
import { describePath, type MemberSlots, type Slot } from "./slots.js";
import type { SpecError } from "./spec-error.js";
import type { Step } from "./step.js";
import type { SlotEffect } from "./transaction.js";

/** Past this many branches, those that do the same are merged, and the rule's tree does not learn them. */
const MAX_BRANCHES = 4096;
const NO_EFFECTS: ReadonlyMap<Slot, SlotEffect> = new Map();

export type ValueOf = (slot: Slot) => unknown;

/** One run of a rule, along one sequence of choices. With no action, cut, error or mark, the rule was not enabled. */
export interface Branch {
  readonly reads: readonly Read[];
  readonly forks: readonly ForkRead[];
  /** The flat sets whose members it listed. */
  readonly listed: readonly MemberSlots[];
  /** The user's function to point at if the run turns out to be at fault. */
  readonly code: unknown;
  readonly action?: string;
  readonly cutBy?: string;
  readonly hasMetFullLink?: boolean;
  readonly error?: SpecError;
  readonly marks: readonly number[];
  readonly effects: ReadonlyMap<Slot, SlotEffect>;
  /** What it emitted, sent and chose. */
  readonly outputs?: Pick<Step, "events" | "sent" | "chosen">;
  /** How many runs it stands for. */
  copies: number;
}

export interface Branches {
  readonly list: readonly Branch[];
  /** Whether runs were merged. Each branch then has the reads of them all, and no forks. */
  readonly isMerged: boolean;
  /** Whether any of them left a check to the run on plain values. */
  readonly needsConfirming: boolean;
  /** The sorted containers whose order any of them may have seen. */
  readonly exposed: ReadonlyMap<string, Exposure>;
  /** How often the predicate of a quantifier held, in all of them. */
  readonly tally: number;
}

export function gather(outcomes: Iterable<Outcome>): Branches {
  const list: Branch[] = [];
  const exposed: Exposures = new Map();
  let needsConfirming = false;
  let tally = 0;
  let merger: Merger | undefined;
  for (const { transaction, step, cutBy, error } of outcomes) {
    const { reads, forks, listed, marks, handler, code, lender } = transaction;
    const effects = step ? transaction.effects : NO_EFFECTS;
    list.push({
      reads,
      forks,
      listed,
      code: handler ?? code,
      action: step?.action,
      cutBy,
      hasMetFullLink: transaction.hasMetFullLink,
      error,
      marks,
      effects,
      outputs: step,
      copies: 1,
    });
    needsConfirming ||= transaction.needsConfirming;
    tally += transaction.tally;
    lender.exposed?.forEach((exposure) => addExposure(exposed, exposure));
    if (merger || list.length > MAX_BRANCHES)
      for (const branch of list.splice(0)) (merger ??= new Merger()).add(branch);
  }
  return { list: merger?.branches() ?? list, isMerged: merger !== undefined, needsConfirming, exposed, tally };
}

class Merger {
  private readonly byEffects = new Map<string, Branch>();
  private readonly tests = new Map<string, TestRead>();
  private readonly listed = new Set<MemberSlots>();

  add(branch: Branch): void {
    for (const test of testsIn(branch.reads)) this.tests.set(nameOfTest(test), test);
    for (const set of branch.listed) this.listed.add(set);
    const key = effectsKey(branch) + branch.cutBy;
    const alike = this.byEffects.get(key);
    if (alike) alike.copies++;
    else this.byEffects.set(key, branch);
  }

  branches(): Branch[] {
    const [reads, listed] = [[...this.tests.values()], [...this.listed]];
    return Array.from(this.byEffects.values(), ({ outputs, ...branch }) => ({
      ...branch,
      reads,
      listed,
      forks: [],
      outputs: outputs && { ...outputs, chosen: [] },
    }));
  }
}

export function nameOfTest({ slot, view }: TestRead): string {
  return `${slot.index} ${view?.key ?? ""}`;
}

/** Which bound cuts a step first may depend on order, and changes no verdict. */
function endingKey({ action, cutBy, error, marks }: Branch): string {
  if (error) return "error";
  return cutBy === undefined ? `${action} ${marks.join()}` : "cut";
}

function effectsKey(branch: Branch): string {
  const keyOf = ([slot, { change, value }]: [Slot, SlotEffect]): string =>
    `${slot.index}=${change?.key ?? encodeInOrder(value)}`;
  return `${endingKey(branch)}:${Array.from(branch.effects, keyOf).sort().join(";")}`;
}

function changesBy({ effects }: Branch, valueOf: ValueOf): [Slot, unknown][] {
  const valueAfter = ([slot, { change, value }]: [Slot, SlotEffect]): [Slot, unknown] => [
    slot,
    change ? change.apply(valueOf(slot) as never) : value,
  ];
  return Array.from(effects, valueAfter).filter(([slot, value]) => !equalInOrder(value, valueOf(slot)));
}

/** Whether the branches do the same, one by one, to whatever state they are taken in. */
export function sameEffects(left: Branches, right: Branches): boolean {
  return sameLists(left.list, right.list, (one, other) => {
    const endsAlike = one.action === other.action && one.cutBy === other.cutBy && !one.error === !other.error;
    if (!endsAlike || one.copies !== other.copies || !sameItems(one.marks, other.marks)) return false;
    for (const [slot, { change, value }] of one.effects) {
      const effect = other.effects.get(slot);
      if (!effect || effect.change?.key !== change?.key || !equalInOrder(value, effect.value)) return false;
    }
    return one.effects.size === other.effects.size;
  });
}

/** Whether they lead from this state to the same states, each as often, in whatever order. */
export function sameResults(left: Branches, right: Branches, valueOf: ValueOf): boolean {
  return sameEffects(left, right) || unmatched(left.list, right.list, valueOf) === undefined;
}

/** Its events, choices and dropped messages, in no order. No state records those, but a trace shows them. */
function outputsKey({ outputs }: Branch): string {
  if (!outputs) return "";
  // An option that is an object may be a stand-in, or no plain data at all.
  const chosen = outputs.chosen.map((option) => (Object(option) === option ? "an object" : String(option)));
  const others = [...outputs.events, ...outputs.sent.filter(({ dropped }) => dropped)].map((output) => encode(output));
  return [...chosen, ...others].sort().join();
}

/** Whether a trace would show the branches alike, one by one, but for their effects. */
export function sameOutputs(left: Branches, right: Branches): boolean {
  return sameLists(left.list, right.list, (one, other) => outputsKey(one) === outputsKey(other));
}

/** Like `sameResults`, and each state must be reached with the same outputs too, and each cut made by the same bound. */
export function sameSteps(left: Branches, right: Branches, valueOf: ValueOf): boolean {
  // Any loop that sends may meet a full link before another bound or after it. That is not worth keeping an order for.
  const isAnyFull = [left, right].some(({ list }) => list.some(({ hasMetFullLink }) => hasMetFullLink));
  const keyOf = (branch: Branch): string => (isAnyFull ? outputsKey(branch) : (branch.cutBy ?? outputsKey(branch)));
  return unmatched(left.list, right.list, valueOf, keyOf) === undefined;
}

/** A branch of one side that the other has less often, and one of the other side's in its place, if there is one. */
export function unmatched(
  left: readonly Branch[],
  right: readonly Branch[],
  valueOf: ValueOf,
  furtherKey: (branch: Branch) => string = () => "",
): [Branch?, Branch?] | undefined {
  const surplus = new Map<string, { branch: Branch; copies: number }>();
  const tally = (list: readonly Branch[], sign: number): void => {
    for (const branch of list.filter(isEnabled)) {
      const changes = changesBy(branch, valueOf).map(([slot, value]) => `${slot.index}=${encodeInOrder(value)}`);
      const key = `${endingKey(branch)}:${changes.sort().join(";")}:${furtherKey(branch)}`;
      surplus.set(key, { branch, copies: (surplus.get(key)?.copies ?? 0) + sign * branch.copies });
    }
  };
  tally(left, 1);
  tally(right, -1);
  const [one, other] = [1, -1].map((sign) => [...surplus.values()].find(({ copies }) => sign * copies > 0)?.branch);
  return one || other ? [one, other] : undefined;
}

function isEnabled({ action, cutBy, error, marks }: Branch): boolean {
  return action !== undefined || cutBy !== undefined || error !== undefined || marks.length > 0;
}

const LONGEST_SHOWN = 160;

/** What a branch did, in words. `wordFor` says what meeting a condition means. */
export function describeBranch(
  branch: Branch | undefined,
  valueOf: ValueOf,
  wordFor: (mark: number) => string,
): string {
  if (!branch || !isEnabled(branch)) return "did not";
  if (branch.error) return `failed (${branch.error.message})`;
  if (branch.cutBy !== undefined) return `was cut by the bound "${branch.cutBy}"`;
  const changes = changesBy(branch, valueOf).map(([slot, value]) => {
    const shown = format(value);
    return `set ${describePath(slot.path)} to ${shown.length > LONGEST_SHOWN ? `${shown.slice(0, LONGEST_SHOWN)}...` : shown}`;
  });
  return [...changes, ...branch.marks.map(wordFor)].join(", ") || "took a step that changed nothing";
}
