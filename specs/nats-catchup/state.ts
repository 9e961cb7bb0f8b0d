/** What a server holds, sends and reports. */
import type { NodeContext, NodeId } from "everyrun";

export interface Position {
  index: number;
  term: number;
}

/** It holds no messages, only the sequence of the last one that it covers. */
export interface Snapshot extends Position {
  last: number;
}

export interface Entry {
  term: number;
  /** The leader's commit index when it wrote the entry. A replay commits only this far. */
  commit: number;
  /** `lseq` is the sequence that should come just before the message. A leader's first entry has no message. */
  publish?: { message: string; lseq: number };
}

export interface Server {
  // The Raft directory.
  term: number;
  vote: NodeId | null;
  /** The position just before the log's first entry. */
  base: Position;
  log: Entry[];
  snapshot: Snapshot | null;

  /** The stream store, in a directory of its own. Sequence n is at `store[n - 1]`. */
  store: string[];

  // Memory only.
  role: "follower" | "candidate" | "leader";
  leader: NodeId | null;
  commit: number;
  applied: number;
  /** It has asked the leader for missing entries. */
  behind: boolean;
  /** Snapshots that the store has yet to catch up with. No entry is applied while there is one. */
  queued: Snapshot[];
  /** How often it has asked for the messages of `queued[0]`. Above 0, applying is paused. */
  requests: number;
}

export type Message =
  | { type: "VOTE_REQUEST"; term: number; last: Position }
  | { type: "VOTE"; term: number }
  | { type: "APPEND"; term: number; after: Position; entry: Entry }
  | { type: "HEARTBEAT"; term: number; after: Position; commit: number }
  | { type: "CONFIRM"; term: number; index: number }
  | { type: "REJECT"; term: number }
  | { type: "BEHIND"; term: number; index: number }
  | { type: "RESEND"; term: number; after: Position; entries: Entry[] }
  | { type: "SNAPSHOT"; term: number; snapshot: Snapshot; entries: Entry[] }
  | { type: "SYNC_REQUEST"; first: number; last: number; minApplied?: number }
  | { type: "SYNC_REPLY"; first: number; messages: string[] };

export type ApplyError = "too many retries" | "no leader" | "last sequence mismatch";

export type Event =
  | { type: "elected"; term: number }
  | { type: "vote-granted" | "vote-refused"; candidateIndex: number; ownIndex: number }
  | { type: "acknowledged"; message: string; sequence: number; term: number }
  | { type: "catchup-stalled" | "catchup-completed" | "catchup-ended-short" | "stepped-down" }
  | { type: "raft-state-deleted" | "raft-node-restarted" | "snapshot-dropped"; error: ApplyError };

export type Context = NodeContext<Message, Event>;

export const SERVERS = ["A", "B", "C"] as const;
export const FIRST_LEADER = SERVERS[0];
export const FIRST_MESSAGE = "m1";

/** Log replication, elections and the stream catch-up wait in separate queues, with no order among them. */
export const CHANNELS = ["entries", "votes", "sync"];

export const DURABLE = ["term", "vote", "base", "log", "snapshot", "store"] as const;

/** A server with nothing on disk. A crash returns the fields that are not durable to these values. */
export function blankServer(): Server {
  return { ...blankRaftDirectory(), store: [], ...blankMemory() };
}

export function blankRaftDirectory(): Pick<Server, Exclude<(typeof DURABLE)[number], "store">> {
  return { term: 0, vote: null, base: { index: 0, term: 0 }, log: [], snapshot: null };
}

export function blankMemory(): Omit<Server, (typeof DURABLE)[number]> {
  return { role: "follower", leader: null, commit: 0, applied: 0, behind: false, queued: [], requests: 0 };
}

/** Where every run begins: the first leader's first entry and one message are applied everywhere. */
export function healthyServer(self: NodeId): Server {
  return {
    ...blankServer(),
    term: 1,
    vote: FIRST_LEADER,
    log: [
      { term: 1, commit: 0 },
      { term: 1, commit: 1, publish: { message: FIRST_MESSAGE, lseq: 0 } },
    ],
    store: [FIRST_MESSAGE],
    role: self === FIRST_LEADER ? "leader" : "follower",
    leader: FIRST_LEADER,
    commit: 2,
    applied: 2,
  };
}
