/** Three servers, their timers and their publishers, on a network that fails. */
import { cluster, type EnvironmentAction, type Faults, type Model, type NodeId, protocol, type Role } from "everyrun";
import { hollowServersWait, isQuiet, networkIsPrompt } from "./assumptions.js";
import { campaign, canCampaign, canCancelRaftCatchup, cancelRaftCatchup, electionHandlers } from "./election.js";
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
  /** How many messages may be in flight at a timer, a publish, a partition or a crash. Infinity for any number. */
  readonly backlog: number;
  /** A bound: the most messages on one link. Infinity for none, which needs a finite `backlog`. */
  readonly capacity: number;
  readonly hollowServersWait: boolean;
}

type Guard = (me: Readonly<Server>) => boolean;

function server(engine: Engine): Role<Server, Message, Event> {
  return protocol<Message, Event>().role({
    init: blankServer,
    durable: DURABLE,
    start: (me, { self }) => void Object.assign(me, healthyServer(self)),
    recover: (me, context) => startRaftNode(engine, me, context),
    on: { ...electionHandlers(engine), ...replicationHandlers(engine), ...catchupHandlers(engine) },
  });
}

function faults({ resets, partitions, restarts, crashes }: Params): Faults<Message> {
  return {
    losses: { budget: Infinity, links: ({ channel }) => channel === "sync" },
    resets: { budget: resets, links: ({ channel }) => channel !== "sync" },
    partitions: { budget: partitions, inFlight: "lost" },
    restarts,
    crashes,
  };
}

export function natsModel(engine: Engine, params: Params): Model {
  /** The guard repeats the assumption on the backlog, since asking first is much cheaper. */
  const when =
    (isDue: Guard) =>
    (world: Cluster, id: NodeId): boolean => {
      const { up, state } = world.node("server", id);
      return up && isQuiet(world, params.backlog) && isDue(state);
    };
  const timer = (
    isDue: Guard,
    fire: (me: Server, context: Context) => void,
    budget?: number,
  ): EnvironmentAction<Roles, History, undefined, NodeId> => ({
    each: () => SERVERS,
    budget,
    when: when(isDue),
    run: ({ call }, id) => call("server", id, fire),
  });
  const leads = (me: Readonly<Server>): boolean => me.role === "leader";

  return cluster({
    roles: { server: { ...server(engine), ids: SERVERS } },
    network: { channels: CHANNELS, capacity: params.capacity === Infinity ? undefined : params.capacity },
    faults: faults(params),
    ghost: HEALTHY_HISTORY,
  })
    .environment("publish", {
      each: () => SERVERS,
      budget: params.publishes,
      when: when(leads),
      run({ call, ghost }, id) {
        const message = `m${++ghost.published + 1}`;
        call("server", id, (me, context) => propose(me, context, message));
      },
    })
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
        (me) => me.queued.length > 0,
        (me, context) => nextRound(engine, me, context),
      ),
    )
    .environment(
      "cancel Raft catch-up",
      timer(canCancelRaftCatchup, cancelRaftCatchup, engine.cancelsRaftCatchup ? Infinity : 0),
    )
    .observe(record)
    .assume(networkIsPrompt(params.backlog))
    .assume(params.hollowServersWait ? hollowServersWait : {})
    .figures({
      lastIndex: ({ nodes }) => Object.fromEntries(nodes.server.map(({ id, state }) => [id, lastIndex(state)])),
    })
    .properties(properties(engine));
}
