// A lock service. Clients ask a server for a lock, and give up if the answer is slow. everyrun tries every order in
// which the messages can arrive and the clients can act.
import { always, cluster, count, defineSpec, type NodeId, protocol, type Role, some, sometimes } from "everyrun";

// Every message has a `type`. `attempt` numbers a client's requests.
type Message = { type: "ACQUIRE"; attempt: number } | { type: "GRANT"; attempt: number } | { type: "RELEASE" };

// A node's state is plain data: objects, arrays, Map, Set, strings, numbers and booleans.
interface Server {
  holder: NodeId | null;
}

interface Client {
  phase: "idle" | "waiting" | "holding";
  attempt: number;
}

// An engine is one version of the logic under test. These two differ in one decision.
interface Engine {
  accepts(me: Client, grant: { attempt: number }): boolean;
}

const buggy: Engine = { accepts: (me) => me.phase === "waiting" };
const fixed: Engine = { accepts: (me, grant) => me.phase === "waiting" && grant.attempt === me.attempt };

const server = protocol<Message>().role({
  init: (): Server => ({ holder: null }),
  // A handler for each type of message. It changes `me` in place, and may send.
  on: {
    ACQUIRE(me, { attempt }, { from, send }) {
      if (me.holder !== null) return;
      me.holder = from;
      send(from, { type: "GRANT", attempt });
    },
    RELEASE(me, _message, { from }) {
      if (me.holder === from) me.holder = null;
    },
  },
});

const client = (engine: Engine, attempts: number): Role<Client, Message> =>
  protocol<Message>().role({
    init: (): Client => ({ phase: "idle", attempt: 0 }),
    // Actions are timers and commands. Each may happen at any moment at which `when` is true.
    actions: {
      acquire: {
        when: (me) => me.phase === "idle" && me.attempt < attempts,
        run(me, { send }) {
          me.phase = "waiting";
          me.attempt += 1;
          send("server", { type: "ACQUIRE", attempt: me.attempt });
        },
      },
      // The client is done with the lock, or tired of waiting for it.
      release: {
        when: (me) => me.phase !== "idle",
        run(me, { send }) {
          me.phase = "idle";
          send("server", { type: "RELEASE" });
        },
      },
    },
    on: {
      GRANT(me, grant) {
        if (engine.accepts(me, grant)) me.phase = "holding";
      },
    },
  });

export default defineSpec({
  name: "lock",
  // Try a larger cluster with --set clients=3.
  params: { clients: 2, attempts: 2 },
  // The first engine is the default.
  engines: { fixed, buggy },
  engineDescriptions: {
    fixed: "A client takes only the grant that it last asked for",
    buggy: "A client takes any grant",
  },
  // `everyrun verify` fails unless each engine breaks exactly what is expected of it here.
  scenarios: { "slow-grant": { expect: { buggy: ["one-holder"] } } },
  model: ({ params, engine }) =>
    cluster({
      roles: { server, client: { ...client(engine, params.attempts), count: params.clients, symmetric: true } },
      network: { order: "fifo" },
    }).properties({
      // True in every state that can be reached.
      "one-holder": always(({ nodes }) => count(nodes.client, ({ state }) => state.phase === "holding") <= 1, {
        explain: () => "Two clients hold the lock at once.",
      }),
      // True in some state. A lock that nobody ever got would pass the first property too.
      "lock-is-taken": sometimes(({ nodes }) => some(nodes.client, ({ state }) => state.phase === "holding")),
    }),
});
