import { createRequire } from "node:module";
import { MessageChannel, Worker } from "node:worker_threads";
import type { SharedTables, Tables } from "../../../tables/tables.js";
import { Exchange, newExchangeBuffer } from "./exchange.js";
import { type Instruction, Searcher, type SearcherSettings } from "../searcher.js";
import type { Task } from "../../../runtime/task.js";
import { Wire, type WireEnd } from "./wire.js";

/** Past this the barriers cost more than the threads bring. */
const MAX_THREADS = 32;
const WAIT_MILLISECONDS = 20;

export interface WorkerSetUp {
  readonly wireEnd: WireEnd;
  readonly settings: SearcherSettings;
  readonly exchangeBuffer: SharedArrayBuffer;
  readonly threads: number;
  readonly self: number;
}

export interface WorkerRequest {
  readonly shared?: SharedTables;
  readonly order?: Instruction;
  /** Asks for the states of this level. */
  readonly level?: number;
}

export interface WorkerReply {
  readonly round?: { isDone: boolean; load: number; stored: number; counts: Float64Array; misses: Int32Array };
  readonly states?: Int32Array[];
}

interface Member {
  readonly worker: Worker;
  readonly wire: Wire<WorkerRequest, WorkerReply>;
  isReady: boolean;
  /** Requests not answered yet; more than one only if a task was abandoned while it waited. */
  owed: number;
  shared?: SharedTables;
  stored: number;
}

/**
 * The threads of one search, in lock step. The main thread searches too, and gathers everyone's counts and misses in
 * its own walker. It learns only between rounds, so no thread reads the tables while they change.
 */
export class WorkerPool {
  readonly coordinator: Searcher;
  /** The load of the fullest index. They all grow together, or each would keep the others waiting. */
  load = 0;
  isRebuilding = false;
  private starting: Member[] = [];
  private members: Member[] = [];
  private exchangeBuffer: SharedArrayBuffer | undefined;
  private failure: Error | undefined;

  constructor(
    private readonly tables: Tables,
    private readonly settings: SearcherSettings,
  ) {
    this.coordinator = new Searcher(tables.shared, settings);
  }

  get size(): number {
    return 1 + this.members.length;
  }

  get hasSpawned(): boolean {
    return this.exchangeBuffer !== undefined;
  }

  get stored(): number {
    let stored = this.coordinator.log.length;
    for (const member of this.members) stored += member.stored;
    return stored;
  }

  get mostStored(): number {
    return Math.max(this.coordinator.log.length, ...this.members.map((member) => member.stored));
  }

  /** Starts threads. The search goes on without them until `admit` finds them all ready. */
  spawn(wanted: number): void {
    const threads = Math.min(wanted, MAX_THREADS);
    if (threads < 2) return;
    const exchangeBuffer = (this.exchangeBuffer = newExchangeBuffer(threads));
    const file = createRequire(import.meta.url).resolve("#search-worker");
    for (let self = 1; self < threads; self++) {
      const { port1, port2 } = new MessageChannel();
      const posted = new Int32Array(new SharedArrayBuffer(8));
      const wireEnd: WireEnd = { port: port2, posted, side: 1 };
      const workerData: WorkerSetUp = { wireEnd, settings: this.settings, exchangeBuffer, threads, self };
      const worker = new Worker(file, { workerData, transferList: [port2], execArgv: [] });
      worker.on("error", (error) => (this.failure ??= new Error(`A search thread failed: ${error.message}`)));
      worker.on("exit", () => (this.failure ??= new Error("A search thread ended before the search did.")));
      const wire = new Wire<WorkerRequest, WorkerReply>({ port: port1, posted, side: 0 });
      this.starting.push({ worker, wire, isReady: false, owed: 1, stored: 0 });
    }
  }

  /** Between levels: brings the new threads in, if they are ready or `waits`. */
  *admit(waits: boolean): Task {
    if (this.starting.length === 0) return;
    for (const member of this.starting) {
      if (!member.isReady) member.isReady = Boolean(waits ? yield* this.replyOf(member) : this.receive(member, 0));
    }
    if (!this.starting.every((member) => member.isReady)) return;
    [this.members, this.starting] = [this.starting, []];
    this.coordinator.exchange = new Exchange(this.exchangeBuffer as SharedArrayBuffer, this.size, 0);
    yield* this.finish({ kind: "hand-over" });
  }

  /** The main thread's part of a round. */
  work(order: Instruction): boolean {
    this.coordinator.expander.adopt(this.tables.shared);
    const isDone = this.coordinator.work(order);
    this.load = this.coordinator.index.load;
    return isDone;
  }

  /** Returns whether every thread has finished the order. */
  *round(order: Instruction): Task<boolean> {
    const { shared } = this.tables;
    for (const member of this.members) {
      this.post(member, member.shared === shared ? { order } : { order, shared });
      member.shared = shared;
    }
    let isDone = this.work(order);
    const { counts, misses } = this.coordinator.expander.walker;
    for (const member of this.members) {
      const round = (yield* this.replyOf(member)).round as NonNullable<WorkerReply["round"]>;
      for (let label = 0; label < round.counts.length; label++) counts[label] += round.counts[label];
      misses.append(round.misses);
      member.stored = round.stored;
      isDone &&= round.isDone;
      this.load = Math.max(this.load, round.load);
    }
    return isDone;
  }

  *finish(order: Instruction): Task {
    while (!(yield* this.round(order))) yield;
  }

  /** After a change of layout, or when an index is crowded. Nothing may be on its way. */
  *rebuild(growth: number): Task {
    this.isRebuilding = true;
    yield* this.finish({ kind: "repack" });
    yield* this.finish({ kind: "reset-index", growth });
    yield* this.finish({ kind: "fill-index" });
    this.isRebuilding = false;
  }

  /** Every thread's states at one depth. */
  *level(level: number): Task<Int32Array[]> {
    const states = this.coordinator.log.level(level);
    for (const member of this.members) {
      this.post(member, { level });
      states.push(...((yield* this.replyOf(member)).states as Int32Array[]));
    }
    return states;
  }

  dismiss(): void {
    for (const { worker } of [...this.starting, ...this.members]) void worker.terminate();
  }

  private post(member: Member, request: WorkerRequest): void {
    member.owed++;
    member.wire.post(request);
  }

  private receive(member: Member, milliseconds: number): WorkerReply | undefined {
    if (this.failure) throw this.failure;
    const reply = member.wire.receive(milliseconds);
    return reply && --member.owed === 0 ? reply : undefined;
  }

  /** Yields while it waits, because a thread's death is announced only through the event loop. */
  private *replyOf(member: Member): Task<WorkerReply> {
    for (;;) {
      const reply = this.receive(member, WAIT_MILLISECONDS);
      if (reply) return reply;
      yield;
    }
  }
}
