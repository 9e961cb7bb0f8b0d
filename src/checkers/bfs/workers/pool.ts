import assert from "node:assert";
import type { Task } from "../../../runtime/task.js";
import type { LearningGenerator, TransitionRelation } from "../../../tables/index.js";
import { SearchThread } from "../../search-thread.js";
import type { Instruction, Searcher } from "../searcher.js";
import { Exchange, newExchangeBuffer } from "./exchange.js";
import type { GeneratorSettings, WorkerReply, WorkerRequest, WorkerSetUp } from "./protocol.js";

interface Member {
  readonly thread: SearchThread<WorkerRequest, WorkerReply>;
  stored: number;
}

/**
 * The threads of one search, in lock step, each owning the states that hash to it (Stern and Dill). The coordinator
 * searches too, and gathers everyone's counts and misses. It learns only between rounds, while no one reads the tables.
 */
export class WorkerPool {
  /** The load of the fullest visited set. They all grow together, or each would keep the others waiting. */
  load = 0;
  private starting: Member[] = [];
  private members: Member[] = [];
  private exchangeBuffer: SharedArrayBuffer | undefined;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly generator: LearningGenerator,
    private readonly coordinator: Searcher,
    private readonly settings: GeneratorSettings,
  ) {}

  get size(): number {
    return 1 + this.members.length;
  }

  get hasSpawned(): boolean {
    return this.exchangeBuffer !== undefined;
  }

  get stored(): number {
    let stored = this.coordinator.store.size;
    for (const member of this.members) stored += member.stored;
    return stored;
  }

  get mostStored(): number {
    return Math.max(this.coordinator.store.size, ...this.members.map((member) => member.stored));
  }

  /** Starts threads. The search goes on without them until `admit` finds them all ready. */
  spawn(threads: number): void {
    if (threads < 2) return;
    const exchangeBuffer = (this.exchangeBuffer = newExchangeBuffer(threads));
    for (let self = 1; self < threads; self++) {
      const setUp: Omit<WorkerSetUp, "wireEnd"> = { settings: this.settings, exchangeBuffer, threads, self };
      this.starting.push({ thread: new SearchThread("#search-worker", setUp), stored: 0 });
    }
  }

  /** Between levels: brings the new threads in, if they are ready or `waits`. */
  *admit(waits: boolean): Task {
    if (!this.exchangeBuffer || this.starting.length === 0) return;
    for (const { thread } of this.starting) if (!(yield* thread.isReady(waits))) return;
    [this.members, this.starting] = [this.starting, []];
    this.coordinator.join(new Exchange(this.exchangeBuffer, this.size, 0));
    yield* this.finish({ kind: "hand-over" });
  }

  /** The main thread's part of a round. */
  work(instruction: Instruction): boolean {
    this.generator.adopt(this.relation.shared);
    const isDone = this.coordinator.work(instruction);
    this.load = this.coordinator.store.load;
    return isDone;
  }

  /** Returns whether every thread has finished the instruction. */
  *round(instruction: Instruction): Task<boolean> {
    const { shared } = this.relation;
    for (const { thread } of this.members) thread.post({ kind: "round", instruction, shared: thread.newsOf(shared) });
    let isDone = this.work(instruction);
    for (const member of this.members) {
      const round = yield* member.thread.reply();
      assert(round.kind === "round");
      this.generator.absorb(round.report);
      member.stored = round.stored;
      isDone &&= round.isDone;
      this.load = Math.max(this.load, round.load);
    }
    return isDone;
  }

  *finish(instruction: Instruction): Task {
    while (!(yield* this.round(instruction))) yield;
  }

  /** Repacks and indexes every store. Nothing may be on its way. */
  *rebuild(growth: number): Task {
    yield* this.round({ kind: "begin-rebuild", growth });
    yield* this.finish({ kind: "continue-rebuild" });
  }

  /** Every thread's states at one depth. */
  *level(depth: number): Task<Int32Array[]> {
    const states = this.coordinator.store.level(depth);
    for (const member of this.members) {
      member.thread.post({ kind: "level", depth });
      const reply = yield* member.thread.reply();
      assert(reply.kind === "level");
      states.push(...reply.states);
    }
    return states;
  }

  dismiss(): void {
    for (const { thread } of [...this.starting, ...this.members]) thread.dismiss();
  }
}
