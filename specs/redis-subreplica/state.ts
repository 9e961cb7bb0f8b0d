/** What a Redis Cluster node keeps and sends. One slot stands for all the slots of the one shard. */
import type { NodeContext, NodeId, NodeIdentity } from "everyrun";

export const NODES = ["A", "B", "C"];
const FIRST_MASTER = "A";

/** A pair of nodes has two connections, one dialled by each. The names are the sender's. */
export const OWN = "own";
export const RETURN = "return";

/** A node's private view of the cluster. Its entry for itself is an entry like any other. */
export interface Server {
  currentEpoch: number;
  lastVoteEpoch: number;
  /** Each node's `slaveof`: null for a master. */
  masterOf: Record<NodeId, NodeId | null>;
  /** Each node's `configEpoch`. */
  epochOf: Record<NodeId, number>;
  slotOwner: NodeId;
  /** `owner_not_claiming_slot`. */
  unclaimed: boolean;
  /** The server whose data it copies, which its entry for itself need not name. */
  copiesFrom: NodeId | null;
  /** `mf_end` and `mf_can_start`. */
  manualFailover: "none" | "waiting" | "can start";
  /** `mf_slave`: the replica for which it has paused writes. */
  pausedFor: NodeId | null;
  /** Its own election, which is kept after a win. */
  election: { epoch: number; hasVote: boolean } | null;
  /** `voted_time`: the masters for one of whose replicas it has voted. */
  votedToReplace: Set<NodeId>;
}

/** What every packet says about its sender. A replica speaks for its master, as it has it on record. */
export interface Header {
  currentEpoch: number;
  configEpoch: number;
  slaveof: NodeId | null;
  slots: boolean;
  /** From a master that has paused writes for a manual failover. */
  paused?: true;
}

/** The body of an UPDATE: what its sender has on record about one node. */
export interface Update {
  node: NodeId;
  configEpoch: number;
}

export type PlainType = "PING" | "PONG" | "MFSTART" | "AUTH_REQUEST" | "AUTH_ACK";
export type Packet = Header & ({ type: PlainType } | { type: "UPDATE"; about: Update });

export type Reason = "slots moved" | "old safeguard" | "new safeguard";

export type Event =
  | { type: "infers a failover"; from: NodeId; to: NodeId }
  | { type: "stale packet"; ignored: boolean }
  | { type: "follows"; master: NodeId; because: Reason }
  | { type: "promoted"; epoch: number }
  | { type: "epoch collision"; with: NodeId };

/** The two changes that PR 15530 made to `clusterProcessPacket`. */
export interface Fixes {
  readonly earlyReturn: boolean;
  readonly safeguard: boolean;
}

/** One turn of a node's event loop. */
export interface Turn extends NodeContext<Packet, Event> {
  readonly me: Server;
  /** `CLUSTER_TODO_BROADCAST_PONG`. */
  willAnnounce: boolean;
}

/** A settled shard. A replica has the epoch 0 for itself, while the others have its master's for it. */
export function initialServer({ self, ids }: NodeIdentity): Server {
  const masterOf = (id: NodeId): NodeId | null => (id === FIRST_MASTER ? null : FIRST_MASTER);
  return {
    currentEpoch: 1,
    lastVoteEpoch: 0,
    masterOf: Object.fromEntries(ids().map((id) => [id, masterOf(id)])),
    epochOf: Object.fromEntries(ids().map((id) => [id, id === self && id !== FIRST_MASTER ? 0 : 1])),
    slotOwner: FIRST_MASTER,
    unclaimed: false,
    copiesFrom: masterOf(self),
    manualFailover: "none",
    pausedFor: null,
    election: null,
    votedToReplace: new Set(),
  };
}

/** `clusterBuildMessageHdr`. */
export function headerOf({ me, self }: Turn): Header {
  const slaveof = me.masterOf[self];
  const speaksFor = slaveof ?? self;
  return {
    currentEpoch: me.currentEpoch,
    configEpoch: me.epochOf[speaksFor],
    slaveof,
    slots: me.slotOwner === speaksFor,
    ...(slaveof === null && me.manualFailover !== "none" && { paused: true }),
  };
}

export function sendPacket(turn: Turn, to: NodeId, type: PlainType, channel: string = OWN): void {
  turn.send(to, { type, ...headerOf(turn) }, channel);
}

/** The channel that leads back along the connection that a packet came in on. */
export function opposite(channel: string): string {
  return channel === OWN ? RETURN : OWN;
}

export function bindSlots(me: Server, owner: NodeId): void {
  me.slotOwner = owner;
  me.unclaimed = false;
}
