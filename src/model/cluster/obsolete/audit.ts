/**
 * A dropped message is no longer in the state, so no step of the search can show that it still matters. The audit keeps
 * the graph of each node's own steps, and delivers each dropped message in every state that can follow its drop.
 * That graph has more paths than the cluster has, so a reaction raises only a doubt, which the next search settles.
 */
import { AS_INSERTED } from "../../../values/arrangement.js";
import { encodeInOrder } from "../../../values/encode.js";
import { snapshot } from "../../../values/snapshot.js";
import type { ValueOf } from "../../branches.js";
import type { Doubts } from "../../doubts.js";
import { Prober } from "../../prober.js";
import { Reshape } from "../../slots.js";
import { SpecError } from "../../spec-error.js";
import type { Link, NodeId, Sent } from "../../step.js";
import type { System } from "../../system.js";
import type { Transaction } from "../../transaction.js";
import { deliveryOf, handlersOf, startDelivery } from "../delivery.js";
import type { Mark, Packet } from "../queue.js";
import type { Typed } from "../role.js";
import type { ClusterLink, ClusterNode, NodeState, Topology } from "../topology.js";
import { type Claim, coalescingOf, reactionTo, subjectOf } from "./claims.js";
import { type IdleHandling, keyOfHandling, ruleAbout, type Watchers } from "./watchers.js";

const CHECKPOINT_EVERY = 256;

interface LocalState {
  readonly value: NodeState;
  readonly isUp: boolean;
  readonly next: Set<LocalState>;
  /** What could still arrive here, had it not been dropped. */
  readonly awaited: Set<Dropped>;
}

interface Dropped {
  readonly link: ClusterLink;
  readonly packet: Packet;
  readonly mark: Mark;
  /** What to doubt if it matters. */
  readonly subject: string;
  /** For an abandoned request: its sender's states when it was dropped, and the answers that it could draw. */
  readonly abandonedIn: Set<LocalState>;
  readonly answers: Set<Dropped>;
}

interface StepNote {
  readonly node: NodeId;
  readonly wasUp: boolean;
  readonly before: NodeState;
  readonly after: NodeState;
}

interface DropNote {
  readonly ends: Link;
  readonly packet: Packet;
  readonly mark: Claim["kind"];
  readonly subject: string;
  /** The states of the link's ends. Only an abandoned request has its sender's. */
  readonly receiver: NodeState;
  readonly sender: NodeState | undefined;
}

/** A checkpoint stores these. */
export type Note = StepNote | DropNote;

export class DropAudit {
  /** Those that told it something new. */
  readonly notes: Note[] = [];
  private readonly states = new Map<string, LocalState>();
  private readonly messages = new Map<string, Dropped>();
  private readonly pending: [LocalState, Dropped][] = [];
  private prober: Prober | undefined;

  constructor(
    private readonly topology: Topology,
    private readonly doubts: Doubts,
    private readonly watchers: Watchers,
  ) {}

  /** For a step that leaves the node up. */
  noteStep(transaction: Transaction, node: ClusterNode, wasUp: boolean): void {
    this.addStep({
      node: node.id,
      wasUp,
      before: transaction.before.read(node.state),
      after: transaction.read(node.state),
    });
  }

  noteDrop(transaction: Transaction, claim: Claim, { ends }: ClusterLink, packet: Packet): void {
    const receiver = transaction.read(this.topology.node(ends.to).state);
    const sender = claim.kind === "abandoned" ? transaction.read(claim.node.state) : undefined;
    this.addDrop({ ends, packet, mark: claim.kind, subject: subjectOf(claim, packet.message), receiver, sender });
  }

  /** Its values need be no snapshots. */
  recall(note: Note): void {
    const frozen = snapshot(note, undefined, AS_INSERTED);
    if ("node" in frozen) this.addStep(frozen);
    else this.addDrop(frozen);
  }

  /** Checks all that has been noted. Throws `Reshape` at a new doubt. */
  catchUp(system: System): void {
    const prober = (this.prober ??= new Prober(system));
    for (let pair, count = 1; (pair = this.pending.pop()); count++) {
      if (count % CHECKPOINT_EVERY === 0) system.checkpoint?.();
      const [state, dropped] = pair;
      const receiver = this.topology.node(dropped.link.ends.to);
      if (state.isUp) this.deliver(dropped, receiver, state, prober);
      for (const next of state.next) this.reach(next, dropped);
      // A crash empties the inbound links, but a request that is still on its way can be answered after the restart.
      if (state.isUp && dropped.mark === "answer") {
        const crashed = snapshot(receiver.afterCrash.apply(state.value), undefined, receiver.state.place);
        this.reach(this.stateOf(receiver, crashed, false), dropped);
      }
    }
  }

  private addStep(note: StepNote): void {
    const node = this.topology.node(note.node);
    const [from, to] = [this.stateOf(node, note.before, note.wasUp), this.stateOf(node, note.after)];
    if (from.next.has(to)) return;
    this.notes.push(note);
    from.next.add(to);
    for (const dropped of from.awaited) this.reach(to, dropped);
  }

  private addDrop(note: DropNote): void {
    const { topology } = this;
    const { from, to, channel } = note.ends;
    const dropped = this.droppedOf(topology.link(from, to, channel), note.packet, note.mark, note.subject);
    const receiver = this.stateOf(topology.node(to), note.receiver);
    const sender = note.sender && this.stateOf(topology.node(from), note.sender);
    if (!receiver.awaited.has(dropped) || (sender && !dropped.abandonedIn.has(sender))) this.notes.push(note);
    this.reach(receiver, dropped);
    if (!sender) return;
    dropped.abandonedIn.add(sender);
    for (const answer of dropped.answers) this.reach(sender, answer);
  }

  private deliver(dropped: Dropped, receiver: ClusterNode, state: LocalState, prober: Prober): void {
    const { topology } = this;
    const { link, packet, mark, subject } = dropped;
    const valueOf: ValueOf = (slot) => (slot === receiver.state ? state.value : slot.initial);
    const handlings = new Map<string, IdleHandling>();
    const delivery = ruleAbout(topology, "deliver", link, packet, (transaction) => {
      const run = startDelivery(topology, transaction, link, packet);
      handlersOf(topology).run(run, deliveryOf(link, packet));
      const reaction = reactionTo(mark, receiver, run);
      if (reaction) throw new SpecError(`it ${reaction}`);
      // A run that could reorder anything is repeated as a probe, and only that can tell whether it did.
      const reordered = transaction.isRecording ? transaction.rewritten.flatMap((part) => part.reorderings()) : [];
      const handling = { sent: run.step.sent, reordered };
      handlings.set(keyOfHandling(handling), handling);
      return run.step;
    });
    if (prober.evaluate(delivery, valueOf, []).list.some(({ action }) => action === undefined)) {
      this.doubts.suspects.add(subject);
      throw new Reshape();
    }
    for (const handling of handlings.values()) {
      this.refuseIf(subject, this.watchers.noticeOf(link, packet, handling, valueOf, prober));
      for (const answer of handling.sent) this.noteAnswer(dropped, answer as Sent<Typed>);
    }
  }

  private noteAnswer(request: Dropped, { from, to, channel, message, tag }: Sent<Typed>): void {
    this.refuseIf(request.subject, coalescingOf(this.topology, message));
    const link = this.topology.link(from, to, channel);
    const answer = this.droppedOf(link, snapshot({ message, tag }, undefined, link.packets), "answer", request.subject);
    if (request.answers.has(answer)) return;
    request.answers.add(answer);
    for (const sender of request.abandonedIn) this.reach(sender, answer);
  }

  private refuseIf(subject: string, reason: string | undefined): void {
    if (reason === undefined) return;
    this.doubts.refusals.set(subject, reason);
    throw new Reshape();
  }

  private reach(state: LocalState, dropped: Dropped): void {
    if (state.awaited.has(dropped)) return;
    state.awaited.add(dropped);
    this.pending.push([state, dropped]);
  }

  private stateOf(node: ClusterNode, value: NodeState, isUp = true): LocalState {
    const key = `${node.state.label} ${isUp} ${encodeInOrder(value)}`;
    let state = this.states.get(key);
    if (!state) this.states.set(key, (state = { value, isUp, next: new Set(), awaited: new Set() }));
    return state;
  }

  private droppedOf(link: ClusterLink, packet: Packet, mark: Mark, subject: string): Dropped {
    const key = `${link.queue.label} ${mark} ${subject} ${encodeInOrder(packet)}`;
    let dropped = this.messages.get(key);
    if (!dropped) {
      this.messages.set(key, (dropped = { link, packet, mark, subject, abandonedIn: new Set(), answers: new Set() }));
    }
    return dropped;
  }
}
