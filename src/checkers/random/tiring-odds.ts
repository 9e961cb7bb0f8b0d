import type { Rule } from "../../model/system.js";
import type { Stepper } from "../../tables/index.js";
import { scramble } from "../../values/scramble.js";
import type { Odds } from "./odds.js";

/** A delivery is this many times as likely as the likeliest action. */
const PROMPTNESS = 16;
/** Each time that an action happens, it becomes this much less likely. */
const TIRING = 1 / 3;
const LEAST_WEIGHT = 1e-30;
export const NO_RULE = -1;

/** Of exponential waits, each divided by a weight, the shortest belongs to each rule in proportion to its weight. */
const TABLE_BITS = 10;
const EXPONENTIAL = Float64Array.from({ length: 1 << TABLE_BITS }, (_, at) => -Math.log((at + 0.5) / 2 ** TABLE_BITS));

/**
 * Odds for a run in which messages mostly arrive before anything else happens, and each action grows rarer as it is
 * taken. Such a run gets through many rounds of a protocol before its timeouts have used up the bounds.
 */
export class TiringOdds {
  private readonly weights: Float64Array;
  private readonly isDelivery: Uint8Array;
  /** The rules that may be enabled and have not been tried in this step. */
  private readonly candidates: Int32Array;
  /** By candidate: the one with the least goes first. */
  private readonly waits: Float64Array;
  private count = 0;

  constructor(
    rules: readonly Rule[],
    private readonly stepper: Stepper,
  ) {
    this.weights = new Float64Array(rules.length);
    this.waits = new Float64Array(rules.length);
    this.candidates = new Int32Array(rules.length);
    this.isDelivery = Uint8Array.from(rules, ({ kind }) => Number(kind === "deliver"));
  }

  /** With the kinds of step as rare as `odds` has them in this run. */
  startRun(odds: Odds): void {
    const { weights, isDelivery } = this;
    for (let rule = 0; rule < weights.length; rule++)
      weights[rule] = isDelivery[rule] ? PROMPTNESS : odds.kindWeightOf(rule);
  }

  /** Each rule's wait depends on the roll alone, so it does not matter which rules are known to be idle. */
  startStep(roll: number): void {
    const { weights, candidates, waits, stepper } = this;
    let count = 0;
    for (let rule = 0; rule < weights.length; rule++) {
      if (stepper.isIdle(rule)) continue;
      waits[count] =
        EXPONENTIAL[scramble((roll + Math.imul(rule, 0x9e3779b9)) | 0) >>> (32 - TABLE_BITS)] / weights[rule];
      candidates[count++] = rule;
    }
    this.count = count;
  }

  /** The next rule to try in this step, or `NO_RULE`. */
  next(): number {
    const { candidates, waits, count } = this;
    let first = 0;
    for (let at = 1; at < count; at++) if (waits[at] < waits[first]) first = at;
    if (count === 0 || waits[first] === Infinity) return NO_RULE;
    waits[first] = Infinity;
    return candidates[first];
  }

  tire(rule: number): void {
    if (!this.isDelivery[rule]) this.weights[rule] = Math.max(LEAST_WEIGHT, this.weights[rule] * TIRING);
  }
}
