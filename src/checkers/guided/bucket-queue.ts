import { Column } from "../column.js";

const PRIORITIES = 1024;
export const NO_STATE = -1;

/** A priority queue of states' numbers: the lowest priority first, and among equals the oldest. */
export class BucketQueue {
  private readonly heads = new Int32Array(PRIORITIES).fill(NO_STATE);
  private readonly tails = new Int32Array(PRIORITIES);
  private readonly next = new Column();
  private lowest = PRIORITIES;

  push(state: number, priority: number): void {
    const bucket = Math.min(priority, PRIORITIES - 1);
    this.next.set(state, NO_STATE);
    if (this.heads[bucket] === NO_STATE) this.heads[bucket] = state;
    else this.next.set(this.tails[bucket], state);
    this.tails[bucket] = state;
    if (bucket < this.lowest) this.lowest = bucket;
  }

  pop(): number {
    const { heads } = this;
    while (this.lowest < PRIORITIES && heads[this.lowest] === NO_STATE) this.lowest++;
    if (this.lowest === PRIORITIES) return NO_STATE;
    const state = heads[this.lowest];
    heads[this.lowest] = this.next.get(state);
    return state;
  }
}
