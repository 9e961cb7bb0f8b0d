import { AS_INSERTED } from "../../values/arrangement.js";
import type { Place } from "../../values/places.js";
import { suggest } from "../../values/nearest.js";
import { snapshot, snapshotAfter } from "../../values/snapshot.js";
import { expectRoom, MAX_OUTPUTS, stepContext } from "../action.js";
import { expectNoDroppedNodeState, expectNoDroppedState, isCheckedForDrops } from "../dropped-state.js";
import { holdsSorted } from "../lender.js";
import type { Edit } from "../shape.js";
import type { Slot } from "../slots.js";
import { expectBoolean, expectSynchronous, SpecError } from "../spec-error.js";
import { copyOfStep, type NodeId, type Sent, type StepRecord } from "../step.js";
import type { Transaction } from "../transaction.js";
import type { InFlight } from "./config.js";
import * as queue from "./queue.js";
import type { NodeContext, NodeIdentity, Typed } from "./role.js";
import { StepTiming } from "./time/step-timing.js";
import { timerCalls } from "./time/timer-calls.js";
import {
  type ClusterLink,
  type ClusterNode,
  envelope,
  type Health,
  type NodeState,
  type Topology,
} from "./topology.js";
import { envelopesOn, wholeState, worldOf } from "./world.js";

const ENQUEUE = { fifo: queue.append, unordered: queue.addCopy, duplicating: queue.addOnce };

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

/** A value as a link stores it, and as the step shows it: in the order that it was given in, which the link may not keep. */
function copiesOf<T>(given: T, place: Place): [stored: T, shown: T] {
  const stored = snapshot(given, undefined, place);
  return [stored, holdsSorted(stored, place) ? snapshot(given, undefined, AS_INSERTED) : stored];
}

/** What a node's code can do besides changing its state. */
export type Outlet = Omit<NodeContext<Typed, unknown>, keyof NodeIdentity>;

interface Loan {
  readonly node: ClusterNode;
  readonly me: NodeState;
  /** The node's state when the call ended. */
  readonly stored: NodeState;
  readonly hasThrown: boolean;
}

function lostChange({ node, hasThrown }: Loan): SpecError {
  return new SpecError(
    hasThrown
      ? `it caught an error from a call that had changed the state of ${node.id}. Catch it inside the call.`
      : `it changed the state of ${node.id} after its call had ended. Change it inside the call.`,
  );
}

/** One step of a cluster while it runs: the things that handlers, the environment and faults can do in it. */
export class StepRun {
  private ghostEdit: Edit | undefined;
  isInHandler = false;
  /** What the calls of an environment action were handed as `me`, which the action may still hold. */
  private readonly lent: Loan[] = [];

  readonly timing: StepTiming | undefined;

  constructor(
    readonly topology: Topology,
    readonly transaction: Transaction,
    readonly step: StepRecord,
  ) {
    this.timing = topology.time && new StepTiming(topology.time, transaction, step);
  }

  readonly ghost = (): unknown => (this.ghostEdit ??= this.topology.ghost.edit(this.transaction)).value();

  /** Runs a handler on a copy of the node's state. `code` is the user's function, if `handler` only wraps it. */
  call(
    node: ClusterNode,
    handler: (me: NodeState, context: NodeContext<Typed, unknown>) => void,
    code: unknown = handler,
  ): void {
    if (this.isInHandler) throw new SpecError("call was used inside another call. Make them one after the other.");
    const before = this.transaction.read(node.state);
    const me = this.transaction.lender.copy(before, node.state.place, node.state.label);
    const { self, ids, peers } = node.identity;
    const { choose, emit, cut, send, broadcast, setTimer, clearTimer } = this.outletOf(node);
    const context = { self, ids, peers, choose, emit, cut, send, broadcast, setTimer, clearTimer };
    this.isInHandler = true;
    this.transaction.meter?.identify(this.step);
    this.transaction.enter((this.transaction.handler = code));
    let result: unknown;
    try {
      result = handler(this.handOver(me), context);
    } catch (thrown) {
      this.lent.push({ node, me, stored: before, hasThrown: true });
      throw thrown;
    } finally {
      this.isInHandler = false;
    }
    expectSynchronous(result, "the handler");
    const isChanged = this.transaction.replace(node.state, before, me);
    if (this.step.kind === "environment")
      this.lent.push({ node, me, stored: this.transaction.read(node.state), hasThrown: false });
    if (isCheckedForDrops(result, this.transaction)) expectNoDroppedState(result, before, me);
    if (isChanged || this.step.kind === "start") this.enforceBounds(node);
  }

  /** What a node's own code gets for its state. */
  handOver(state: NodeState): NodeState {
    return state;
  }

  outletOf(node: ClusterNode): Outlet {
    const { choose, emit, cut } = stepContext(this.transaction, this.step, node.id);
    const send: Outlet["send"] = (to, message, channel) => this.send(node.id, to, message, channel);
    const broadcast: Outlet["broadcast"] = (message, channel) => {
      for (const { id } of this.receiversOf(node, message)) send(id, message, channel);
    };
    const { setTimer, clearTimer } = timerCalls(node, this.topology.time?.scale, (change) =>
      this.timing?.changeTimer(change),
    );
    return { choose, emit, cut, send, broadcast, setTimer, clearTimer };
  }

  crash(node: ClusterNode, health: Health, inFlight: InFlight = "any"): void {
    this.transaction.write(node.health as Slot<Health>, health);
    this.transaction.update(node.state, node.afterCrash);
    this.transaction.noteRewrittenBy(node.state, node.afterCrash.apply);
    this.timing?.crash(node.id);
    for (const link of this.topology.links) {
      if (link.ends.to === node.id) this.disturb(link, "lost");
      else if (link.ends.from === node.id) this.disturb(link, inFlight);
    }
  }

  /** Loses one packet, which on a FIFO link has a position. */
  lose(link: ClusterLink, packet: queue.Packet, position: number | undefined): void {
    this.transaction.update(
      link.queue,
      position === undefined ? queue.removeCopy(packet, link.packets) : queue.removeAt(position),
    );
    this.topology.messageCount.add(this.transaction, -1);
    this.timing?.lose(link, packet, position);
    this.step.lost.push(envelope(link, packet));
  }

  /** Loses what a broken connection loses: any suffix of a queue, or any part of an unordered link. */
  disturb(link: ClusterLink, inFlight: InFlight, atLeastOne = false): boolean {
    const { transaction } = this;
    if (inFlight === "kept") return false;
    if (inFlight === "lost") {
      if (transaction.options.describe) this.step.lost.push(...envelopesOn(transaction, link));
      this.topology.messageCount.beforeEmptying(transaction, link.queue);
      transaction.write(link.queue, link.queue.initial);
      this.timing?.empty(link);
      return true;
    }
    const size = transaction.view(link.queue, queue.size);
    if (size === 0) return false;
    if (this.topology.order !== "fifo") return this.loseAnyPart(link);
    const kept = size - (atLeastOne ? 1 + transaction.fork(size) : transaction.fork(size + 1));
    if (transaction.options.describe) this.step.lost.push(...envelopesOn(transaction, link).slice(kept));
    if (kept < size) transaction.update(link.queue, queue.keepFirst(kept));
    this.timing?.take(link, undefined, kept, size - kept);
    this.topology.messageCount.add(transaction, kept - size);
    return kept < size;
  }

  /** Lets the observers update the ghost state, and ends the step. */
  finish(): StepRecord {
    const { topology, transaction } = this;
    const { observers } = topology.plan;
    const changed = this.lent.find(({ node, me, stored }) => snapshotAfter(stored, me, node.state.place) !== stored);
    if (changed) throw lostChange(changed);
    if (this.step.sent.length > 0) topology.messageCount.enforceBound(transaction);
    this.timing?.commit();
    if (transaction.options.describe) this.addCaption();
    const ghostWriters = observers.length + Number(this.ghostEdit !== undefined);
    for (const observer of observers) {
      const before = worldOf(topology, transaction.before);
      const after = worldOf(topology, transaction.after(), this.ghost);
      const step = transaction.lender.strict(copyOfStep(this.step), "a step");
      transaction.enter(observer, "an observer");
      this.expectInPlace(observer(this.ghost(), step, before, after), []);
    }
    if (ghostWriters > 1) transaction.enter(undefined, "the ghost state");
    this.ghostEdit?.commit();
    this.topology.sweeper?.sweep(this.transaction, this.step);
    return this.step;
  }

  /** Checks the result of code that may change the ghost state, and these nodes. */
  expectInPlace(result: unknown, nodes: readonly ClusterNode[]): void {
    const { transaction } = this;
    expectSynchronous(result, "it");
    if (!isCheckedForDrops(result, transaction)) return;
    const ghost = [this.topology.ghost.view(transaction.before), this.ghost()] as const;
    expectNoDroppedState(result, ...ghost);
    const states = nodes.map(({ state }) => [transaction.before.read(state), transaction.read(state)] as const);
    expectNoDroppedNodeState(result, states, ghost);
  }

  protected linkFor(from: NodeId, to: NodeId, message: Typed, channel: string | undefined): ClusterLink {
    const link = this.topology.link(from, to, channel);
    const receiver = this.topology.node(to);
    if (!handlesType(receiver, message?.type)) throw unhandled(message, `${to} has no`, [receiver]);
    return link;
  }

  protected receiversOf(sender: ClusterNode, message: Typed): ClusterNode[] {
    const receivers = this.topology.nodes.filter((other) => handlesType(other, message?.type));
    if (receivers.length === 0) throw unhandled(message, "no node has a", this.topology.nodes);
    return receivers.filter((other) => other !== sender);
  }

  private addCaption(): void {
    const { step } = this;
    if (step.node === undefined || (step.kind !== "action" && step.kind !== "timer")) return;
    const { role, state } = this.topology.node(step.node);
    if (role.machinery) step.caption = role.machinery.captionOf(step, this.transaction.before.read(state));
  }

  private loseAnyPart(link: ClusterLink): boolean {
    const kept = new Map<queue.Packet, number>();
    let isAnyLost = false;
    for (const [packet, copies] of this.transaction.read(link.queue) as ReadonlyMap<queue.Packet, number>) {
      const lost = this.transaction.fork(copies + 1);
      if (lost < copies) kept.set(packet, copies - lost);
      if (lost > 0) isAnyLost = true;
      this.timing?.lose(link, packet, 0, lost);
      this.topology.messageCount.add(this.transaction, -lost);
      if (this.transaction.options.describe) this.step.lost.push(...Array(lost).fill(envelope(link, packet)));
    }
    this.transaction.write(link.queue, kept);
    return isAnyLost;
  }

  private send(from: NodeId, to: NodeId, given: Typed, channel: string | undefined): void {
    const { topology, transaction } = this;
    expectRoom(this.step.sent, MAX_OUTPUTS, "send");
    const link = this.linkFor(from, to, given, channel);
    const [stored, message] = copiesOf(given, link.packets.field("message"));
    const [storedTag, tag] = copiesOf(this.tagFor(link, message), link.packets.field("tag"));
    const sent = envelope(link, { message, tag });
    const packet = Object.freeze({ message: stored, tag: storedTag });
    const dropped = this.reasonToDrop(link, message);
    this.step.sent.push(dropped ? { ...sent, dropped } : sent);
    if (dropped) return;
    const capacity = topology.plan.network?.capacity;
    // Asked before the packet is added, the question is the same for every packet. A copy of one that stays takes no room.
    const asksFirst = topology.order !== "duplicating";
    if (asksFirst) this.enforceCapacity(link, capacity, 1);
    topology.messageCount.beforeSending(transaction, link.queue, packet);
    transaction.update(link.queue, ENQUEUE[topology.order](packet, link.packets));
    this.timing?.send(link, packet);
    if (!asksFirst) this.enforceCapacity(link, capacity, 0);
  }

  private enforceCapacity(link: ClusterLink, capacity: number | undefined, coming: number): void {
    if (capacity === undefined || !this.transaction.view(link.queue, queue.exceeds(capacity - coming))) return;
    this.transaction.hasMetFullLink = true;
    this.transaction.cut(capacityBound(capacity));
  }

  private tagFor({ ends }: ClusterLink, message: Typed): unknown {
    const { tagger } = this.topology.plan;
    if (!tagger) return undefined;
    const { code } = this.transaction;
    this.transaction.enter(tagger, "the tagger");
    const tag = tagger({ from: ends.from, to: ends.to, channel: ends.channel, message }, this.step);
    this.transaction.enter(code);
    return tag;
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
      if (!isWithin) continue;
      const { code } = this.transaction;
      this.transaction.enter(isWithin, `bound "${name}"`);
      if (!expectBoolean(isWithin(this.handOver(wholeState(this.transaction, node))), "it")) this.transaction.cut(name);
      this.transaction.enter(code);
    }
  }
}
