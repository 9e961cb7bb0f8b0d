import { contentsOf, draftOf } from "../../values/draft.js";
import { suggest } from "../../values/nearest.js";
import { isObject } from "../../values/plain.js";
import { snapshot } from "../../values/snapshot.js";
import { expectRoom, MAX_OUTPUTS, stepContext } from "../action.js";
import { expectNoDroppedState } from "../dropped-state.js";
import type { Opened } from "../shape.js";
import type { Slot } from "../slots.js";
import { expectBoolean, expectSynchronous, SpecError } from "../spec-error.js";
import type { NodeId, Sent, StepRecord } from "../step.js";
import type { Transaction } from "../transaction.js";
import { transform } from "../transform.js";
import type { InFlight } from "./config.js";
import * as queue from "./queue.js";
import type { NodeContext, Typed } from "./role.js";
import {
  type ClusterLink,
  type ClusterNode,
  envelope,
  type Health,
  type NodeState,
  type Topology,
} from "./topology.js";
import { envelopesOn, worldOf } from "./world.js";

const ENQUEUE = { fifo: queue.append, unordered: queue.addCopy, duplicating: queue.addOnce };

const afterCrash = transform(
  "afterCrash",
  (state: NodeState, kept: { durable: readonly string[]; initial: NodeState }) =>
    snapshot({ ...kept.initial, ...Object.fromEntries(kept.durable.map((field) => [field, state[field]])) }),
);

export function capacityBound(capacity: number): string {
  return `at most ${capacity} message${capacity === 1 ? "" : "s"} on a link`;
}

function handlesType(node: ClusterNode, type: string): boolean {
  return node.role.on !== undefined && Object.hasOwn(node.role.on, type) && node.role.on[type] !== undefined;
}

function unhandled(message: Typed | undefined, who: string, receivers: readonly ClusterNode[]): SpecError {
  const type = message?.type;
  if (typeof type !== "string")
    return new SpecError('a message has no "type". Send an object such as { type: "PING" }.');
  const handled = receivers.flatMap(({ role }) => Object.keys(role.on ?? {}));
  const others = handled.length > 0 ? ` ${suggest(type, handled)}` : "";
  return new SpecError(`${who} handler for a message of type ${type}. Add one under "on".${others}`);
}

/** One step of a cluster while it runs: the things that handlers, the environment and faults can do in it. */
export class StepRun {
  private openedGhost: Opened | undefined;
  private isInHandler = false;

  constructor(
    private readonly topology: Topology,
    private readonly transaction: Transaction,
    readonly step: StepRecord,
  ) {}

  readonly ghost = (): unknown =>
    (this.openedGhost ??= this.topology.ghost.open(this.transaction.before, true)).value();

  /** Runs a handler on a draft of the node's state. `code` is the user's function, if `handler` only wraps it. */
  call(
    node: ClusterNode,
    handler: (me: NodeState, context: NodeContext<Typed, unknown>) => void,
    code: unknown = handler,
  ): void {
    if (this.isInHandler) throw new SpecError("call was used inside another call. Make them one after the other.");
    const before = this.transaction.read(node.state);
    const me = draftOf(before);
    const send = (to: NodeId, message: Typed, channel?: string): void => this.send(node.id, to, message, channel);
    const broadcast = (message: Typed, channel?: string): void => {
      const receivers = this.topology.nodes.filter((other) => handlesType(other, message?.type));
      if (receivers.length === 0) throw unhandled(message, "no node has a", this.topology.nodes);
      for (const other of receivers) if (other !== node) send(other.id, message, channel);
    };
    const { self, ids, peers } = node.identity;
    const { choose, emit, cut } = stepContext(this.transaction, this.step, node.id);
    const context = { self, ids, peers, choose, emit, cut, send, broadcast };
    this.isInHandler = true;
    this.transaction.code = this.transaction.handler = code;
    const result: unknown = handler(me, context);
    expectSynchronous(result, "the handler");
    this.isInHandler = false;
    const after = contentsOf(me);
    if (after !== before) this.transaction.write(node.state, after);
    expectNoDroppedState(result, before, after);
    if (after !== before || this.step.kind === "start") this.enforceBounds(node);
  }

  crash(node: ClusterNode, health: Health, inFlight: InFlight = "any"): void {
    this.transaction.write(node.health as Slot<Health>, health);
    this.transaction.update(node.state, afterCrash({ durable: node.role.durable ?? [], initial: node.state.initial }));
    for (const link of this.topology.links) {
      if (link.ends.to === node.id) this.disturb(link, "lost");
      else if (link.ends.from === node.id) this.disturb(link, inFlight);
    }
  }

  /** Loses what a broken connection loses: any suffix of a queue, or any part of an unordered link. */
  disturb(link: ClusterLink, inFlight: InFlight, atLeastOne = false): boolean {
    const { transaction } = this;
    if (inFlight === "kept") return false;
    if (inFlight === "lost") {
      if (transaction.options.describe) this.step.lost.push(...envelopesOn(transaction, link));
      transaction.write(link.queue, link.queue.initial);
      return true;
    }
    const size = transaction.view(link.queue, queue.size);
    if (size === 0) return false;
    if (this.topology.order !== "fifo") return this.loseAnyPart(link);
    const kept = size - (atLeastOne ? 1 + transaction.fork(size) : transaction.fork(size + 1));
    if (transaction.options.describe) this.step.lost.push(...envelopesOn(transaction, link).slice(kept));
    if (kept < size) transaction.update(link.queue, queue.keepFirst(kept));
    return kept < size;
  }

  /** Lets the observers update the ghost state, and ends the step. */
  finish(): StepRecord {
    for (const observer of this.topology.plan.observers) {
      const before = worldOf(this.topology, this.transaction.before);
      this.transaction.code = observer;
      this.expectGhostInPlace(observer(this.ghost(), this.step, before), "the observer");
    }
    this.openedGhost?.commit(this.transaction);
    return this.step;
  }

  /** Checks the result of code that may change the ghost state. */
  expectGhostInPlace(result: unknown, what: string): void {
    expectSynchronous(result, what);
    if (!isObject(result)) return;
    expectNoDroppedState(result, this.topology.ghost.open(this.transaction.before, false).value(), this.ghost());
  }

  private loseAnyPart(link: ClusterLink): boolean {
    const kept = new Map<queue.Packet, number>();
    let isAnyLost = false;
    for (const [packet, copies] of this.transaction.read(link.queue) as ReadonlyMap<queue.Packet, number>) {
      const lost = this.transaction.fork(copies + 1);
      if (lost < copies) kept.set(packet, copies - lost);
      if (lost > 0) isAnyLost = true;
      if (this.transaction.options.describe) this.step.lost.push(...Array(lost).fill(envelope(link, packet)));
    }
    this.transaction.write(link.queue, kept);
    return isAnyLost;
  }

  private send(from: NodeId, to: NodeId, draft: Typed, channel: string | undefined): void {
    const { topology, transaction } = this;
    expectRoom(this.step.sent, MAX_OUTPUTS, "send");
    const link = topology.link(from, to, channel);
    const message = snapshot(draft);
    if (!handlesType(topology.node(to), message?.type)) throw unhandled(message, `${to} has no`, [topology.node(to)]);
    const tag = snapshot(topology.plan.tagger?.({ from, to, channel: link.ends.channel, message }, this.step));
    const packet = Object.freeze({ message, tag });
    const dropped = this.reasonToDrop(link, message);
    this.step.sent.push(dropped ? { ...envelope(link, packet), dropped } : envelope(link, packet));
    if (dropped) return;
    transaction.update(link.queue, ENQUEUE[topology.order](packet));
    const capacity = topology.plan.network?.capacity;
    if (capacity !== undefined && transaction.view(link.queue, queue.exceeds(capacity))) {
      transaction.cut(capacityBound(capacity));
    }
  }

  private reasonToDrop(link: ClusterLink, message: Typed): Sent["dropped"] {
    const { topology, transaction } = this;
    if (!topology.isUp(transaction, topology.node(link.ends.to))) return "down";
    if (!topology.areConnected(transaction, link.ends.from, link.ends.to)) return "partition";
    const coalesces = topology.plan.network?.coalesce?.includes(message.type);
    return coalesces && transaction.view(link.queue, queue.holdsType(message.type)) ? "coalesced" : undefined;
  }

  private enforceBounds(node: ClusterNode): void {
    for (const [name, bound] of this.topology.plan.nodeBounds) {
      const isWithin = bound[node.roleName];
      if (isWithin) this.transaction.code = isWithin;
      if (isWithin && !expectBoolean(isWithin(this.transaction.read(node.state)), `bound "${name}"`)) {
        this.transaction.cut(name);
      }
    }
  }
}
