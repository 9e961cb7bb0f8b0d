/** The Raft log. Indexes count from 1, and those up to `base.index` have been compacted away. */
import type { Engine } from "./engines.js";
import type { Entry, Position, Server } from "./state.js";

type Log = Readonly<Pick<Server, "base" | "log">>;

/** Upstream's `pindex`. */
export function lastIndex({ base, log }: Log): number {
  return base.index + log.length;
}

export function entryAt({ base, log }: Log, index: number): Entry {
  return log[index - base.index - 1];
}

export function entriesAfter({ base, log }: Log, index: number): Entry[] {
  return log.slice(index - base.index);
}

/** The position of an index that is in the log or just before it; the last one by default. */
export function positionAt(me: Log, index: number = lastIndex(me)): Position {
  return { index, term: index === me.base.index ? me.base.term : entryAt(me, index).term };
}

/** Drops the entries up to and including `index`. */
export function compact(me: Server, index: number): void {
  if (index > me.base.index) Object.assign(me, { base: positionAt(me, index), log: entriesAfter(me, index) });
}

/** Drops the entries from `index` on. They are committed ones only in a run that has already gone wrong. */
export function truncate(me: Server, index: number): void {
  me.log.length = index - me.base.index - 1;
  me.commit = Math.min(me.commit, index - 1);
  me.applied = Math.min(me.applied, index - 1);
}

/** Whether it has applied an entry that its snapshot does not cover, and is not waiting for messages. */
export function canSnapshot(me: Readonly<Server>): boolean {
  return me.queued.length === 0 && me.applied > (me.snapshot ?? me.base).index;
}

export function installSnapshot(engine: Engine, me: Server): void {
  me.snapshot = { ...positionAt(me, me.applied), last: me.store.length };
  compact(me, me.applied - engine.entriesKept);
}

export function snapshotIfNone(engine: Engine, me: Server): void {
  if (me.snapshot === null && canSnapshot(me)) installSnapshot(engine, me);
}
