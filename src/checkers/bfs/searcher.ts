import { Expander } from "../../tables/compile/expander.js";
import { type Layout, packsAlike } from "../../tables/layout.js";
import type { SharedTables } from "../../tables/tables.js";
import type { Reduction } from "../../tables/compile/walker.js";
import type { Exchange } from "./workers/exchange.js";
import { VisitedSet } from "../../store/visited-set.js";
import { Frontier } from "../../store/frontier.js";

export const STATES_PER_BATCH = 256;
const BATCHES_PER_ROUND = 64;
const STATES_INDEXED_PER_ROUND = 1 << 19;
/** With several threads a round goes on past a few misses, since each round ends at a barrier. */
const MISSES_PER_SHARED_ROUND = 2048;

/** One walk of some trees over a whole level. A level is judged first, and then expanded. */
export interface Pass {
  readonly depth: number;
  readonly roots: readonly number[];
  readonly expands: boolean;
}

/** What every thread does in one round. */
export type Instruction =
  /** Walk a pass; "begin" goes back to the level's first state. */
  | { readonly kind: "begin" | "continue"; readonly pass: Pass }
  /** Only store the successors that are on their way. */
  | { readonly kind: "drain" }
  /** Tell new threads of the states that were found before they came. */
  | { readonly kind: "hand-over" }
  /** With nothing on its way: repack the log if the layout has changed, and then build a new index. */
  | { readonly kind: "repack" | "fill-index" }
  | { readonly kind: "reset-index"; readonly growth: number };

export interface SearcherSettings {
  readonly reduction: Reduction;
  readonly compileAfter: number;
}

/** One thread's share of the search: the states it owns, and the loop that expands them. It runs no user code. */
export class Searcher {
  readonly expander: Expander;
  readonly log: Frontier;
  readonly index: VisitedSet;
  exchange: Exchange | undefined;
  /** The layout of the log, which lags behind the expander's until it is repacked. */
  private layout: Layout;
  private cursor = 0;
  private repacked = 0;
  private handedOver = 0;

  constructor(shared: SharedTables, settings: SearcherSettings) {
    this.expander = new Expander(shared, settings.reduction, settings.compileAfter);
    this.layout = shared.layout;
    this.log = new Frontier(this.layout.words, settings.reduction === "sleep-sets");
    this.index = new VisitedSet(this.log);
  }

  /** Does one round's work, and returns whether this thread has nothing more to do for the order. */
  work(order: Instruction): boolean {
    const { layout, successors } = this.expander.walker;
    if (layout !== this.layout && packsAlike(this.layout, layout)) this.layout = layout;
    if (order.kind === "repack") return this.repack(layout);
    if (order.kind === "fill-index") return this.index.catchUp(STATES_INDEXED_PER_ROUND);
    if (order.kind === "reset-index") {
      this.index.reset(order.growth);
      return true;
    }
    const stored = this.log.length;
    this.exchange?.open(this.store);
    this.flush();
    let isDone = true;
    if (order.kind === "begin") this.cursor = this.log.levelEnd(order.pass.depth - 1);
    if (order.kind === "begin" || order.kind === "continue") isDone = this.walk(order.pass);
    if (order.kind === "hand-over") isDone = this.handOver(this.log.length - stored);
    const hasSent = this.exchange?.close() ?? false;
    return isDone && !hasSent && successors.end === 0;
  }

  private walk({ depth, roots, expands }: Pass): boolean {
    const { expander, log } = this;
    const { successors, misses } = expander.walker;
    const missesAllowed = this.exchange ? MISSES_PER_SHARED_ROUND * misses.stride : 0;
    const levelEnd = log.levelEnd(depth);
    if (expands) log.releaseSleepSetsBefore(this.cursor);
    for (let batch = 0; batch < BATCHES_PER_ROUND && this.cursor < levelEnd; batch++) {
      if (successors.end > 0 || misses.end > missesAllowed) break;
      const { states, sleepSets, from, to } = log.stretch(
        this.cursor,
        Math.min(levelEnd, this.cursor + STATES_PER_BATCH),
      );
      expander.run(roots, states, sleepSets, from, to);
      this.cursor += to - from;
      this.flush();
    }
    return this.cursor === levelEnd;
  }

  private flush(): void {
    const { successors } = this.expander.walker;
    if (successors.end === 0) return;
    this.expander.canonicalize();
    if (this.exchange) {
      this.exchange.send(successors, this.layout);
      this.exchange.takeOwn(this.store);
    } else {
      this.store(successors.data, 0, successors.end);
      successors.end = 0;
    }
  }

  private readonly store = (records: Int32Array, start: number, end: number): void => {
    this.index.addAll(records, start, end, this.expander.walker.successors.stride);
  };

  private repack(layout: Layout): boolean {
    if (layout !== this.layout && this.log.repackChunk(this.repacked++, this.layout, layout)) return false;
    this.layout = layout;
    this.repacked = 0;
    return true;
  }

  /** The thread that found the states keeps them all; each of the others keeps those that it owns, to know them. */
  private handOver(received: number): boolean {
    const { log } = this;
    const { successors } = this.expander.walker;
    const found = log.length - (log.inherited += received);
    if (successors.end === 0 && this.handedOver < found) {
      const { states, from, to } = log.stretch(this.handedOver, found);
      const data = successors.reserve((to - from) * successors.stride);
      for (let index = from; index < to; index++, successors.end += successors.stride) {
        for (let word = 0; word < log.words; word++) data[successors.end + word] = states[index * log.words + word];
      }
      this.handedOver += to - from;
      this.flush();
    }
    return this.handedOver === found;
  }
}
