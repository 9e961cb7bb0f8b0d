/** Finds out what local code does in one local state, with the checks that the prober makes of a whole rule. */
import { sameItems } from "../../../values/plain.js";
import { isDueToConfirm } from "../../confirming.js";
import { choicesOf, execute } from "../../execute.js";
import { addExposure, type Exposures } from "../../exposure.js";
import { OtherOrders } from "../../reorderings.js";
import { escapes } from "../../stand-in.js";
import { newStep, type StepRecord } from "../../step.js";
import type { Rule, System } from "../../system.js";
import type { Transaction, TransactionOptions } from "../../transaction.js";
import type { NodeState, Topology } from "../topology.js";
import { isRecord, type LocalState, type LocalStates, type Outlines, type Reaction } from "./catalogue.js";
import type { LocalCode, Occasion } from "./local-code.js";
import { type Course, Rehearsal } from "./outline.js";
import { Precedents } from "./precedents.js";

const MOST_COURSES = 16;
const PROBING: TransactionOptions = { record: "flat", watchesOrder: true };

/**
 * Where no outline will do, the rule runs the code itself and the prober deals with whatever comes of it: an error, or a
 * result that depends on order or on names. `SUSPECT` has that run confirmed, since two runs have differed here.
 */
export const DIRECT = -1;
export const SUSPECT = -2;
export type Untabled = typeof DIRECT | typeof SUSPECT;

/** Local code on one occasion, as a rule that touches only its node. */
export class LocalRule implements Rule {
  readonly kind: Rule["kind"];
  readonly key = ["reaction"] as const;
  readonly title: string;
  readonly action: string;
  /** That of the last run. */
  rehearsal: Rehearsal | undefined;
  /** While it is set, it gains the fields of the node that runs touch. */
  touched: Set<string> | undefined;
  precedents = new Precedents();

  constructor(
    private readonly topology: Topology,
    readonly code: LocalCode,
    readonly occasion: Occasion,
    readonly step: Pick<StepRecord, "kind" | "name" | "action">,
  ) {
    this.kind = step.kind;
    this.action = step.action;
    this.title = code.title(occasion);
  }

  run(transaction: Transaction): StepRecord | undefined {
    const { kind, name, action } = this.step;
    this.rehearsal = new Rehearsal(this.topology, transaction, newStep(kind, name, action));
    this.rehearsal.touched = this.touched;
    return this.code.run(this.rehearsal, this.occasion) ? this.rehearsal.step : undefined;
  }
}

interface Trial extends Reaction {
  readonly exposed: Exposures;
  readonly needsConfirming: boolean;
  readonly tally: number;
}

export class Rehearser {
  private readonly otherOrders = new OtherOrders();
  private readonly studies = new Map<string, number>();
  /** The actions whose code has needed its node's state as a real object. */
  private readonly needWholeStates = new Set<string>();

  constructor(
    private readonly system: System,
    private readonly outlines: Outlines,
  ) {}

  study(rule: LocalRule, state: LocalState, states: LocalStates): Reaction | Untabled {
    const known = rule.precedents.reactionIn(state, states);
    if (known) return known;
    if (this.needWholeStates.has(rule.action) || !isRecord(state.value) || state.node.state.place.sortsKeys)
      return this.rehearse(rule, state, states);
    const [escapesBefore, touched] = [escapes.count, new Set<string>()];
    const reaction = this.rehearse(rule, state, states, touched);
    if (typeof reaction !== "number") rule.precedents.add(state, reaction, touched);
    if (reaction !== DIRECT) return reaction;
    escapes.count = escapesBefore;
    const onWholeState = this.rehearse(rule, state, states);
    if (onWholeState !== DIRECT) this.needWholeStates.add(rule.action);
    return onWholeState;
  }

  private rehearse(
    rule: LocalRule,
    state: LocalState,
    states: LocalStates,
    touched?: Set<string>,
  ): Reaction | Untabled {
    const escapesBefore = escapes.count;
    const probed = this.attempt(rule, state, states, PROBING, touched);
    if (!probed) return DIRECT;
    const agrees = (other: Trial | undefined): boolean =>
      other?.outline === probed.outline && sameItems(other.results, probed.results);
    const studies = (this.studies.get(rule.action) ?? 0) + 1;
    this.studies.set(rule.action, studies);
    if ((probed.needsConfirming || isDueToConfirm(studies)) && !agrees(this.attempt(rule, state, states, {})))
      return SUSPECT;
    if (!this.system.isScouted && probed.exposed.size > 0) {
      const inOrder = this.otherOrders.tryEach(probed.exposed, probed.tally, (reordering) =>
        this.attempt(rule, state, states, { reordering, ...PROBING }, touched),
      );
      for (const { result } of inOrder) if (!agrees(result)) return DIRECT;
    }
    return escapes.count === escapesBefore ? { outline: probed.outline, results: probed.results } : DIRECT;
  }

  private attempt(
    rule: LocalRule,
    state: LocalState,
    states: LocalStates,
    options: TransactionOptions,
    touched?: Set<string>,
  ): Trial | undefined {
    rule.touched = touched;
    const courses: Course[] = [];
    const results: LocalState[] = [];
    const exposed: Exposures = new Map();
    let needsConfirming = false;
    let tally = 0;
    for (const outcome of execute(this.system, rule, () => state.value, [], options)) {
      const { transaction, step, cutBy, error } = outcome;
      const { rehearsal } = rule;
      if (error || !rehearsal || rehearsal.hasChosenObject || courses.length === MOST_COURSES) return undefined;
      if (transaction.rewritten.some((part) => part.reorderings().length > 0)) return undefined;
      const changed = step && (transaction.effects.get(state.node.state)?.value as NodeState | undefined);
      const end = cutBy !== undefined ? "cut" : !step ? "refused" : changed ? "changed" : "unchanged";
      courses.push({ choices: choicesOf(outcome), outputs: rehearsal.outputs, end, cutBy });
      results.push(changed ? states.of(state.node, changed) : state);
      tally += transaction.tally;
      needsConfirming ||= transaction.needsConfirming;
      transaction.lender.exposed?.forEach((exposure) => addExposure(exposed, exposure));
    }
    return { outline: this.outlines.of(courses), results, exposed, needsConfirming, tally };
  }
}
