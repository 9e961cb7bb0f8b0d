/** One Raft server, after Figure 2 of Ongaro and Ousterhout's paper. */
import { count, type NodeId, protocol, type Role } from "everyrun";

/** An entry is just its term: a leader writes at most one at each index, so that says which it is. */
export type Log = number[];

export type Message =
  | { type: "REQUEST_VOTE"; term: number; lastIndex: number; lastTerm: number }
  | { type: "VOTE"; term: number; granted: boolean }
  | { type: "APPEND"; term: number; prevIndex: number; prevTerm: number; entries: Log; commit: number }
  | { type: "APPENDED"; term: number; ok: boolean; match: number };

export interface Commit {
  readonly entries: Log;
  readonly inTerm: number;
}

export interface Server {
  term: number;
  votedFor: NodeId | null;
  log: Log;
  role: "follower" | "candidate" | "leader";
  commit: number;
  votes: Set<NodeId>;
  /** A leader's, for each follower: the next index to send, and the highest that it is known to hold. */
  next: Map<NodeId, number>;
  match: Map<NodeId, number>;
}

export interface Settings {
  readonly servers: number;
  readonly writes: number;
  /** Leaves out heartbeats, refused votes and answers to a stale leader, as if they were always lost. */
  readonly quiet: boolean;
  /** A candidate asks each peer in a step of its own. */
  readonly askEach: boolean;
  /** The mistake of Figure 8. */
  readonly commitsOldTerms: boolean;
}

/** Indexes count from 1. */
function termAt(log: Readonly<Log>, index: number): number {
  return index === 0 ? 0 : log[index - 1];
}

function voteRequestOf({ term, log }: Server): Message {
  return { type: "REQUEST_VOTE", term, lastIndex: log.length, lastTerm: termAt(log, log.length) };
}

function stepDown(me: Server): void {
  me.role = "follower";
  me.votes.clear();
  me.next.clear();
  me.match.clear();
}

function catchUpWith(me: Server, term: number): void {
  if (term <= me.term) return;
  me.term = term;
  me.votedFor = null;
  stepDown(me);
}

export function server({ servers, writes, quiet, askEach, commitsOldTerms }: Settings): Role<Server, Message, Commit> {
  const isMajority = (size: number): boolean => 2 * size > servers;
  return protocol<Message, Commit>().role({
    init: (): Server => ({
      term: 0,
      votedFor: null,
      log: [],
      role: "follower",
      commit: 0,
      votes: new Set(),
      next: new Map(),
      match: new Map(),
    }),
    durable: ["term", "votedFor", "log"],
    actions: {
      timeout: {
        when: (me) => me.role !== "leader",
        run(me, { self, broadcast }) {
          catchUpWith(me, me.term + 1);
          me.role = "candidate";
          me.votedFor = self;
          me.votes.add(self);
          if (!askEach) broadcast(voteRequestOf(me));
        },
      },
      ...(askEach && {
        ask: {
          each: ({ peers }) => peers(),
          when: (me, { peer }) => me.role === "candidate" && !me.votes.has(peer),
          run: (me, { peer, send }) => send(peer, voteRequestOf(me)),
        },
      }),
      write: { budget: writes, when: (me) => me.role === "leader", run: (me) => void me.log.push(me.term) },
      replicate: {
        each: ({ peers }) => peers(),
        when: (me, { peer }) => me.role === "leader" && !(quiet && me.match.get(peer) === me.log.length),
        run({ term, log, next, commit }, { peer, send }) {
          const prevIndex = (next.get(peer) ?? 1) - 1;
          const entries = log.slice(prevIndex, prevIndex + 1);
          send(peer, { type: "APPEND", term, prevIndex, prevTerm: termAt(log, prevIndex), entries, commit });
        },
      },
    },
    on: {
      REQUEST_VOTE(me, { term, lastIndex, lastTerm }, { from, send }) {
        catchUpWith(me, term);
        const isUpToDate = (lastTerm - termAt(me.log, me.log.length) || lastIndex - me.log.length) >= 0;
        const granted = term === me.term && isUpToDate && (me.votedFor ?? from) === from;
        if (granted) me.votedFor = from;
        if (granted || !quiet) send(from, { type: "VOTE", term: me.term, granted });
      },
      VOTE(me, { term, granted }, { from, peers }) {
        catchUpWith(me, term);
        if (me.role !== "candidate" || term < me.term || !granted) return;
        if (!isMajority(me.votes.add(from).size)) return;
        me.role = "leader";
        me.votes.clear();
        me.next = new Map(peers().map((peer) => [peer, me.log.length + 1]));
        me.match = new Map(peers().map((peer) => [peer, 0]));
      },
      APPEND(me, { term, prevIndex, prevTerm, entries, commit }, { from, send }) {
        catchUpWith(me, term);
        if (term === me.term) stepDown(me);
        else if (quiet) return;
        if (term < me.term || termAt(me.log, prevIndex) !== prevTerm) {
          return send(from, { type: "APPENDED", term: me.term, ok: false, match: 0 });
        }
        for (const [offset, entry] of entries.entries()) {
          if (me.log[prevIndex + offset] !== entry) me.log.splice(prevIndex + offset, Infinity, entry);
        }
        const match = prevIndex + entries.length;
        me.commit = Math.max(me.commit, Math.min(commit, match));
        send(from, { type: "APPENDED", term, ok: true, match });
      },
      APPENDED(me, { term, ok, match }, { from, emit }) {
        catchUpWith(me, term);
        if (me.role !== "leader" || term < me.term) return;
        const held = Math.max(me.match.get(from) ?? 0, match);
        me.match.set(from, held);
        me.next.set(from, Math.max(held + 1, ok ? 0 : (me.next.get(from) ?? 1) - 1));
        for (let index = me.log.length; index > me.commit; index--) {
          const isReplicated = isMajority(1 + count(me.match.values(), (other) => other >= index));
          if (!isReplicated || (termAt(me.log, index) < term && !commitsOldTerms)) continue;
          me.commit = index;
          emit({ entries: me.log.slice(0, index), inTerm: term });
        }
      },
    },
  });
}
