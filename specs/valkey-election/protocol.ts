/** The messages and the node state of the election. Names follow src/cluster_legacy.c. */
import type { NodeId } from "everyrun";

export type NackReason = "REQ_EPOCH_OLD" | "ALREADY_VOTED" | "PRIMARY_UP";

/** Every message carries its sender's `currentEpoch`, as the cluster bus header does. */
export type AuthRequest = { type: "AUTH_REQUEST"; currentEpoch: number; forceAck?: true };
export type AuthAck = { type: "AUTH_ACK"; currentEpoch: number };
export type AuthNack = { type: "AUTH_NACK"; currentEpoch: number; reason: NackReason; requestEpoch?: number };
export type Message = AuthRequest | AuthAck | AuthNack;

/** A candidate's decisions about its election in `epoch`. */
export type Decision =
  | { type: "nack-counted"; epoch: number; bound: number }
  | { type: "reset"; epoch: number; bound: number }
  | { type: "timed-out"; epoch: number }
  | { type: "won"; epoch: number };

export interface Voter {
  currentEpoch: number;
  lastVoteEpoch: number;
  /** Whether it has marked the candidates' primary FAIL. */
  primaryFailed: boolean;
}

export interface Candidate {
  currentEpoch: number;
  /** `failover_auth_time` is zero while idle; `failover_auth_sent` tells sent from delayed. */
  phase: "idle" | "delayed" | "sent" | "won";
  /** `failover_auth_epoch` */
  authEpoch: number;
  /** `failover_auth_count` */
  authCount: number;
  /** `failover_auth_nack_count`, in the engines that count. */
  nackCount: number;
  /** `voter_election_state`, in the engines that keep one. A voter that has not replied is absent. */
  replies: Map<NodeId, "ACKED" | "NACKED">;
  /** The voters that it has marked FAIL, apart from its own primary. */
  failed: Set<NodeId>;
}

/** The primaries, as a candidate knows them from the start. */
export interface Electorate {
  readonly size: number;
  readonly quorum: number;
  /** 1 in an automatic failover: the candidate's own primary counts in `size` and is marked FAIL. */
  readonly failedAtStart: number;
}

export function electorateOf(size: number, manual: boolean): Electorate {
  return { size, quorum: Math.floor(size / 2) + 1, failedAtStart: manual ? 0 : 1 };
}

/** What `clusterProcessPacket` does first, even for a message that it then ignores. */
export function hearEpoch(me: { currentEpoch: number }, epoch: number): void {
  if (epoch > me.currentEpoch) me.currentEpoch = epoch;
}
