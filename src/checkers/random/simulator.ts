import assert from "node:assert";
import type { Move, Route } from "../../model/concrete.js";
import type { Rule, SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { type Label, NO_LABEL, type Stepper, type TransitionRelation } from "../../tables/index.js";
import { below } from "../../values/scramble.js";
import { endsInMeeting, shortenViolation } from "../shorten.js";
import { shrink } from "../shrink.js";
import { isMarked, type Verdicts } from "../verdicts.js";
import { StateCoverage } from "./coverage.js";
import { Dice } from "./dice.js";
import { Odds } from "./odds.js";
import { NO_RULE, TiringOdds } from "./tiring-odds.js";

const STEPS_PER_DEAL = 32;
/** The least that a run is allowed, of steps and of steps in a row that reach nothing new. */
const LEAST_LENGTH = 64;
const LEAST_PATIENCE = 8;

export interface RunLength {
  readonly steps: number;
  /** Whether most runs are to be allowed fewer. */
  readonly variesLength?: boolean;
}

/** Makes random runs, and judges the properties that a finite run can decide. */
export class Simulator {
  steps = 0;
  longestRun = 0;
  isShrinking = false;
  /** How often each label was met. */
  readonly counts: number[] = [];
  /** A 1 for each rule that has changed a state. */
  readonly hasMoved: Uint8Array;
  readonly coverage: StateCoverage;
  private readonly starts: TransitionRelation["starts"];
  private readonly deadlocks: readonly SystemProperty[];
  private readonly stepper: Stepper;
  private readonly dice = new Dice();
  private readonly odds: Odds;
  private readonly tiringOdds: TiringOdds;
  /** Which of the two the run under way goes by. */
  private isTiring = false;
  /** The label that ends the run under way. */
  private fatal: Label | undefined;
  /** The run under way, when it is being repeated in order to write it down. */
  private moves: Move[] | undefined;
  private start = 0;
  /** How many steps in a row have reached nothing new to this run, and how many may. */
  private stale = 0;
  private patience = 0;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly verdicts: Verdicts,
  ) {
    this.starts = relation.starts;
    this.deadlocks = relation.system.properties.filter(({ kind }) => kind === "noDeadlock");
    this.hasMoved = new Uint8Array(relation.system.rules.length);
    this.stepper = relation.stepper();
    this.coverage = new StateCoverage(relation, this.stepper);
    this.tiringOdds = new TiringOdds(relation.system.rules, this.stepper);
    this.odds = new Odds(relation.system.rules, this.dice);
  }

  /** Makes one run. Returns true if it broke a property or met a mistake in the spec. */
  *run(seed: number, length: RunLength): Task<boolean> {
    yield* this.wander(seed, length);
    const { fatal } = this;
    const deadlock = fatal ? undefined : this.suspectedDeadlock();
    if (!fatal && !deadlock) return false;

    this.isShrinking = true;
    const [steps, counts] = [this.steps, [...this.counts]];
    const moves: Move[] = (this.moves = []);
    this.stepper.keepsChoices = true;
    yield* this.wander(seed, length);
    if (fatal) yield* this.reportFatal(fatal, moves);
    const hasFailed = !deadlock || (yield* this.reportDeadlock(deadlock, moves));
    this.steps = steps;
    this.counts.splice(0, Infinity, ...counts);
    this.moves = undefined;
    this.isShrinking = this.stepper.keepsChoices = hasFailed;
    return hasFailed;
  }

  /** At the end of a run, which this may move on. It tries one branch of each rule, and so may suspect too much. */
  private suspectedDeadlock(): SystemProperty | undefined {
    const { relation, stepper } = this;
    const isBroken = ({ conditions }: SystemProperty): boolean =>
      stepper.judge(relation.judgeRoots(conditions)[0]) !== NO_LABEL;
    const isWayOn = ({ optional }: Rule, rule: number): boolean => {
      const label = optional ? NO_LABEL : stepper.attempt(rule, 0);
      return label !== NO_LABEL && (stepper.hasMoved || relation.labels[label].cutBy !== undefined);
    };
    const property = this.deadlocks.find(isBroken);
    return property && !relation.system.rules.some(isWayOn) ? property : undefined;
  }

  private *reportDeadlock(property: SystemProperty, moves: readonly Move[]): Task<boolean> {
    const { system } = this.relation;
    const route: Route = { start: this.starts[this.start].choices, moves };
    if (!endsInMeeting(system, route, property)) return false;
    this.verdicts.refuteProvisionally(property, yield* shortenViolation(system, route, property));
    return true;
  }

  private *reportFatal(fatal: Label, moves: readonly Move[]): Task {
    const broken = fatal.error ? undefined : this.verdicts.brokenBy(fatal);
    const isTheSame = (label: Label): boolean => (broken ? isMarked(label, broken) : label.error !== undefined);
    this.verdicts.keepOpen(broken ? [broken] : this.verdicts.open);
    const route: Route = {
      start: this.starts[this.start].choices,
      moves: yield* shrink(moves, (candidate) => this.replay(candidate, isTheSame)),
    };
    if (broken) this.verdicts.refuteProvisionally(broken, yield* shortenViolation(this.relation.system, route, broken));
    else {
      assert(this.fatal?.error, "A run that breaks no property ends with an error.");
      this.verdicts.failure = { error: this.fatal.error, route };
    }
  }

  private *wander(seed: number, { steps, variesLength }: RunLength): Task {
    this.dice.seed(seed);
    this.odds.startRun();
    this.isTiring = this.dice.roll() < 0;
    if (this.isTiring) this.tiringOdds.startRun(this.odds);
    this.start = below(this.dice.roll(), this.starts.length);
    const mostSteps = variesLength ? Math.min(steps, this.drawDoubling(LEAST_LENGTH)) : steps;
    this.patience = this.drawDoubling(LEAST_PATIENCE);
    this.stale = 0;
    this.restart();
    this.coverage.startRun();
    let length = 0;
    for (let taken = STEPS_PER_DEAL; taken === STEPS_PER_DEAL && length < mostSteps; length += taken) {
      if (length > 0) yield;
      taken = this.takeSteps(Math.min(STEPS_PER_DEAL, mostSteps - length));
      this.relation.noteExpanded((this.steps += taken));
    }
    this.longestRun = Math.max(this.longestRun, length);
  }

  private takeSteps(most: number): number {
    if (!this.isTiring) this.odds.deal();
    let taken = 0;
    for (; taken < most && !this.fatal && this.stale < this.patience && this.takeAnyStep(); taken++) {
      this.stale = this.coverage.visit() ? 0 : this.stale + 1;
      this.judge();
    }
    return taken;
  }

  /** Each doubling is half as likely as the one before, so every scale gets about the same time, as in Luby's restarts. */
  private drawDoubling(least: number): number {
    return least * 2 ** Math.clz32(this.dice.roll());
  }

  /** Picks a rule by the odds, or the next that is enabled. One that was dealt no card goes only if no other can. */
  private takeAnyStep(): boolean {
    const { order, dealt } = this.odds;
    const roll = this.dice.roll();
    if (this.isTiring) return this.takeTiringStep(roll);
    return (
      this.takeFirstStep(0, dealt, this.odds.pick(roll), roll) ||
      this.takeFirstStep(dealt, order.length, dealt + below(roll, order.length - dealt), roll)
    );
  }

  private takeTiringStep(roll: number): boolean {
    const { tiringOdds } = this;
    tiringOdds.startStep(roll);
    for (let rule = tiringOdds.next(); rule !== NO_RULE; rule = tiringOdds.next()) {
      if (!this.attempt(rule, roll)) continue;
      tiringOdds.tire(rule);
      return true;
    }
    return false;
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
