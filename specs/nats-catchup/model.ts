/** Three servers, their timers and their publishers, on a network that fails. */
import {
  cluster,
  type EnvironmentAction,
  type Faults,
  type Model,
  type NodeId,
  protocol,
  pure,
  type Role,
  some,
} from "everyrun";
import { faultsAreAimed, hollowServersWait, isQuiet, networkIsPrompt } from "./assumptions.js";
import { campaign, canCampaign, electionHandlers } from "./election.js";
import type { Engine } from "./engines.js";
import { canSnapshot, installSnapshot, lastIndex } from "./log.js";
import { type Cluster, HEALTHY_HISTORY, type History, properties, record, type Roles } from "./properties.js";
import { propose, replicationHandlers, sendHeartbeat } from "./replication.js";
import {
  blankServer,
  DURABLE,
  type Event,
  healthyServer,
  type Message,
  CHANNELS,
  type Context,
  type Server,
  SERVERS,
} from "./state.js";
import { catchupHandlers, nextRound, startRaftNode } from "./stream.js";

export interface Params {
  /** Messages after the one that is there at the start. */
  readonly publishes: number;
  /** Snapshots that leaders take on the timer. Those of a new leader come on top. */
  readonly snapshots: number;
  /** Campaigns, whether or not they are won. */
  readonly elections: number;
  /** How often a Raft link loses its newest messages. The catch-up's own messages may be lost without limit. */
  readonly resets: number;
  readonly partitions: number;
  readonly restarts: number;
  readonly crashes: number;
  /** Only B and C are cut off, only B restarts, and only A crashes for good. */
  readonly faultsAreAimed: boolean;
  /** How many messages may be in flight at a timer, a publish, a partition or a crash. */
  readonly backlog: number;
  readonly hollowServersWait: boolean;
}

function server(engine: Engine): Role<Server, Message, Event> {
  return protocol<Message, Event>().role({
    init: blankServer,
    durable: DURABLE,
    start: (me, { self }) => void Object.assign(me, healthyServer(self)),
    recover: (me, context) => startRaftNode(engine, me, context),
    on: { ...electionHandlers(engine), ...replicationHandlers(engine), ...catchupHandlers(engine) },
  });
}

/**
 * Each round of a catch-up has a new reply address, so an answer that comes after the stall is as good as lost.
 * The model has only the lost one: a round begins when nothing of the last is in flight.
 */
function canBeginRound(world: Cluster, id: NodeId): boolean {
  const holds = (from: NodeId, to: NodeId, type: Message["type"]): boolean =>
    world.link(from, to, "sync").some(({ message }) => message.type === type);
  return (
    world.node("server", id).state.queued.length > 0 &&
    !some(
      SERVERS,
      pure((peer) => peer !== id && (holds(id, peer, "SYNC_REQUEST") || holds(peer, id, "SYNC_REPLY"))),
    )
  );
}

function faults(params: Params): Faults<Message> {
  const { resets, partitions, restarts, crashes } = params;
  const aim = <Targets>(targets: Targets): Targets | undefined => (params.faultsAreAimed ? targets : undefined);
  return {
    losses: { budget: Infinity, links: ({ channel }) => channel === "sync" },
    resets: { budget: resets, links: ({ channel }) => channel !== "sync" },
    partitions: { budget: partitions, sides: aim([["B"], ["C"]]), inFlight: "lost" },
    restarts: { budget: restarts, nodes: aim(["B"]) },
    crashes: { budget: crashes, nodes: aim(["A"]) },
  };
}

export function natsModel(engine: Engine, params: Params): Model {
  /** Something that a server does by itself. The guard repeats the assumption, since asking first is much cheaper. */
  const timer = (
    isDue: (me: Readonly<Server>, world: Cluster, id: NodeId) => boolean,
    run: (me: Server, context: Context, history: History) => void,
    budget?: number,
  ): EnvironmentAction<Roles, History, undefined, NodeId> => ({
    each: () => SERVERS,
    budget,
    when(world, id) {
      const { up, state } = world.node("server", id);
      return up && isQuiet(world, params.backlog) && isDue(state, world, id);
    },
    run: (world, id) => world.call("server", id, (me, context) => run(me, context, world.ghost)),
  });
  const leads = (me: Readonly<Server>): boolean => me.role === "leader";

  return cluster({
    roles: { server: { ...server(engine), ids: SERVERS } },
    network: { channels: CHANNELS },
    faults: faults(params),
    ghost: HEALTHY_HISTORY,
  })
    .environment(
      "publish",
      timer(
        (me, { ghost }) => leads(me) && ghost.published < params.publishes,
        (me, context, history) => propose(me, context, `m${++history.published + 1}`),
      ),
    )
    .environment("heartbeat", timer(leads, sendHeartbeat))
    .environment(
      "snapshot",
      timer(
        (me) => leads(me) && canSnapshot(me),
        (me) => installSnapshot(engine, me),
        params.snapshots,
      ),
    )
    .environment(
      "campaign",
      timer((me) => canCampaign(engine, me), campaign, params.elections),
    )
    .environment(
      "catch-up round",
      timer(
        (_, world, id) => canBeginRound(world, id),
        (me, context) => nextRound(engine, me, context),
      ),
    )
    .observe(record)
    .assume(networkIsPrompt(params.backlog))
    .assume(params.hollowServersWait ? hollowServersWait : {})
    .assume(params.faultsAreAimed ? faultsAreAimed : {})
    .figures({
      lastIndex: ({ nodes }) => Object.fromEntries(nodes.server.map(({ id, state }) => [id, lastIndex(state)])),
    })
    .properties(properties(engine));
}
