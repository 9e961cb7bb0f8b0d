/** The stream layer: applying entries to the store, catching up with a snapshot, and the reset. */
import type { Handlers } from "everyrun";
import type { Engine } from "./engines.js";
import { compact, entryAt, lastIndex, snapshotIfNone } from "./log.js";
import {
  type ApplyError,
  blankMemory,
  blankRaftDirectory,
  type Context,
  type Event,
  type Message,
  type Server,
} from "./state.js";

/** Applies what is committed, unless a snapshot is ahead of it in the queue. */
export function applyStreamEntries(engine: Engine, me: Server, context: Context): void {
  while (me.queued.length === 0 && me.applied < me.commit) {
    const { publish } = entryAt(me, ++me.applied);
    // A sequence that is already taken is skipped without a look at its contents.
    if (!publish || publish.lseq < me.store.length) continue;
    if (publish.lseq > me.store.length) return fail(engine, me, context, "last sequence mismatch");
    const sequence = me.store.push(publish.message);
    if (me.role === "leader") context.emit({ type: "acknowledged", message: publish.message, sequence, term: me.term });
  }
}

/** One round of catching up with the first queued snapshot. */
export function processSnapshot(engine: Engine, me: Server, context: Context): void {
  const { index, last } = me.queued[0];
  if (me.store.length >= last) return leaveSnapshot(engine, me, context);
  if (me.leader === null || me.role === "leader") return fail(engine, me, context, "no leader");
  if (me.requests >= engine.maxRequests) return fail(engine, me, context, "too many retries");
  // Without a limit, the count only says that applying is paused.
  me.requests = engine.maxRequests === Infinity ? 1 : me.requests + 1;
  const request: Message = { type: "SYNC_REQUEST", first: me.store.length + 1, last };
  context.send(me.leader, engine.answersOnlyWhenApplied ? { ...request, minApplied: index } : request, "sync");
}

/** After a stall, or as the first round for a snapshot that was queued at the start. */
export function nextRound(engine: Engine, me: Server, context: Context): void {
  if (me.requests > 0) context.emit({ type: "catchup-stalled" });
  processSnapshot(engine, me, context);
}

function leaveSnapshot(engine: Engine, me: Server, context: Context): void {
  me.applied = me.queued[0].index;
  me.queued.shift();
  me.requests = 0;
  if (me.queued.length > 0) processSnapshot(engine, me, context);
  else applyStreamEntries(engine, me, context);
}

function fail(engine: Engine, me: Server, context: Context, error: ApplyError): void {
  switch (engine.onError[error]) {
    case "drop snapshot":
      context.emit({ type: "snapshot-dropped", error });
      return leaveSnapshot(engine, me, context);
    case "restart Raft node":
      context.emit({ type: "raft-node-restarted", error });
      return startRaftNode(engine, me, context);
    case "delete Raft state":
      context.emit({ type: "raft-state-deleted", error });
      Object.assign(me, blankRaftDirectory());
      return startRaftNode(engine, me, context);
  }
}

/** Rebuilds the memory from the Raft directory, after a crash or a reset. */
export function startRaftNode(engine: Engine, me: Server, context: Context): void {
  Object.assign(me, blankMemory());
  const { snapshot } = me;
  if (snapshot) compact(me, snapshot.index);
  // The position of a snapshot that was never saved is known only from the entries after it.
  if (me.log.length === 0) me.base = { index: snapshot?.index ?? 0, term: snapshot?.term ?? 0 };
  me.applied = me.base.index;
  me.commit = Math.max(me.base.index, ...me.log.map((entry) => entry.commit));
  if (engine.resumesCatchup && snapshot && me.store.length < snapshot.last) me.queued.push({ ...snapshot });
  applyStreamEntries(engine, me, context);
  if (engine.snapshotsAtStart) snapshotIfNone(engine, me);
}

export function catchupHandlers(engine: Engine): Handlers<Server, Message, Event> {
  return {
    SYNC_REQUEST(me, { first, last, minApplied = 0 }, { from, send, emit }) {
      if (me.role !== "leader") return;
      // It will have the messages once it has applied its log.
      if (me.applied < minApplied && lastIndex(me) >= minApplied) return;
      if (engine.stepsDownIfShort && me.store.length < last) {
        me.role = "follower";
        me.leader = null;
        return emit({ type: "stepped-down" });
      }
      send(from, { type: "SYNC_REPLY", first, messages: me.store.slice(first - 1, last) }, "sync");
    },
    // Upstream ignores an answer to an earlier round. Here that is its loss, which the search may always choose.
    SYNC_REPLY(me, { first, messages }, context) {
      if (me.requests === 0 || first !== me.store.length + 1) return;
      me.store.push(...messages);
      const isShort = me.store.length < me.queued[0].last;
      if (isShort && !engine.trustsEndMarker) return processSnapshot(engine, me, context);
      context.emit({ type: isShort ? "catchup-ended-short" : "catchup-completed" });
      leaveSnapshot(engine, me, context);
    },
  };
}
