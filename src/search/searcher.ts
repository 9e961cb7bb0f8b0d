import { Expander } from "../tables/expander.js";
import { type Layout, packsAlike } from "../tables/layout.js";
import type { Blueprint } from "../tables/tables.js";
import type { Coverage } from "../tables/walker.js";
import type { Exchange } from "./exchange.js";
import { StateLog } from "./state-log.js";
import { StateSet } from "./state-set.js";

export const STATES_PER_BATCH = 256;
const BATCHES_PER_ROUND = 64;
/** With several threads a round goes on past a few misses, since each round ends at a barrier. */
const MISSES_PER_SHARED_ROUND = 2048;

/** One walk of some trees over a whole level. A level is judged first, and then expanded. */
export interface Pass {
  readonly depth: number;
  readonly roots: readonly number[];
  readonly expands: boolean;
}

/** What every thread does in one round. */
export type Order =
  /** Walk some trees over a level; "begin" goes back to the level's first state. */
  | { readonly kind: "begin" | "continue"; readonly pass: Pass }
  /** Only store the successors that are on their way. */
  | { readonly kind: "drain" }
  /** Empty the set, repack the log if the layout has changed, then put every state back with its owner. */
  | { readonly kind: "clear" | "repack" | "refill" };

export interface SearcherSettings {
  readonly coverage: Coverage;
  readonly compileAfter: number;
}

/** One thread's share of the search: the states it owns, and the loop that expands them. It runs no user code. */
export class Searcher {
  readonly expander: Expander;
  readonly log: StateLog;
  exchange: Exchange | undefined;
  private set: StateSet;
  /** The layout of the log and the set, which lags behind the expander's until they are repacked. */
  private layout: Layout;
  private cursor = 0;
  private levelEnd = 0;
  private repacked = 0;
  private refilled = 0;
  private isRefilling = false;

  constructor(blueprint: Blueprint, settings: SearcherSettings) {
    this.expander = new Expander(blueprint, settings.coverage, settings.compileAfter);
    this.layout = blueprint.layout;
    this.log = new StateLog(this.layout.words);
    this.set = new StateSet(this.layout.words);
  }

  /** Does one round's work, and returns whether this thread has nothing more to do for the order. */
  work(order: Order): boolean {
    const { layout } = this.expander.walker;
    if (layout !== this.layout && packsAlike(this.layout, layout)) this.layout = layout;
    if (order.kind === "clear") return this.clear();
    if (order.kind === "repack") return this.repack();
    this.isRefilling = order.kind === "refill";
    this.exchange?.open(this.store);
    this.flush();
    let isDone = true;
    if (order.kind === "refill") isDone = this.refill();
    if (order.kind === "begin") [this.cursor, this.levelEnd] = this.log.level(order.pass.depth);
    if (order.kind === "begin" || order.kind === "continue") isDone = this.walk(order.pass);
    const hasSent = this.exchange?.close() ?? false;
    return isDone && !hasSent && this.expander.walker.successors.end === 0;
  }

  private walk({ roots, expands }: Pass): boolean {
    const { expander, log } = this;
    const { successors, misses } = expander.walker;
    const missesAllowed = this.exchange ? MISSES_PER_SHARED_ROUND * misses.stride : 0;
    if (expands) log.releaseRecentBefore(this.cursor);
    for (let batch = 0; batch < BATCHES_PER_ROUND && this.cursor < this.levelEnd; batch++) {
      if (successors.end > 0 || misses.end > missesAllowed) break;
      const end = Math.min(this.levelEnd, this.cursor + STATES_PER_BATCH);
      const { states, recent, from, to } = log.stretch(this.cursor, end);
      expander.run(roots, states, recent, from, to);
      this.cursor += to - from;
      this.flush();
    }
    return this.cursor === this.levelEnd;
  }

  private flush(): void {
    const { successors } = this.expander.walker;
    if (successors.end === 0) return;
    if (!this.isRefilling) this.expander.canonicalize();
    if (this.exchange) {
      this.exchange.send(successors, this.layout.words);
      this.exchange.takeOwn(this.store);
    } else {
      this.store(successors.data, 0, successors.end);
      successors.end = 0;
    }
  }

  private readonly store = (records: Int32Array, start: number, end: number): void => {
    const { stride } = this.expander.walker.successors;
    const newEnd = this.set.addAll(records, start, end, stride);
    if (!this.isRefilling) this.log.append(records, start, newEnd, stride);
  };

  private clear(): boolean {
    this.set = new StateSet(this.expander.walker.layout.words);
    this.repacked = this.refilled = 0;
    return true;
  }

  private repack(): boolean {
    const { layout } = this.expander.walker;
    if (layout !== this.layout && this.repacked < this.log.chunkCount) {
      this.log.repackChunk(this.repacked++, this.layout, layout);
      return false;
    }
    this.layout = layout;
    this.log.resize(layout.words);
    return true;
  }

  private refill(): boolean {
    const { successors } = this.expander.walker;
    const { words } = this.layout;
    if (successors.end === 0 && this.refilled < this.log.length) {
      const { states, from, to } = this.log.stretch(this.refilled, this.log.length);
      const data = successors.reserve((to - from) * successors.stride);
      for (let index = from; index < to; index++, successors.end += successors.stride) {
        for (let word = 0; word < words; word++) data[successors.end + word] = states[index * words + word];
      }
      this.refilled += to - from;
      this.flush();
    }
    return this.refilled === this.log.length;
  }
}
