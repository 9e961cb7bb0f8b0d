import { StateStore } from "../../store/index.js";
import { NO_STATE } from "./bucket-queue.js";
import { Column } from "../column.js";

/** A cost holds the faults on the way to a state above the steps, so that the lesser cost is the better way. */
const STEP_BITS = 24;
const MOST_STEPS = (1 << STEP_BITS) - 1;
const MOST_FAULTS = 127;

export const stepsIn = (cost: number): number => cost & MOST_STEPS;
export const faultsIn = (cost: number): number => cost >>> STEP_BITS;

export function costAfter(cost: number, isFault: boolean): number {
  const faults = Math.min(MOST_FAULTS, faultsIn(cost) + Number(isFault));
  return (faults << STEP_BITS) | Math.min(MOST_STEPS, stepsIn(cost) + 1);
}

/** The states that were found, each with the one that it was first reached from. */
export class SearchTree {
  readonly store: StateStore;
  readonly parents = new Column();
  readonly costs = new Column();

  constructor(words: number) {
    this.store = new StateStore(words);
  }

  copyState(state: number, words: number, target: Int32Array, start: number): void {
    const { states, from } = this.store.batch(state, state + 1);
    for (let word = 0; word < words; word++) target[start + word] = states[from * words + word];
  }

  /** The states from an initial one to this one. */
  pathTo(state: number): number[] {
    const path: number[] = [];
    for (let on = state; on !== NO_STATE; on = this.parents.get(on)) path.push(on);
    return path.reverse();
  }

  /** A tree of only these states and their ancestors, and the numbers that the given ones have in it. */
  prunedTo(kept: readonly number[], words: number): { tree: SearchTree; kept: number[] } {
    const tree = new SearchTree(words);
    const numbers = new Map([[NO_STATE, NO_STATE]]);
    const packed = new Int32Array(words);
    const keep = (state: number): number => {
      const missing: number[] = [];
      for (let on = state; !numbers.has(on); on = this.parents.get(on)) missing.push(on);
      for (const old of missing.reverse()) {
        const number = tree.store.size;
        numbers.set(old, number);
        this.copyState(old, words, packed, 0);
        tree.store.addAll(packed, 0, words, words);
        tree.parents.set(number, numbers.get(this.parents.get(old)) ?? NO_STATE);
        tree.costs.set(number, this.costs.get(old));
      }
      return numbers.get(state) ?? NO_STATE;
    };
    return { tree, kept: kept.map(keep) };
  }
}
