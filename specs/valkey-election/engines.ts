/** The fast-fail logic as PR 3833 added it, and each later fix as a patch to it. */
import type { NodeId } from "everyrun";
import type { AuthAck, AuthNack, AuthRequest, Candidate, Electorate, NackReason } from "./protocol.js";

export interface Engine {
  /** The body of a NACK. */
  readonly nackBody: (request: AuthRequest, reason: NackReason) => Pick<AuthNack, "reason" | "requestEpoch">;
  readonly isAckForMe: (me: Candidate, ack: AuthAck) => boolean;
  readonly isNackForMe: (me: Candidate, nack: AuthNack) => boolean;
  readonly countsReason: (reason: NackReason) => boolean;
  readonly countAck: (me: Candidate, voter: NodeId) => void;
  /** Returns whether the NACK was counted. */
  readonly countNack: (me: Candidate, voter: NodeId) => boolean;
  /** `max_possible_acks`: the election is reset when this falls below the quorum. */
  readonly bound: (me: Readonly<Candidate>, electorate: Electorate) => number;
  readonly testsBoundIn: "the NACK handler" | "clusterUpdateState";
}

const buggy: Engine = {
  nackBody: (_, reason) => ({ reason }),
  isAckForMe: (me, ack) => ack.currentEpoch >= me.authEpoch,
  isNackForMe: (me, nack) => me.phase === "sent" && nack.currentEpoch >= me.authEpoch,
  countsReason: () => true,
  countAck(me) {
    me.authCount += 1;
  },
  countNack(me, voter) {
    if (me.failed.has(voter)) return false;
    me.nackCount += 1;
    return true;
  },
  bound: (me, { size, failedAtStart }) => size - (failedAtStart + me.failed.size) - me.nackCount,
  testsBoundIn: "the NACK handler",
};

/** valkey#4627, PR 4654: a NACK names the request that it rejects. */
const echoEpoch: Partial<Engine> = {
  nackBody: (request, reason) => ({ reason, requestEpoch: request.currentEpoch }),
  isNackForMe: (me, nack) => me.phase === "sent" && nack.requestEpoch === me.authEpoch,
};

/** valkey#4626, the first draft of PR 4655: one record for each voter, so that none is subtracted wrongly or twice. */
const perVoter: Partial<Engine> = {
  countAck(me, voter) {
    if (me.replies.get(voter) === "ACKED") return;
    me.replies.set(voter, "ACKED");
    me.authCount += 1;
  },
  countNack(me, voter) {
    if (me.replies.has(voter) || me.failed.has(voter)) return false;
    me.replies.set(voter, "NACKED");
    return true;
  },
  bound(me, { size, failedAtStart }) {
    const nacked = [...me.replies.values()].filter((reply) => reply === "NACKED").length;
    const failedWithoutResponse = failedAtStart + [...me.failed].filter((voter) => !me.replies.has(voter)).length;
    return size - nacked - failedWithoutResponse;
  },
};

/** PR 4655 as finished: an ACK needs an open election, and a FAIL mark that follows a NACK can end one. */
const finishedPerVoter: Partial<Engine> = {
  ...perVoter,
  isAckForMe: (me, ack) => me.phase === "sent" && ack.currentEpoch >= me.authEpoch,
  countAck(me, voter) {
    if (me.replies.has(voter)) return;
    me.replies.set(voter, "ACKED");
    me.authCount += 1;
  },
  testsBoundIn: "clusterUpdateState",
};

/** PR 4700: only a reason that shows a lost race counts. */
const filterReasons: Partial<Engine> = {
  countsReason: (reason) => reason === "REQ_EPOCH_OLD" || reason === "ALREADY_VOTED",
};

export const engines = {
  fixed: { ...buggy, ...echoEpoch, ...finishedPerVoter, ...filterReasons },
  buggy,
  "echo-epoch": { ...buggy, ...echoEpoch },
  "per-voter": { ...buggy, ...perVoter },
  "as-proposed": { ...buggy, ...echoEpoch, ...perVoter },
} satisfies Record<string, Engine>;
