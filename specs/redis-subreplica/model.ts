/** The shard, its bus, its ping timers and its operator. */
import { type Cluster, cluster, every, type Link, type NodeId, type World } from "everyrun";
import { failoverCommand, type Mode } from "./failover.js";
import { inOneTurn, type ServerRole } from "./server.js";
import { NODES, OWN, RETURN, sendPacket } from "./state.js";

type Roles = { node: ServerRole & { ids: NodeId[] } };
type Ghost = { commandsGiven: number };
export type Shard = World<Roles, Ghost>;
export type ShardModel = Cluster<Roles, Ghost>;

export interface Setup {
  /** The replicas that get `CLUSTER FAILOVER`, in order. */
  readonly candidates: readonly NodeId[];
  readonly mode: Mode;
  /** Whether a command may come before its receiver has heard of the previous promotion. */
  readonly overlap: boolean;
  /** How many pings may be sent while other packets are in flight. Infinity needs a `capacity`. */
  readonly racingPings: number;
  /** A bound: the most packets on one link. Infinity for none. */
  readonly capacity: number;
  readonly losses: number;
}

export interface Pair {
  readonly from: NodeId;
  readonly to: NodeId;
}

export const FAILOVER = "CLUSTER FAILOVER";
export const PAIRS: Pair[] = NODES.flatMap((from) => NODES.filter((to) => to !== from).map((to) => ({ from, to })));
export const LINKS: Link[] = PAIRS.flatMap((pair) => [OWN, RETURN].map((channel) => ({ ...pair, channel })));

export function shard(server: ServerRole, setup: Setup): ShardModel {
  const { candidates, mode, overlap, racingPings, capacity, losses } = setup;
  return (
    cluster({
      roles: { node: { ...server, ids: NODES } },
      network: {
        order: "fifo",
        channels: [OWN, RETURN],
        fair: "weak",
        capacity: capacity === Infinity ? undefined : capacity,
      },
      faults: { losses },
      ghost: { commandsGiven: 0 },
    })
      .environment(FAILOVER, {
        optional: true,
        each: () => [...new Set(candidates)],
        when({ ghost: { commandsGiven }, node }, id) {
          if (candidates[commandsGiven] !== id) return false;
          const master = node("node", id).state.masterOf[id];
          return master !== null && (overlap || commandsGiven === 0 || master === candidates[commandsGiven - 1]);
        },
        run({ ghost, call }, id) {
          ghost.commandsGiven += 1;
          call(
            "node",
            id,
            inOneTurn((turn) => failoverCommand(turn, mode)),
          );
        },
      })
      // These never run out, so the end of a budget cannot be taken for a cluster that is stuck.
      .environment("ping", {
        each: () => PAIRS,
        // The bus is quiet only now and then, so weak fairness would let one pair take every turn.
        fair: "strong",
        when: isQuiet,
        run: ({ call }, { from, to }) => call("node", from, ping(to)),
      })
      .environment("racing ping", {
        optional: true,
        budget: racingPings,
        each: () => PAIRS,
        // A budget is not spent on a ping that the action above would send for nothing.
        when: (world, pair) => (racingPings === Infinity || !isQuiet(world)) && mayPing(world, pair),
        run: ({ call }, { from, to }) => call("node", from, ping(to)),
      })
  );
}

function ping(to: NodeId): ReturnType<typeof inOneTurn> {
  return inOneTurn((turn) => sendPacket(turn, to, "PING"));
}

function isQuiet({ link }: Shard): boolean {
  return every(LINKS, ({ from, to, channel }) => link(from, to, channel).length === 0);
}

/** `clusterCron` skips a peer whose last PING is unanswered, unless writes are paused for that peer. */
function mayPing({ link, node }: Shard, { from, to }: Pair): boolean {
  const exchange = [
    { from, to, channel: OWN, type: "PING" },
    { from: to, to: from, channel: RETURN, type: "PONG" },
  ];
  return (
    node("node", from).state.pausedFor === to ||
    every(exchange, (leg) => link(leg.from, leg.to, leg.channel).every(({ message }) => message.type !== leg.type))
  );
}
