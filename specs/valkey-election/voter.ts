/** A primary with slots: `clusterSendFailoverAuthIfNeeded`. */
import { protocol, type Role } from "everyrun";
import type { Engine } from "./engines.js";
import { onlyIf, type Params } from "./params.js";
import { type AuthRequest, type Decision, hearEpoch, type Message, type NackReason, type Voter } from "./protocol.js";

/** Spends the vote of the request's epoch, or says why not. */
export function vote(me: Voter, request: AuthRequest): NackReason | "granted" {
  hearEpoch(me, request.currentEpoch);
  if (request.currentEpoch < me.currentEpoch) return "REQ_EPOCH_OLD";
  if (me.lastVoteEpoch === me.currentEpoch) return "ALREADY_VOTED";
  if (!me.primaryFailed && !request.forceAck) return "PRIMARY_UP";
  me.lastVoteEpoch = me.currentEpoch;
  return "granted";
}

export function voterRole(engine: Engine, { manual, lateFail }: Params): Role<Voter, Message, Decision> {
  return protocol<Message, Decision>().role({
    // A real voter saves both epochs. Here one that crashes never returns, so nothing needs to be durable.
    init: (): Voter => ({ currentEpoch: 0, lastVoteEpoch: 0, primaryFailed: !manual && !lateFail }),
    on: {
      AUTH_REQUEST(me, request, { from, send }) {
        const answer = vote(me, request);
        const header = { currentEpoch: me.currentEpoch };
        if (answer === "granted") send(from, { type: "AUTH_ACK", ...header });
        else send(from, { type: "AUTH_NACK", ...header, ...engine.nackBody(request, answer) });
      },
    },
    actions: {
      markPrimaryFailed: {
        budget: onlyIf(lateFail && !manual),
        fair: "weak",
        when: (me) => !me.primaryFailed,
        run: (me) => void (me.primaryFailed = true),
      },
    },
  });
}
