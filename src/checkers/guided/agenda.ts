import type { TransitionRelation } from "../../tables/index.js";
import { scramble } from "../../values/scramble.js";
import { BucketQueue, NO_STATE } from "./bucket-queue.js";
import { Column } from "../column.js";
import { Features } from "./features.js";
import { Novelty } from "./novelty.js";
import { faultsIn, type SearchTree } from "./tree.js";

/** What each measure of a state adds to its priority. Less is better. */
interface Weights {
  readonly field: number;
  readonly pair: number;
  readonly tuple: number;
  readonly messages: number;
  readonly faults: number;
}

/** No one formula finds every bug, so there is a queue for each, and they take turns. */
const QUEUES: readonly Weights[] = [
  { field: 2, pair: 0, tuple: 1, messages: 3, faults: 8 },
  { field: 1, pair: 1, tuple: 0, messages: 2, faults: 8 },
  { field: 2, pair: 0, tuple: 1, messages: 1, faults: 8 },
];

/** Each weight up to one more or less, and that of faults up to four, as the seed says. */
function varied({ field, pair, tuple, messages, faults }: Weights, seed: number): Weights {
  const near = (weight: number, which: number, step = 1): number =>
    Math.max(0, weight + step * (((scramble(seed + which) >>> 0) % 3) - 1));
  return {
    field: near(field, 1),
    pair: near(pair, 2),
    tuple: near(tuple, 3),
    messages: near(messages, 4),
    faults: near(faults, 5, 4),
  };
}

/** A sort key holds a fingerprint above a position, within the 53 bits of a double. */
const POSITIONS = 2 ** 21;

/** The states that wait to be expanded, and the order in which to take them. */
export class Agenda {
  waiting = 0;
  private readonly features: Features;
  private readonly novelty = new Novelty();
  private queues = QUEUES.map(() => new BucketQueue());
  private isTaken = new Column();
  private turn = 0;

  private readonly weights: readonly Weights[];

  constructor(relation: TransitionRelation, variant = 0) {
    this.weights =
      variant === 0
        ? QUEUES
        : QUEUES.map((weights, queue) => varied(weights, scramble(variant * QUEUES.length + queue)));
    this.features = new Features(relation);
  }

  /** Ranks the states from `first` on. The order in which they were stored depends on the tables, so it is not used. */
  addFrom(tree: SearchTree, first: number, words: number): number[] {
    const ranked: number[] = [];
    for (let start = first; start < tree.store.size; start += POSITIONS) {
      const keys = new Float64Array(Math.min(POSITIONS, tree.store.size - start));
      for (let position = 0; position < keys.length; position++)
        keys[position] = (this.read(tree, start + position, words).fingerprint >>> 0) * POSITIONS + position;
      for (const key of keys.sort()) ranked.push(start + (key % POSITIONS));
    }
    for (const state of ranked) this.add(tree, state, words);
    return ranked;
  }

  add(tree: SearchTree, state: number, words: number): void {
    const { novelty, queues } = this;
    const features = this.read(tree, state, words);
    const faults = faultsIn(tree.costs.get(state));
    // A state with many messages or faults must not use up what is new in one with few.
    novelty.count(features, scramble(faults) + features.messages);
    for (let queue = 0; queue < queues.length; queue++) {
      const weights = this.weights[queue];
      const rarity = weights.field * novelty.field + weights.pair * novelty.pair + weights.tuple * novelty.tuple;
      queues[queue].push(state, rarity + weights.messages * features.messages + weights.faults * faults);
    }
    this.isTaken.set(state, 0);
    this.waiting++;
  }

  /** The best states, from each queue in turn. */
  take(most: number): number[] {
    const taken: number[] = [];
    for (; taken.length < most && this.waiting > 0; this.waiting--) {
      const queue = this.queues[this.turn++ % this.queues.length];
      let state = queue.pop();
      while (state !== NO_STATE && this.isTaken.get(state) === 1) state = queue.pop();
      this.isTaken.set(state, 1);
      taken.push(state);
    }
    return taken;
  }

  /** Forgets the states, and not what was new in them. */
  clear(): void {
    this.queues = QUEUES.map(() => new BucketQueue());
    this.isTaken = new Column();
    this.waiting = 0;
  }

  private read({ store }: SearchTree, state: number, words: number): Features {
    const { states, from } = store.batch(state, state + 1);
    this.features.read(states, from * words);
    return this.features;
  }
}
