/** Raft's election, without a log. */
import { always, cluster, count, defineSpec, every, type NodeId, protocol, type Role, some, sometimes } from "everyrun";

type Message = { type: "REQUEST"; term: number } | { type: "GRANT"; term: number };

interface Server {
  term: number;
  role: "follower" | "candidate" | "leader";
  votedFor: NodeId | null;
  votes: Set<NodeId>;
}

const server = (terms: number): Role<Server, Message> =>
  protocol<Message>().role({
    init: (): Server => ({ term: 0, role: "follower", votedFor: null, votes: new Set() }),
    actions: {
      timeout: {
        fair: "weak",
        when: (me) => me.role !== "leader" && me.term < terms,
        run(me, { self, broadcast }) {
          me.term += 1;
          me.role = "candidate";
          me.votedFor = self;
          me.votes = new Set([self]);
          broadcast({ type: "REQUEST", term: me.term });
        },
      },
    },
    on: {
      REQUEST(me, { term }, { from, send }) {
        if (term > me.term) {
          me.term = term;
          me.role = "follower";
          me.votedFor = null;
          me.votes.clear();
        }
        if (term === me.term && me.votedFor === null) {
          me.votedFor = from;
          send(from, { type: "GRANT", term });
        }
      },
      GRANT(me, { term }, { from, ids }) {
        if (me.role !== "candidate" || term !== me.term) return;
        me.votes.add(from);
        if (2 * me.votes.size > ids().length) me.role = "leader";
      },
    },
  });

export default defineSpec({
  name: "leader-election",
  description: "Raft's leader election, without a log",
  params: { nodes: 3, terms: 2, network: "fifo", drops: 0 },
  ranges: { nodes: { min: 2 }, terms: { min: 1 }, network: ["fifo", "unordered", "duplicating"], drops: { min: 0 } },
  model: ({ params }) =>
    cluster({
      roles: { node: { ...server(params.terms), count: params.nodes, symmetric: true } },
      network: { order: params.network, fair: "weak" },
      faults: { losses: params.drops },
    }).properties({
      "one-leader-per-term": always(({ nodes }) =>
        every(
          nodes.node,
          ({ state: one }) =>
            one.role !== "leader" ||
            count(nodes.node, ({ state: other }) => other.role === "leader" && other.term === one.term) === 1,
        ),
      ),
      "a-leader-is-elected": sometimes(({ nodes }) => some(nodes.node, ({ state }) => state.role === "leader")),
    }),
});
