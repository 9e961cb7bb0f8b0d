import type { Task } from "../../runtime/task.js";
import { StateStore } from "../../store/index.js";
import type { StateRecords, SuccessorGenerator } from "../../tables/index.js";
import type { Subsumption } from "./subsumption.js";
import type { Exchange } from "./workers/exchange.js";

const STATES_PER_BATCH = 1024;
const BATCHES_PER_ROUND = 16;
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
  /** With nothing on its way: start to repack the store if the layout has changed, and to index it anew. */
  | { readonly kind: "begin-rebuild"; readonly growth: number }
  | { readonly kind: "continue-rebuild" };

/** One thread's share of the search: the states it owns, and the loop that expands them. It runs no user code. */
export class Searcher {
  readonly store: StateStore;
  /** Only in a search on one thread, with no sleep sets. */
  subsumption: Subsumption | undefined;
  private exchange: Exchange | undefined;
  private rebuilding: Task | undefined;
  private cursor = 0;
  private handedOver = 0;

  constructor(private readonly generator: SuccessorGenerator) {
    this.store = new StateStore(generator.words, generator.sleepSetWords);
  }

  /** From now on it stores only the states that it owns, and sends on the others. */
  join(exchange: Exchange): void {
    this.exchange = exchange;
  }

  /** Does one round's work, and returns whether this thread has nothing more to do for the instruction. */
  work(instruction: Instruction): boolean {
    const { generator, store } = this;
    if (instruction.kind === "begin-rebuild")
      this.rebuilding = store.rebuild(instruction.growth, generator.words, generator.takeRepacker());
    if (instruction.kind === "begin-rebuild" || instruction.kind === "continue-rebuild")
      return this.rebuilding?.next().done ?? true;
    const stored = store.size;
    this.exchange?.open(this.receive);
    generator.drain(this.deliver);
    let isDone = true;
    if (instruction.kind === "begin") this.cursor = store.levelEnd(instruction.pass.depth - 1);
    if (instruction.kind === "begin" || instruction.kind === "continue") isDone = this.walk(instruction.pass);
    if (instruction.kind === "hand-over") isDone = this.handOver(store.size - stored);
    const hasSent = this.exchange?.close() ?? false;
    return isDone && !hasSent && !generator.hasSuccessors;
  }

  private walk({ depth, roots, expands }: Pass): boolean {
    const { generator, store, exchange } = this;
    const missesAllowed = exchange ? MISSES_PER_SHARED_ROUND : 0;
    const levelEnd = store.levelEnd(depth);
    if (expands) store.releaseSleepSetsBefore(this.cursor);
    for (let batches = 0; batches < BATCHES_PER_ROUND && this.cursor < levelEnd; batches++) {
      if (generator.hasSuccessors || generator.missCount > missesAllowed || exchange?.isTimeCalled) break;
      const batch = store.batch(this.cursor, Math.min(levelEnd, this.cursor + STATES_PER_BATCH));
      const walked = this.subsumption?.uncovered(batch, this.cursor, generator.words) ?? batch;
      if (expands) generator.expand(roots, walked);
      else generator.judge(roots, walked);
      this.cursor += batch.to - batch.from;
      generator.drain(this.deliver);
    }
    if (this.cursor < levelEnd) exchange?.callTime();
    return this.cursor === levelEnd;
  }

  /** Stores successors or sends them to their owners. Returns how many words of them have to wait. */
  private readonly deliver = (successors: StateRecords): number => {
    const { exchange } = this;
    if (!exchange) {
      this.receive(successors.data, 0, successors.end);
      return 0;
    }
    const left = exchange.send(successors, this.generator.partitioner(exchange.threads));
    exchange.takeOwn(this.receive);
    return left;
  };

  private readonly receive = (records: Int32Array, start: number, end: number): void => {
    this.store.addAll(records, start, end, this.generator.stride);
  };

  /** The thread that found the states keeps them all; each of the others keeps those that it owns, to know them. */
  private handOver(received: number): boolean {
    const { generator, store } = this;
    store.inherit(received);
    if (!generator.hasSuccessors && this.handedOver < store.owned) {
      const batch = store.batch(this.handedOver, store.owned);
      generator.inject(batch);
      this.handedOver += batch.to - batch.from;
      generator.drain(this.deliver);
    }
    return this.handedOver === store.owned;
  }
}
