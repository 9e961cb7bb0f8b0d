import assert from "node:assert";
import type { Move, Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import { type Label, NO_LABEL, type Stepper, type TransitionRelation } from "../../tables/index.js";
import { below } from "../../values/scramble.js";
import { isMarked, type Verdicts } from "../verdicts.js";
import { Dice } from "./dice.js";
import { Odds } from "./odds.js";
import { shrink } from "../shrink.js";

const STEPS_PER_DEAL = 32;

/** Makes random runs, and judges the properties that a finite run can decide. */
export class Simulator {
  steps = 0;
  longestRun = 0;
  isShrinking = false;
  /** How often each label was met. */
  readonly counts: number[] = [];
  /** A 1 for each rule that has changed a state. */
  readonly hasMoved: Uint8Array;
  private readonly starts: TransitionRelation["starts"];
  private readonly stepper: Stepper;
  private readonly dice = new Dice();
  private readonly odds: Odds;
  /** The label that ends the run under way. */
  private fatal: Label | undefined;
  /** The run under way, when it is being repeated in order to write it down. */
  private moves: Move[] | undefined;
  private start = 0;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly verdicts: Verdicts,
  ) {
    this.starts = relation.starts;
    this.hasMoved = new Uint8Array(relation.system.rules.length);
    this.stepper = relation.stepper();
    this.odds = new Odds(relation.system.rules, this.dice);
  }

  /** Makes one run. Returns true if it broke a property or met a mistake in the spec. */
  *run(seed: number, mostSteps: number): Task<boolean> {
    yield* this.wander(seed, mostSteps);
    const { fatal } = this;
    if (!fatal) return false;

    this.isShrinking = true;
    const [steps, counts] = [this.steps, [...this.counts]];
    const moves: Move[] = (this.moves = []);
    this.stepper.keepsChoices = true;
    yield* this.wander(seed, mostSteps);
    const broken = fatal.error ? undefined : this.verdicts.brokenBy(fatal);
    const isTheSame = (label: Label): boolean => (broken ? isMarked(label, broken) : label.error !== undefined);
    this.verdicts.keepOpen(broken ? [broken] : this.verdicts.open);
    const route: Route = {
      start: this.starts[this.start].choices,
      moves: yield* shrink(moves, (candidate) => this.replay(candidate, isTheSame)),
    };
    if (broken) this.verdicts.refuteProvisionally(broken, route);
    else {
      assert(this.fatal?.error, "A run that breaks no property ends with an error.");
      this.verdicts.failure = { error: this.fatal.error, route };
    }
    this.steps = steps;
    this.counts.splice(0, Infinity, ...counts);
    return true;
  }

  private *wander(seed: number, mostSteps: number): Task {
    this.dice.seed(seed);
    this.odds.startRun();
    this.start = below(this.dice.roll(), this.starts.length);
    this.restart();
    let length = 0;
    for (let taken = STEPS_PER_DEAL; taken === STEPS_PER_DEAL && length < mostSteps; length += taken) {
      if (length > 0) yield;
      taken = this.takeSteps(Math.min(STEPS_PER_DEAL, mostSteps - length));
      this.relation.noteExpanded((this.steps += taken));
    }
    this.longestRun = Math.max(this.longestRun, length);
  }

  private takeSteps(most: number): number {
    this.odds.deal();
    let taken = 0;
    for (; taken < most && !this.fatal && this.takeAnyStep(); taken++) this.judge();
    return taken;
  }

  /** Picks a rule by the odds, or the next that is enabled. One that was dealt no card goes only if no other can. */
  private takeAnyStep(): boolean {
    const { order, dealt } = this.odds;
    const roll = this.dice.roll();
    return (
      this.takeFirstStep(0, dealt, this.odds.pick(roll), roll) ||
      this.takeFirstStep(dealt, order.length, dealt + below(roll, order.length - dealt), roll)
    );
  }

  /** Tries the rules at these positions of the order, going round from `first`. */
  private takeFirstStep(start: number, end: number, first: number, roll: number): boolean {
    const { stepper } = this;
    const { order } = this.odds;
    for (let left = end - start, position = first; left > 0; left--) {
      if (!stepper.isIdle(order[position]) && this.attempt(order[position], roll + left)) return true;
      if (++position === end) position = start;
    }
    return false;
  }

  /** Returns whether the run has changed: it has moved on, or ended. */
  private attempt(rule: number, roll: number, planned?: readonly number[]): boolean {
    const { stepper } = this;
    const label = stepper.attempt(rule, roll, planned);
    if (label === NO_LABEL) return false;
    this.meet(label);
    if (stepper.hasMoved) this.hasMoved[rule] = 1;
    else if (!this.fatal) return false;
    this.moves?.push({ rule, choices: stepper.choices });
    return true;
  }

  private judge(): void {
    const judges = this.verdicts.judgeRoots;
    if (this.stepper.passes(judges)) return;
    for (let judge = 0; judge < judges.length && !this.fatal; judge++) {
      const label = this.stepper.judge(judges[judge]);
      if (label !== NO_LABEL) this.meet(label);
    }
  }

  private meet(index: number): void {
    while (this.counts.length <= index) this.counts.push(0);
    this.counts[index]++;
    const label = this.relation.labels[index];
    if (label.marks.length === 0 && !label.error) return;
    if (label.error || this.verdicts.brokenBy(label)) this.fatal = label;
    this.verdicts.witness(label);
  }

  /** Takes those of the moves that are enabled. Returns the ones taken, if they end as the failing run did. */
  private replay(candidate: readonly Move[], isTheSame: (label: Label) => boolean): Move[] | undefined {
    const before = this.fatal;
    const taken: Move[] = (this.moves = []);
    this.restart();
    for (const { rule, choices } of candidate) if (!this.fatal && this.attempt(rule, 0, choices)) this.judge();
    if (this.fatal && isTheSame(this.fatal)) return taken;
    this.fatal = before;
    return undefined;
  }

  private restart(): void {
    this.fatal = undefined;
    this.stepper.reset(this.start);
    const { label } = this.starts[this.start];
    if (label) this.meet(label.index);
    if (!this.fatal) this.judge();
  }
}
