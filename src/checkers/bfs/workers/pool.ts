import assert from "node:assert";
import { createRequire } from "node:module";
import { MessageChannel, Worker } from "node:worker_threads";
import type { Task } from "../../../runtime/task.js";
import type { LearningGenerator, SharedTables, TransitionRelation } from "../../../tables/index.js";
import type { Instruction, Searcher } from "../searcher.js";
import { Exchange, newExchangeBuffer } from "./exchange.js";
import type { GeneratorSettings, WorkerReply, WorkerRequest, WorkerSetUp } from "./protocol.js";
import { Wire, type WireEnd } from "./wire.js";

/** Past this the barriers cost more than the threads bring. */
const MAX_THREADS = 32;
const WAIT_MILLISECONDS = 20;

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
 * The threads of one search, in lock step, each owning the states that hash to it (Stern and Dill). The coordinator
 * searches too, and gathers everyone's counts and misses. It learns only between rounds, while no one reads the tables.
 */
export class WorkerPool {
  /** The load of the fullest visited set. They all grow together, or each would keep the others waiting. */
  load = 0;
  private starting: Member[] = [];
  private members: Member[] = [];
  private exchangeBuffer: SharedArrayBuffer | undefined;
  private failure: Error | undefined;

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
    if (!this.exchangeBuffer || this.starting.length === 0) return;
    for (const member of this.starting) {
      if (!member.isReady) member.isReady = Boolean(waits ? yield* this.replyOf(member) : this.receive(member, 0));
    }
    if (!this.starting.every((member) => member.isReady)) return;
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
    for (const member of this.members) {
      this.post(member, { kind: "round", instruction, shared: member.shared === shared ? undefined : shared });
      member.shared = shared;
    }
    let isDone = this.work(instruction);
    for (const member of this.members) {
      const round = yield* this.replyOf(member);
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
      this.post(member, { kind: "level", depth });
      const reply = yield* this.replyOf(member);
      assert(reply.kind === "level");
      states.push(...reply.states);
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
