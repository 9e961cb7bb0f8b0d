/** Raft's log replication. A paused server takes full part in it. */
import type { DeliveryContext, Handlers } from "everyrun";
import type { Engine } from "./engines.js";
import { entriesAfter, entryAt, lastIndex, positionAt, truncate } from "./log.js";
import type { Context, Entry, Event, Message, Position, Server } from "./state.js";
import { applyStreamEntries, processSnapshot } from "./stream.js";

type Delivery = DeliveryContext<Message, Event>;

/** A follower keeps its known leader through a change of term, until it hears from another. */
export function observeTerm(me: Server, term: number): void {
  if (term <= me.term) return;
  if (me.role === "leader") me.leader = null;
  me.term = term;
  me.vote = null;
  me.role = "follower";
}

export function appendEntry(me: Server, { broadcast }: Context, publish?: Entry["publish"]): void {
  const entry: Entry = { term: me.term, commit: me.commit, ...(publish && { publish }) };
  broadcast({ type: "APPEND", term: me.term, after: positionAt(me), entry });
  me.log.push(entry);
}

/** A leader numbers messages from its own store, or from its own last proposal if that is further on. */
export function propose(me: Server, context: Context, message: string): void {
  const proposed = me.log.map(({ term, publish }) => (term === me.term && publish ? publish.lseq + 1 : 0));
  appendEntry(me, context, { message, lseq: Math.max(me.store.length, ...proposed) });
}

/** Upstream sends one each second and after each commit. Here it may come at any time, and stands for both. */
export function sendHeartbeat(me: Server, { broadcast }: Context): void {
  broadcast({ type: "HEARTBEAT", term: me.term, after: positionAt(me), commit: me.commit });
}

/** Takes the sender as leader, unless its term is over. */
function follow(me: Server, term: number, { from, send }: Delivery): boolean {
  observeTerm(me, term);
  if (term < me.term) send(from, { type: "REJECT", term: me.term });
  if (term < me.term || me.role === "leader") return false;
  me.role = "follower";
  me.leader = from;
  return true;
}

function conflicts(me: Server, { index, term }: Position): boolean {
  return index > me.base.index && index <= lastIndex(me) && entryAt(me, index).term !== term;
}

export function replicationHandlers(engine: Engine): Handlers<Server, Message, Event> {
  /** Stores entries that follow `after`, or asks for what is missing before them. */
  function accept(me: Server, context: Delivery, after: Position, entries: Entry[], commit = 0): void {
    if (conflicts(me, after)) truncate(me, after.index);
    me.behind = after.index > lastIndex(me);
    if (me.behind) return context.send(context.from, { type: "BEHIND", term: me.term, index: lastIndex(me) });
    let { index } = after;
    for (const entry of entries) {
      if (conflicts(me, { index: ++index, term: entry.term })) truncate(me, index);
      if (index > lastIndex(me)) me.log.push(entry);
    }
    me.commit = Math.max(me.commit, commit, ...entries.map((entry) => entry.commit));
    // The leader would ignore a confirmation of what it has already committed.
    if (index > me.commit) context.send(context.from, { type: "CONFIRM", term: me.term, index });
    applyStreamEntries(engine, me, context);
  }

  return {
    APPEND(me, { term, after, entry }, context) {
      if (follow(me, term, context)) accept(me, context, after, [entry]);
    },
    HEARTBEAT(me, { term, after, commit }, context) {
      if (follow(me, term, context)) accept(me, context, after, [], commit);
    },
    // With the leader's own copy, one confirmation is a majority of three.
    CONFIRM(me, { term, index }, context) {
      if (me.role !== "leader" || term !== me.term || index <= me.commit || index > lastIndex(me)) return;
      if (entryAt(me, index).term !== me.term) return;
      me.commit = index;
      applyStreamEntries(engine, me, context);
    },
    REJECT: (me, { term }) => observeTerm(me, term),
    BEHIND(me, { term, index }, { from, send }) {
      if (me.role !== "leader" || term !== me.term || index > lastIndex(me)) return;
      const { snapshot } = me;
      if (index >= me.base.index) {
        send(from, { type: "RESEND", term, after: positionAt(me, index), entries: entriesAfter(me, index) });
      } else if (snapshot && snapshot.index >= me.base.index) {
        send(from, { type: "SNAPSHOT", term, snapshot, entries: entriesAfter(me, snapshot.index) });
      }
    },
    RESEND(me, { term, after, entries }, context) {
      if (me.behind && term === me.term) accept(me, context, after, entries);
    },
    // From here on the log's position vouches for messages that the store does not hold.
    SNAPSHOT(me, { term, snapshot, entries }, context) {
      if (!me.behind || term !== me.term || snapshot.index <= lastIndex(me)) return;
      me.base = { index: snapshot.index, term: snapshot.term };
      me.log = [];
      me.commit = snapshot.index;
      if (engine.resumesCatchup) me.snapshot = { ...snapshot };
      if (me.queued.push(snapshot) === 1) processSnapshot(engine, me, context);
      accept(me, context, me.base, entries);
    },
  };
}
