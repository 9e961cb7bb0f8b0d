import type { Slot } from "../../model/slots.js";
import type { System } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { TransitionRelation } from "../../tables/index.js";
import { scramble } from "../../values/scramble.js";
import type { Checker, CheckerOptions, Conclusions, StopReason } from "../checker.js";
import { totalsOf } from "../totals.js";
import type { Tuning } from "../tuning.js";
import { blockageOf } from "../vacuity.js";
import { Verdicts } from "../verdicts.js";
import { distinctIn } from "./coverage.js";
import { type RunLength, Simulator } from "./simulator.js";

const LEAST_GROWTH = 1.05;

export interface RandomWalkOptions extends CheckerOptions<WalkFigures>, RunLength {
  /** How many runs to make, over all shares. Without it, runs go on until something stops them. A function is asked before each. */
  readonly runs?: number | (() => number);
  /** After this many runs, it goes on only for as long as each doubling of them still covers new states. */
  readonly leastRuns?: number;
  /** A whole number below 2^32. */
  readonly seed: number;
  /** For one of several threads: makes only the runs `index`, `index + count` and so on. */
  readonly share?: { readonly index: number; readonly count: number };
}

export interface WalkFigures {
  readonly runs: number;
  readonly steps: number;
  readonly longestRun: number;
}

export interface WalkDetails {
  /** Of the states that the runs passed through, links aside. */
  readonly sketch?: Uint8Array;
  /** A simulation that starts from this seed makes the failing run first. */
  readonly failingRun?: { readonly index: number; readonly seed: number };
}

/** Random simulation: one seeded walk after another, until one fails. */
export class RandomWalks implements Checker<WalkFigures, WalkDetails> {
  readonly coverage = "sampled";
  private readonly relation: TransitionRelation;
  private readonly verdicts: Verdicts;
  private simulator: Simulator | undefined;
  private runs = 0;
  private failingRun: WalkDetails["failingRun"];

  constructor(
    system: System,
    private readonly options: RandomWalkOptions,
    tuning: Tuning,
  ) {
    this.relation = new TransitionRelation(system, { ...tuning, symmetry: false });
    this.verdicts = new Verdicts(this.relation);
  }

  get isFull(): boolean {
    return this.relation.isFull;
  }

  get isBuildingCounterexample(): boolean {
    return this.simulator?.isShrinking ?? false;
  }

  *run(): Task<StopReason | undefined> {
    const { share = { index: 0, count: 1 }, runs = Infinity, leastRuns = Infinity } = this.options;
    const wanted = typeof runs === "function" ? runs : () => runs;
    this.relation.start();
    const simulator = (this.simulator = new Simulator(this.relation, this.verdicts));
    let [reviewAt, covered] = [leastRuns / 2, 0];
    for (let index = share.index; index < wanted(); index += share.count) {
      if (index >= reviewAt) {
        const before = covered;
        covered = distinctIn(simulator.coverage.sketch);
        if (covered < before * LEAST_GROWTH) break;
        reviewAt *= 2;
      }
      const seed = (this.options.seed ^ scramble(index)) >>> 0;
      const hasFailed = yield* simulator.run(seed, this.options);
      this.runs++;
      if (hasFailed) {
        this.failingRun = { index, seed };
        return this.verdicts.failure ? "error" : "violation";
      }
      yield;
    }
    yield* this.salvage();
    return this.verdicts.failure && "error";
  }

  /** However the runs end, they must have tested something. */
  *salvage(): Task {
    const { relation, simulator } = this;
    if (!simulator || this.runs === 0) return;
    this.verdicts.failure = yield* blockageOf(relation, simulator.counts, function* (rules) {
      if (rules.some((rule) => simulator.hasMoved[rule] === 1)) return true;
      // A few runs may all have been unlucky in their start or their first choice.
      const roots = rules.map((rule) => relation.stepRoots[rule]);
      return yield* relation.reExpander().someStepMoves(roots, relation.initialStates());
    });
  }

  progress(): WalkFigures {
    const { steps = 0, longestRun = 0 } = this.simulator ?? {};
    return { runs: this.runs, steps, longestRun };
  }

  valuesOf(slot: Slot): readonly unknown[] {
    return this.relation.valuesOf(slot);
  }

  result(): Conclusions & WalkDetails {
    const { findings, failure } = this.verdicts;
    // The shares are added up, and an initial state is cut once.
    const initialCuts = this.options.share?.index ? [] : this.relation.initialCuts;
    const totals = totalsOf(this.relation, this.simulator?.counts ?? [], initialCuts);
    return { ...totals, findings, failure, failingRun: this.failingRun, sketch: this.simulator?.coverage.sketch };
  }
}
