/** A replica that stands for election: `clusterHandleReplicaFailover` and the handlers of the two replies. */
import { type NodeContext, type NodeId, protocol, type Role } from "everyrun";
import type { Engine } from "./engines.js";
import { canBeDelayed, hasBestRanked, onlyIf, type Params } from "./params.js";
import { type Candidate, type Decision, type Electorate, hearEpoch, type Message } from "./protocol.js";

type Context = NodeContext<Message, Decision>;

export function candidateRole(
  engine: Engine,
  electorate: Electorate,
  params: Params,
): Role<Candidate, Message, Decision> {
  const { manual, outranked, timeouts } = params;
  const bestRanked = hasBestRanked(params) ? "candidate1" : null;
  /** A manual failover, or `myselfIsBestRankedReplica`: the request leaves with no delay, and is flagged FORCEACK. */
  const isUrgent = (me: Readonly<Candidate>, self: NodeId): boolean =>
    manual || (self === bestRanked && !(outranked && me.failed.size > 0));
  const bound = (me: Readonly<Candidate>): number => engine.bound(me, electorate);
  const isLost = (me: Readonly<Candidate>): boolean => bound(me) < electorate.quorum;

  function reset(me: Candidate, { emit }: Context): void {
    emit({ type: "reset", epoch: me.authEpoch, bound: bound(me) });
    close(me, "idle");
  }

  /** The ACK count is not zeroed here: what was counted during the delay stays. */
  function requestVotes(me: Candidate, { self, broadcast }: Context): void {
    me.currentEpoch += 1;
    me.authEpoch = me.currentEpoch;
    me.replies.clear();
    me.phase = "sent";
    broadcast({ type: "AUTH_REQUEST", currentEpoch: me.currentEpoch, ...(isUrgent(me, self) && { forceAck: true }) });
  }

  return protocol<Message, Decision>().role({
    init: (): Candidate => ({
      currentEpoch: 0,
      phase: "idle",
      authEpoch: 0,
      authCount: 0,
      nackCount: 0,
      replies: new Map(),
      failed: new Set(),
    }),
    actions: {
      schedule: {
        fair: "weak",
        when: (me) => me.phase === "idle",
        run(me, context) {
          me.authCount = 0;
          me.nackCount = 0;
          me.phase = "delayed";
          if (isUrgent(me, context.self)) requestVotes(me, context);
        },
      },
      requestVotes: {
        budget: onlyIf(canBeDelayed(params)),
        fair: "weak",
        when: (me) => me.phase === "delayed",
        run: requestVotes,
      },
      win: {
        fair: "weak",
        when: (me) => me.phase === "sent" && me.authCount >= electorate.quorum,
        run(me, { emit }) {
          emit({ type: "won", epoch: me.authEpoch });
          close(me, "won");
        },
      },
      // Between its expiry and its retry, a real election handles replies and cannot win. Such a run is here too:
      // the replies come first, `win` is not taken, and the timeout comes last.
      timeout: {
        budget: onlyIf(timeouts),
        fair: "weak",
        when: (me) => me.phase === "sent",
        run(me, { emit }) {
          emit({ type: "timed-out", epoch: me.authEpoch });
          close(me, "idle");
        },
      },
      updateState: {
        budget: onlyIf(engine.testsBoundIn === "clusterUpdateState"),
        fair: "weak",
        when: (me) => me.phase === "sent" && [...me.replies.values()].includes("NACKED") && isLost(me),
        run: reset,
      },
    },
    on: {
      AUTH_ACK(me, ack, { from }) {
        hearEpoch(me, ack.currentEpoch);
        if (engine.isAckForMe(me, ack)) engine.countAck(me, from);
      },
      AUTH_NACK(me, nack, context) {
        hearEpoch(me, nack.currentEpoch);
        if (!engine.isNackForMe(me, nack) || !engine.countsReason(nack.reason)) return;
        if (!engine.countNack(me, context.from)) return;
        context.emit({ type: "nack-counted", epoch: me.authEpoch, bound: bound(me) });
        if (engine.testsBoundIn === "the NACK handler" && isLost(me)) reset(me, context);
      },
    },
  });
}

/**
 * Upstream only zeroes `failover_auth_time`. The tally decides nothing before the next election clears it, so
 * clearing it now changes no behaviour and saves states. `authEpoch` stays, because the ACK handler reads it.
 */
function close(me: Candidate, phase: "idle" | "won"): void {
  me.phase = phase;
  me.authCount = 0;
  me.nackCount = 0;
  me.replies.clear();
}
