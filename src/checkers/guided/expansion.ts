import type { Task } from "../../runtime/task.js";
import { CROWDED, type StateBatch } from "../../store/index.js";
import { IS_FAULT } from "../../model/step-kinds.js";
import type { Edges, Label, LearningGenerator, TransitionRelation } from "../../tables/index.js";
import type { SearchContext } from "../search.js";
import { NO_STATE } from "./bucket-queue.js";
import { Crew } from "./crew.js";
import { costAfter, SearchTree } from "./tree.js";

const NO_SLEEP_SETS = new Int32Array(0);
const GROWTH = 2;

/** A label with an error or a mark, and a state from which it is reached. */
export interface Sighting {
  readonly label: Label;
  readonly state: number;
}

/** Grows a search tree by batches of chosen states, and judges states. */
export class Expansion {
  tree: SearchTree;
  readonly generator: LearningGenerator;
  readonly crew: Crew;
  /** Of the batch last expanded: a 1 for each state in which something has to happen. */
  isRestless = new Uint8Array(0);
  private readonly relation: TransitionRelation;
  private readonly isFault: readonly boolean[];
  /** For each new state, where in the batch its parent is. */
  private readonly positions: number[] = [];
  private numbers = new Int32Array(0);

  constructor(context: SearchContext) {
    const relation = (this.relation = context.relation);
    this.generator = relation.generator("none");
    this.crew = new Crew(context, this.generator);
    this.tree = new SearchTree(this.words);
    this.isFault = relation.system.rules.map(({ kind }) => kind !== "judge" && IS_FAULT[kind]);
  }

  get words(): number {
    return this.generator.words;
  }

  seed(): void {
    const { tree, words } = this;
    const states = this.relation.initialStates();
    tree.store.addAll(states, 0, states.length, words);
    for (let state = 0; state < tree.store.size; state++) {
      tree.parents.set(state, NO_STATE);
      tree.costs.set(state, 0);
    }
  }

  /** Stores the successors of these states. */
  *expand(batch: readonly number[]): Task<Sighting[]> {
    const { tree } = this;
    const sightings: Sighting[] = [];
    const firstNew = tree.store.size;
    this.isRestless = new Uint8Array(batch.length);
    const store = (edges: Edges): void => this.store(edges, batch, firstNew, sightings);
    yield* this.crew.expand(this.gather(batch), () => this.drain(store));
    yield* this.settle(store);
    if (tree.store.load > CROWDED) yield* tree.store.rebuild(GROWTH, this.words, undefined);
    return sightings;
  }

  *judge(roots: readonly number[], batch: readonly number[]): Task<Sighting[]> {
    const sightings: Sighting[] = [];
    if (roots.length === 0 || batch.length === 0) return sightings;
    this.generator.judge(roots, this.gather(batch));
    yield* this.settle((edges) => {
      for (let edge = 0, { count } = edges; edge < count; edge++)
        sightings.push({ label: edges.labelOf(edge), state: batch[edges.sourceOf(edge)] });
    });
    return sightings;
  }

  private gather(batch: readonly number[]): StateBatch {
    const { tree, words } = this;
    const states = new Int32Array(batch.length * words);
    batch.forEach((state, position) => tree.copyState(state, words, states, position * words));
    return { states, sleepSets: NO_SLEEP_SETS, from: 0, to: batch.length };
  }

  /** Hands over every edge, learning whatever that takes. */
  private *settle(take: (edges: Edges) => void): Task {
    const { generator } = this;
    const repack = (layOut: () => void): Task => this.repack(layOut);
    for (;;) {
      this.drain(take);
      if (generator.missCount === 0) return yield* generator.audit(repack);
      yield* generator.resolveMisses(repack);
    }
  }

  private drain(take: (edges: Edges) => void): void {
    this.generator.drain(() => {
      take(this.generator.edges);
      return 0;
    });
  }

  /** Of several ways to a new state it keeps the cheapest, and of those the first in the batch. */
  private store(edges: Edges, batch: readonly number[], firstNew: number, sightings: Sighting[]): void {
    const { store, parents, costs } = this.tree;
    const { rules } = this.relation.system;
    const { data, stride, end } = edges.targets;
    const { count } = edges;
    const known = store.size;
    store.addAll(data, 0, end, stride);
    for (let state = known; state < store.size; state++) costs.set(state, 2 ** 31 - 1);
    if (this.numbers.length < count) this.numbers = new Int32Array(2 * count);
    store.numbersOf(data, count, stride, this.numbers);
    for (let edge = 0; edge < count; edge++) {
      const [position, target, label] = [edges.sourceOf(edge), this.numbers[edge], edges.labelOf(edge)];
      const source = batch[position];
      if (label.error || label.marks.length > 0) sightings.push({ label, state: source });
      if (!rules[label.rule].optional && (target !== source || label.cutBy !== undefined))
        this.isRestless[position] = 1;
      if (target < firstNew) continue;
      const cost = costAfter(costs.get(source), this.isFault[label.rule]);
      const least = costs.get(target);
      if (cost > least || (cost === least && this.positions[target - firstNew] < position)) continue;
      this.positions[target - firstNew] = position;
      costs.set(target, cost);
      parents.set(target, source);
    }
  }

  private *repack(layOut: () => void): Task {
    layOut();
    yield* this.tree.store.rebuild(1, this.words, this.generator.takeRepacker());
  }
}
