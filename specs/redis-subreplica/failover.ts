/** Manual failover: the command, the pause, the vote and the promotion. */
import type { NodeId } from "everyrun";
import { bindSlots, type Header, opposite, sendPacket, type Server, type Turn } from "./state.js";

export const MODES = ["default", "force", "takeover"] as const;
export type Mode = (typeof MODES)[number];

export function resetManualFailover(me: Server): void {
  me.manualFailover = "none";
  me.pausedFor = null;
}

/** `CLUSTER FAILOVER`, which a master refuses. */
export function failoverCommand(turn: Turn, mode: Mode): void {
  const { me, self } = turn;
  const master = me.masterOf[self];
  if (master === null) return;
  resetManualFailover(me);
  me.manualFailover = mode === "force" ? "can start" : "waiting";
  if (mode === "default") sendPacket(turn, master, "MFSTART");
  if (mode === "takeover") {
    // clusterBumpConfigEpochWithoutConsensus
    if (me.epochOf[self] !== Math.max(me.currentEpoch, ...Object.values(me.epochOf))) {
      me.epochOf[self] = ++me.currentEpoch;
    }
    replaceYourMaster(turn, master);
  }
}

export function pauseForFailover(turn: Turn, from: NodeId, channel: string): void {
  const { me, self } = turn;
  if (me.masterOf[from] !== self) return;
  me.manualFailover = "waiting";
  me.pausedFor = from;
  sendPacket(turn, from, "PING", opposite(channel));
}

/** `clusterHandleManualFailover`. With no writes, a replica is always at its paused master's offset. */
export function noticePause({ me, self }: Turn, from: NodeId, header: Header): void {
  if (header.paused && me.manualFailover === "waiting" && me.masterOf[self] === from) me.manualFailover = "can start";
}

/** `clusterHandleSlaveFailover`. With one shard, one vote is a majority. */
export function advanceFailover(turn: Turn): void {
  const { me, self, peers } = turn;
  const master = me.masterOf[self];
  if (me.manualFailover !== "can start" || master === null || me.slotOwner !== master) return;
  if (me.election === null) {
    const localReplicas = peers().filter((id) => me.masterOf[id] === master || me.masterOf[id] === self);
    for (const id of localReplicas) sendPacket(turn, id, "PONG");
    me.election = { epoch: ++me.currentEpoch, hasVote: false };
    for (const id of peers()) sendPacket(turn, id, "AUTH_REQUEST");
  } else if (me.election.hasVote) {
    me.epochOf[self] = Math.max(me.epochOf[self], me.election.epoch);
    replaceYourMaster(turn, master);
  }
}

/** `clusterSendFailoverAuthIfNeeded`. Every request here is flagged FORCEACK. */
export function voteIfNeeded(turn: Turn, candidate: NodeId, request: Header): void {
  const { me, self } = turn;
  const replaced = me.masterOf[candidate];
  if (me.masterOf[self] !== null || me.slotOwner !== self) return;
  if (request.currentEpoch < me.currentEpoch || me.lastVoteEpoch === me.currentEpoch) return;
  if (replaced === null || me.votedToReplace.has(replaced)) return;
  if (request.slots && !me.unclaimed && me.epochOf[me.slotOwner] > request.configEpoch) return;
  me.lastVoteEpoch = me.currentEpoch;
  me.votedToReplace.add(replaced);
  sendPacket(turn, candidate, "AUTH_ACK");
}

export function countVote({ me }: Turn, voter: NodeId, ack: Header): void {
  const mayVote = me.masterOf[voter] === null && me.slotOwner === voter;
  if (me.election && mayVote && ack.currentEpoch >= me.election.epoch) me.election.hasVote = true;
}

/** `clusterFailoverReplaceYourMaster`. */
function replaceYourMaster(turn: Turn, master: NodeId): void {
  const { me, self } = turn;
  me.masterOf[self] = null;
  me.copiesFrom = null;
  if (me.slotOwner === master) bindSlots(me, self);
  resetManualFailover(me);
  turn.willAnnounce = true;
  turn.emit({ type: "promoted", epoch: me.epochOf[self] });
}
