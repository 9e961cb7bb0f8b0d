/**
 * Takes obsolete and abandoned messages off their links at the end of each step. A swept step stands for the step and
 * some idle deliveries, so the search stays within the model's own runs, and within its bounds.
 */
import { equalInOrder } from "../../../values/encode.js";
import { format } from "../../../values/format.js";
import { snapshot } from "../../../values/snapshot.js";
import type { Doubts } from "../../doubts.js";
import { expectBoolean, SpecError } from "../../spec-error.js";
import type { Envelope, Sent, Step } from "../../step.js";
import type { Dropping, System } from "../../system.js";
import type { Transaction } from "../../transaction.js";
import { chain, type Transform, transform } from "../../transform.js";
import * as queue from "../queue.js";
import type { Typed } from "../role.js";
import {
  type ClusterLink,
  type ClusterNode,
  envelope,
  type LinkSweeper,
  type NodeState,
  type StepSoFar,
  type Topology,
} from "../topology.js";
import { shownEnvelope } from "../world.js";
import type { DropAudit, Note } from "./audit.js";
import { type Claim, claimBy, claimsOn, coalescingOf, reactionTo, subjectOf } from "./claims.js";

const head = queue.at(0);

const FALSE_CLAIMS: Record<queue.Mark, readonly [claim: string, remedy: string]> = {
  obsolete: ["was declared obsolete", "network.obsolete must be true only of what the receiver will always ignore"],
  abandoned: [
    "was declared abandoned",
    "network.abandoned must be true only of a request that draws nothing but answers",
  ],
  answer: [
    "answers a request that was declared abandoned",
    "network.abandoned must be true only of a request whose answers the sender will always ignore",
  ],
};

/** Names a claim in a way that renaming nodes carries over. */
type ClaimKey = Pick<Claim, "kind" | "ends">;

type ViewedClaim = Claim & { readonly disowns: Transform; readonly holdsIdle: Transform };

/** The first half of a view that needs a second value. */
const pairedWith = transform("pairedWith", (held: unknown, given: unknown) => [held, given]);

function areTwins(one: queue.Packet, other: queue.Packet): boolean {
  return equalInOrder([one.message, one.tag], [other.message, other.tag]);
}

export class Sweeper implements LinkSweeper, Dropping {
  readonly isOrdered: boolean;
  readonly keepsDelivered: boolean;
  /** Behind the head of a queue a message cannot be delivered at once, so under a bound it must take up its room. */
  private readonly sweepsOnlyHeads: boolean;
  /** The links that may lack a message, be it only the answer to an abandoned one. */
  private readonly claims = new Map<ClusterLink, readonly ViewedClaim[]>();
  private readonly receivers = new Set<ClusterNode>();
  private readonly dropped = new WeakMap<Transaction, Envelope[]>();

  /** These two views spare a tree from branching on a whole link or node, where nothing is to be dropped. */
  private readonly disowns = transform("disowns", ([state, message]: [NodeState, Typed], claim: ClaimKey) =>
    this.mayHold(claim, message, state),
  );
  private readonly holdsIdle = transform("holdsIdle", ([held, state]: [queue.Queue, NodeState], claim: ClaimKey) =>
    queue
      .packetsIn(held)
      .slice(0, this.sweepsOnlyHeads ? 1 : undefined)
      .some(({ message }) => this.mayHold(claim, message, state)),
  );

  constructor(
    private readonly topology: Topology,
    private readonly doubts: Doubts,
    private readonly audit: DropAudit,
  ) {
    const { capacity, maxInFlight } = topology.plan.network ?? {};
    this.isOrdered = topology.order === "fifo";
    this.keepsDelivered = topology.order === "duplicating";
    this.sweepsOnlyHeads = this.isOrdered && (capacity ?? maxInFlight) !== undefined;
    for (const link of topology.links) {
      const { from, to, channel } = link.ends;
      const claims = claimsOn(topology, link).map((claim): ViewedClaim => {
        const key = { kind: claim.kind, ends: claim.ends };
        return { ...claim, disowns: this.disowns(key), holdsIdle: this.holdsIdle(key) };
      });
      if (claims.length === 0 && !claimBy(topology, "abandoned", { from: to, to: from, channel })) continue;
      this.claims.set(link, claims);
      this.receivers.add(topology.node(to));
    }
  }

  check(system: System): void {
    this.audit.catchUp(system);
  }

  get notes(): readonly Note[] {
    return this.audit.notes;
  }

  recall(note: Note): void {
    this.audit.recall(note);
  }

  droppedIn(transaction: Transaction): readonly Envelope[] {
    return this.dropped.get(transaction) ?? [];
  }

  sweep(transaction: Transaction, step: Step): void {
    const { effects } = transaction;
    const changed = new Map<ClusterNode, Transform>();
    for (const node of this.receivers) {
      const isHealthNew = node.health !== undefined && effects.has(node.health);
      if (isHealthNew ? !this.topology.isUp(transaction, node) : !effects.has(node.state)) continue;
      changed.set(node, pairedWith(transaction.read(node.state), node.state.place));
      if (step.kind !== "start") this.audit.noteStep(transaction, node, !isHealthNew);
    }
    for (const [link, claims] of this.claims) {
      const sent = effects.has(link.queue) ? this.sentOn(link, step) : [];
      const mayHaveTwins = this.keepsDelivered && this.doubts.suspects.size > 0 && sent.length > 0;
      const mayHold = (claim: ViewedClaim): boolean => {
        const withState = changed.get(claim.node);
        if (withState) return this.mayHoldOfAny(transaction, claim, link, withState);
        return effects.has(link.queue) && this.mayHoldOfNew(transaction, claim, link, sent);
      };
      if (mayHaveTwins || claims.some(mayHold)) this.sweepLink(transaction, link, claims);
    }
  }

  putToTest(run: StepSoFar, link: ClusterLink, { message, mark }: queue.Packet): void {
    if (!mark) return;
    const { topology } = this;
    const { transaction, step } = run;
    const node = topology.node(link.ends.to);
    const reaction = reactionTo(mark, node, run);
    if (reaction) {
      const [claim, remedy] = FALSE_CLAIMS[mark];
      const state = format(transaction.before.read(node.state));
      throw new SpecError(`${format(message)} ${claim}, but when ${node.id} is ${state} it ${reaction}. ${remedy}.`);
    }
    for (const { from, to, channel, ...sent } of step.sent.filter(({ dropped }) => !dropped)) {
      const back = topology.link(from, to, channel);
      const answer = snapshot({ message: sent.message as Typed, tag: sent.tag }, undefined, back.packets);
      const packets = queue.packetsIn(transaction.read(back.queue));
      const at = packets.findLastIndex((packet) => !packet.mark && areTwins(packet, answer));
      const isMarkedAlready = this.keepsDelivered && packets.some((packet) => packet.mark && areTwins(packet, answer));
      if (!isMarkedAlready) this.refill(transaction, back, packets.with(at, { ...answer, mark: "answer" }));
    }
  }

  expectUnswept(links: readonly ClusterLink[]): void {
    const swept = links.find((link) => this.claims.has(link));
    if (!swept) return;
    const option = `network.${claimBy(this.topology, "obsolete", swept.ends) ? "obsolete" : "abandoned"}`;
    throw new SpecError(
      `it reads the link from ${swept.ends.from} to ${swept.ends.to}, from which ${option} may have dropped messages. ` +
        `Keep what it needs in the ghost state, bound the links in "network", or leave those roles out of ${option}.`,
    );
  }

  private sentOn(link: ClusterLink, { sent }: Step): Sent[] {
    return sent.filter(({ from, to, channel, dropped }) => !dropped && this.topology.link(from, to, channel) === link);
  }

  private mayHoldOfAny(transaction: Transaction, claim: ViewedClaim, link: ClusterLink, withState: Transform): boolean {
    return transaction.view(link.queue, chain(withState, claim.holdsIdle) as Transform<queue.Queue, boolean>);
  }

  private mayHoldOfNew(
    transaction: Transaction,
    claim: ViewedClaim,
    link: ClusterLink,
    sent: readonly Sent[],
  ): boolean {
    const exposed = this.sweepsOnlyHeads ? [transaction.view(link.queue, head) ?? []].flat() : sent;
    const place = link.packets.field("message");
    return exposed.some(({ message }) => {
      const view = chain(pairedWith(snapshot(message, undefined, place), place), claim.disowns);
      return transaction.view(claim.node.state, view as Transform<NodeState, boolean>);
    });
  }

  /** A view has no one to report to. If the predicate is at fault, `sweepLink` meets that again. */
  private mayHold({ kind, ends }: ClaimKey, message: Typed, state: NodeState): boolean {
    try {
      return claimBy(this.topology, kind, ends)?.predicate(message, state, ends) !== false;
    } catch {
      return true;
    }
  }

  private sweepLink(transaction: Transaction, link: ClusterLink, claims: readonly Claim[]): void {
    const packets = queue.packetsIn(transaction.read(link.queue));
    const kept: queue.Packet[] = [];
    for (const packet of packets) {
      const isOpen = !packet.mark && !(this.sweepsOnlyHeads && kept.length > 0);
      if (isOpen && this.keepsDelivered && packets.some((other) => other.mark && areTwins(other, packet))) continue;
      const claim = isOpen && claims.find((one) => this.holds(transaction, one, packet.message));
      if (!claim) kept.push(packet);
      else if (this.doubts.suspects.has(subjectOf(claim, packet.message))) kept.push({ ...packet, mark: claim.kind });
      else this.drop(transaction, claim, link, packet);
    }
    this.refill(transaction, link, kept);
    this.topology.messageCount.add(transaction, kept.length - packets.length);
  }

  private holds(transaction: Transaction, claim: Claim, message: Typed): boolean {
    const { kind, ends, node, predicate } = claim;
    if (!this.topology.isUp(transaction, node)) return false;
    transaction.enter(predicate, `network.${kind}`);
    if (!expectBoolean(predicate(message, transaction.read(node.state), ends), "it")) return false;
    const subject = subjectOf(claim, message);
    const reason = coalescingOf(this.topology, message) ?? this.doubts.refusals.get(subject);
    if (reason) throw new SpecError(`${subject} cannot be dropped: ${reason}, or return false for them.`);
    return true;
  }

  private drop(transaction: Transaction, claim: Claim, link: ClusterLink, packet: queue.Packet): void {
    this.audit.noteDrop(transaction, claim, link, packet);
    if (!transaction.options.describe) return;
    this.dropped.set(transaction, [
      ...this.droppedIn(transaction),
      shownEnvelope(this.topology, envelope(link, packet)),
    ]);
  }

  private refill(transaction: Transaction, link: ClusterLink, packets: readonly queue.Packet[]): void {
    transaction.write(link.queue, this.isOrdered ? packets : queue.bagOf(packets));
  }
}
