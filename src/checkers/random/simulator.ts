import { initialStates, type Move, type Route } from "../../model/concrete.js";
import type { System } from "../../model/system.js";
import { Learner } from "../../tables/learn/learner.js";
import { Tables } from "../../tables/tables.js";
import type { Label } from "../../tables/learn/labels.js";
import type { Failure, Tuning } from "../exploration.js";
import { initialIds } from "../start.js";
import type { Task } from "../../runtime/task.js";
import { isMarked, Verdicts } from "../verdicts.js";
import { below, Dice } from "./dice.js";
import { Odds } from "./odds.js";
import { shrink } from "./shrink.js";
import { NO_LABEL, Stepper } from "../../tables/stepper.js";

const STEPS_PER_DEAL = 32;

/** Makes random runs, and judges the properties that a finite run can decide. */
export class Simulator {
  readonly tables: Tables;
  readonly verdicts: Verdicts;
  failure: Failure | undefined;
  steps = 0;
  longestRun = 0;
  isShrinking = false;
  /** How often each label was met. */
  readonly counts: number[] = [];
  private readonly initial: Int32Array[];
  private readonly learner: Learner;
  private readonly stepper: Stepper;
  private readonly dice = new Dice();
  private readonly odds: Odds;
  /** The label that ends the run under way. */
  private fatal: Label | undefined;
  /** The run under way, when it is being repeated in order to write it down. */
  private moves: Move[] | undefined;
  private start = 0;

  constructor(
    private readonly system: System,
    { freeLeaves, compileAfter }: Tuning,
  ) {
    this.tables = new Tables(system, false);
    this.initial = initialIds(this.tables);
    this.learner = new Learner(this.tables, freeLeaves);
    this.stepper = new Stepper(this.tables, this.learner, compileAfter);
    this.odds = new Odds(system.rules, this.dice);
    this.verdicts = new Verdicts(this.tables);
  }

  /** Makes one run. Returns true if it broke a property or met a mistake in the spec. */
  *run(seed: number, mostSteps: number): Task<boolean> {
    yield* this.wander(seed, mostSteps);
    const { fatal } = this;
    const error = this.stepper.errorWhileLearning;
    if (!fatal && error) this.failure = { error };
    if (!fatal) return error !== undefined;

    this.isShrinking = true;
    const [steps, counts] = [this.steps, [...this.counts]];
    const moves: Move[] = (this.moves = []);
    this.stepper.choices = [];
    yield* this.wander(seed, mostSteps);
    const broken = fatal.error ? undefined : this.verdicts.brokenBy(fatal);
    const isTheSame = (label: Label): boolean => (broken ? isMarked(label, broken) : label.error !== undefined);
    this.verdicts.keepOpen(broken ? [broken] : this.verdicts.open);
    const route: Route = {
      start: initialStates(this.system).filter(({ step }) => step)[this.start].move.choices,
      moves: yield* shrink(moves, (candidate) => this.replay(candidate, isTheSame)),
    };
    if (broken) this.verdicts.refute(broken, route);
    else this.failure = { error: (this.fatal?.error ?? fatal.error) as NonNullable<Label["error"]>, route };
    this.steps = steps;
    this.counts.splice(0, Infinity, ...counts);
    return true;
  }

  private *wander(seed: number, mostSteps: number): Task {
    this.dice.seed(seed);
    this.odds.startRun();
    this.start = below(this.dice.roll(), this.initial.length);
    this.restart();
    let length = 0;
    for (let taken = STEPS_PER_DEAL; taken === STEPS_PER_DEAL && length < mostSteps; length += taken) {
      if (length > 0) yield;
      taken = this.takeSteps(Math.min(STEPS_PER_DEAL, mostSteps - length));
      this.learner.statesExpanded = this.steps += taken;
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
    if (!stepper.hasMoved && !this.fatal) return false;
    this.moves?.push({ rule, choices: stepper.choices as number[] });
    return true;
  }

  private judge(): void {
    const judges = this.verdicts.judgeRoots;
    if (this.stepper.passes(judges)) return;
    for (let judge = 0; judge < judges.length && !this.fatal; judge++) {
      const label = this.stepper.attempt(judges[judge] - this.tables.forest.firstRoot, 0);
      if (label !== NO_LABEL) this.meet(label);
    }
  }

  private meet(index: number): void {
    while (this.counts.length <= index) this.counts.push(0);
    this.counts[index]++;
    const label = this.tables.labels.list[index];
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
    this.stepper.reset(this.initial[this.start]);
    this.judge();
  }
}
