/** What really happened to the votes. Nothing here reads a candidate's counters or its FAIL marks. */
import { type Cluster, type ClusterStep, count, type NodeId, type Placement, type Role, type World } from "everyrun";
import type { Candidate, Decision, Message, Voter } from "./protocol.js";

export type Roles = {
  candidate: Placement & Role<Candidate, Message, Decision>;
  voter: Placement & Role<Voter, Message, Decision>;
};

export interface Ghost {
  /** For each candidate, the voters whose vote in its running election has reached it. */
  votesReceived: Record<NodeId, Set<NodeId>>;
}

/** A reply is tagged with the epoch of the request that it answers. */
export type Tag = { answers: number } | undefined;

export type Election = Cluster<Roles, Ghost, Tag>;
export type ElectionWorld = World<Roles, Ghost, Tag>;
export type ElectionStep = ClusterStep<Roles, Tag>;

export function tagReply(_: unknown, { delivered }: ClusterStep<Roles, unknown>): Tag {
  return delivered && { answers: delivered.message.currentEpoch };
}

export function recordVotes(ghost: Ghost, { delivered, events }: ElectionStep, before: ElectionWorld): void {
  if (delivered?.message.type === "AUTH_ACK" && delivered.tag?.answers === runningEpoch(before, delivered.to)) {
    ghost.votesReceived[delivered.to].add(delivered.from);
  }
  for (const { node, event } of events) {
    const endsElection = event.type !== "nack-counted";
    if (node && endsElection) ghost.votesReceived[node] = new Set();
  }
}

/** The epoch in which a candidate is waiting for votes, if it is. */
export function runningEpoch(world: ElectionWorld, candidate: NodeId): number | null {
  const { state } = world.node("candidate", candidate);
  return state.phase === "sent" ? state.authEpoch : null;
}

/** The voters whose vote in this election has arrived, is on its way, or can still be given. */
export function achievable(world: ElectionWorld, candidate: NodeId, epoch: number): number {
  return count(world.nodes.voter, (voter) => {
    // The links to a crashed voter are empty, so one that is still asked is alive.
    const isAsked = world.link(candidate, voter.id).some(({ message }) => message.currentEpoch === epoch);
    if (isAsked) return voter.state.lastVoteEpoch < epoch && voter.state.currentEpoch <= epoch;
    return (
      world.ghost.votesReceived[candidate].has(voter.id) ||
      world.link(voter.id, candidate).some(({ message, tag }) => message.type === "AUTH_ACK" && tag?.answers === epoch)
    );
  });
}
