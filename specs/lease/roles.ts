import { type NodeId, protocol, type Role } from "everyrun";

type Message = { type: "ASK"; token: number | null } | { type: "GRANT" } | { type: "WRITE"; token: number | null };
const { role } = protocol<Message>();

interface Grantor {
  promisedTo: NodeId | null;
  /** The highest token that it has granted. */
  token: number;
}

interface Holder {
  phase: "idle" | "asking" | "holding" | "done";
  grants: Set<NodeId>;
  token: number | null;
  writes: number;
}

interface Store {
  /** Whose writes it has accepted, in order. */
  log: NodeId[];
  /** The highest token that it has seen. */
  token: number;
}

export interface HolderSettings {
  readonly trust: number;
  readonly countsFrom: "request" | "grant";
  /** The fencing tokens that it may ask for; none, for a lock without them. */
  readonly tokens: readonly number[];
  /** How often it writes to the store while it holds the lease. */
  readonly writes: number;
}

/** It grants each token once and in rising order. Any two majorities meet, so a later lease has a higher token. */
export const grantor = (promise: number): Role<Grantor, Message> =>
  role({
    init: (): Grantor => ({ promisedTo: null, token: 0 }),
    on: {
      ASK(me, { token }, { from, send, setTimer }) {
        if (me.promisedTo !== null || (token !== null && token <= me.token)) return;
        Object.assign(me, { promisedTo: from, token: token ?? 0 });
        setTimer("promise", promise);
        send(from, { type: "GRANT" });
      },
    },
    timers: { promise: (me) => void (me.promisedTo = null) },
  });

export const holder = ({ trust, countsFrom, tokens, writes }: HolderSettings): Role<Holder, Message> =>
  role({
    init: (): Holder => ({ phase: "idle", grants: new Set(), token: null, writes: 0 }),
    actions: {
      ask: {
        when: (me) => me.phase === "idle",
        run(me, { broadcast, choose, setTimer }) {
          Object.assign(me, { phase: "asking", token: tokens.length > 0 ? choose(tokens) : null });
          setTimer("trust", trust);
          broadcast({ type: "ASK", token: me.token });
        },
      },
      // It looks at the lease, and cannot know whether it was paused just after that.
      write: {
        budget: writes > 0 ? Infinity : 0,
        when: (me) => me.phase === "holding" && me.writes < writes,
        run(me, { send }) {
          me.writes++;
          send("store", { type: "WRITE", token: me.token });
        },
      },
    },
    on: {
      GRANT(me, _, { from, ids, setTimer }) {
        if (me.phase !== "asking" || 2 * me.grants.add(from).size <= ids("grantor").length) return;
        Object.assign(me, { phase: "holding", grants: new Set() });
        if (countsFrom === "grant") setTimer("trust", trust);
      },
    },
    timers: { trust: (me) => void Object.assign(me, { phase: "done", grants: new Set(), token: null, writes: 0 }) },
  });

export const store: Role<Store, Message> = role({
  init: (): Store => ({ log: [], token: 0 }),
  on: {
    WRITE(me, { token }, { from }) {
      if (token !== null && token < me.token) return;
      me.token = token ?? 0;
      if (me.log.at(-1) !== from) me.log.push(from);
    },
  },
});
