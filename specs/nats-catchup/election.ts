/** Raft's elections. The store plays no part in them. */
import type { Handlers } from "everyrun";
import type { Engine } from "./engines.js";
import { positionAt, snapshotIfNone } from "./log.js";
import { appendEntry, observeTerm } from "./replication.js";
import type { Context, Event, Message, Position, Server } from "./state.js";

export function canCampaign(engine: Engine, me: Readonly<Server>): boolean {
  if (me.role === "leader" || me.behind || me.requests > 0) return false;
  return engine.campaignsBeforeApplying || me.queued.length === 0;
}

/** The election timer of a follower whose request for missing entries has stalled. A paused server has no such timer. */
export function canCancelRaftCatchup(me: Readonly<Server>): boolean {
  return me.behind && me.requests === 0;
}

export function cancelRaftCatchup(me: Server): void {
  me.behind = false;
}

export function campaign(me: Server, { self, broadcast }: Context): void {
  me.term += 1;
  me.vote = self;
  me.role = "candidate";
  me.leader = null;
  broadcast({ type: "VOTE_REQUEST", term: me.term, last: positionAt(me) }, "votes");
}

export function electionHandlers(engine: Engine): Handlers<Server, Message, Event> {
  const isUpToDate = (theirs: Position, own: Position): boolean =>
    theirs.term >= own.term && (theirs.index >= own.index || (theirs.term > own.term && !engine.refusesShorterLog));
  return {
    VOTE_REQUEST(me, { term, last }, { from, send, emit }) {
      observeTerm(me, term);
      if (term < me.term || (me.vote !== null && me.vote !== from)) return;
      const own = positionAt(me);
      const grants = isUpToDate(last, own);
      emit({ type: grants ? "vote-granted" : "vote-refused", candidateIndex: last.index, ownIndex: own.index });
      if (!grants) return;
      me.vote = from;
      send(from, { type: "VOTE", term }, "votes");
    },
    // With its own, one vote is a majority of three.
    VOTE(me, { term }, context) {
      if (me.role !== "candidate" || term !== me.term) return;
      me.role = "leader";
      me.leader = context.self;
      context.emit({ type: "elected", term });
      appendEntry(me, context);
      snapshotIfNone(engine, me);
    },
  };
}
