import type { Rule } from "../../model/system.js";
import { below } from "../../values/scramble.js";
import type { Dice } from "./dice.js";

/** Cards in the deck for each rule, on average. */
const CARDS_PER_RULE = 3;
/** A kind of step may be up to 2^this times rarer than another in one run; an optional one rarer still. */
const RARITY = 4;
const OPTIONAL_RARITY = 8;
/** Up to this share of the rules, such as single links, is slow in one run. */
const MOST_SLOW = 0.3;
const SLOWNESS = 1 / 32;

/** How likely each rule is to be tried. As in swarm testing, the odds differ from run to run, so that rare orders come up. */
export class Odds {
  /** Every rule: first the `dealt` ones that have cards in the deck, and then the rest. */
  readonly order: Int32Array;
  dealt = 0;
  private readonly kindOf: Int32Array;
  private readonly kindWeights: Float64Array;
  private readonly isOptional: boolean[] = [];
  private readonly weights: Float64Array;
  private readonly deck: Int32Array;
  private cards = 0;

  constructor(
    rules: readonly Rule[],
    private readonly dice: Dice,
  ) {
    const kinds = new Map<string, number>();
    this.kindOf = Int32Array.from(rules, ({ kind, variant, optional }) => {
      const name = `${kind} ${variant}`;
      const index = kinds.get(name) ?? this.isOptional.push(optional === true) - 1;
      kinds.set(name, index);
      return index;
    });
    this.kindWeights = new Float64Array(kinds.size);
    this.order = new Int32Array(rules.length);
    this.weights = new Float64Array(rules.length);
    this.deck = new Int32Array(rules.length * (CARDS_PER_RULE + 1) + 1);
  }

  startRun(): void {
    const { dice, kindWeights, weights, kindOf } = this;
    for (let kind = 0; kind < kindWeights.length; kind++) {
      kindWeights[kind] = 1 / (1 << below(dice.roll(), 1 + (this.isOptional[kind] ? OPTIONAL_RARITY : RARITY)));
    }
    const slowShare = dice.fraction() * MOST_SLOW;
    let total = 0;
    for (let rule = 0; rule < weights.length; rule++) {
      total += weights[rule] = kindWeights[kindOf[rule]] * (dice.fraction() < slowShare ? SLOWNESS : 1);
    }
    const scale = (CARDS_PER_RULE * weights.length) / total;
    for (let rule = 0; rule < weights.length; rule++) weights[rule] *= scale;
  }

  kindWeightOf(rule: number): number {
    return this.kindWeights[this.kindOf[rule]];
  }

  /** Weights are rounded at random, so a slow rule is left out of most deals and not of all. */
  deal(): void {
    const { weights, deck, order } = this;
    let owed = this.dice.fraction();
    let cards = 0;
    let dealt = 0;
    for (let rule = 0, last = weights.length; rule < weights.length; rule++) {
      owed += weights[rule];
      if (owed < 1) order[--last] = rule;
      else order[dealt++] = rule;
      for (; owed >= 1; owed--) deck[cards++] = dealt - 1;
    }
    this.cards = cards;
    this.dealt = dealt;
  }

  /** A position in `order`, by the odds. */
  pick(roll: number): number {
    return this.deck[below(roll, this.cards)];
  }
}
