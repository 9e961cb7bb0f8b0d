/** A node as a role: `clusterProcessPacket`, then `clusterBeforeSleep`. */
import { type DeliveryContext, type NodeContext, protocol, type Role } from "everyrun";
import { advanceFailover, countVote, noticePause, pauseForFailover, voteIfNeeded } from "./failover.js";
import {
  type Event,
  type Fixes,
  initialServer,
  opposite,
  type Packet,
  sendPacket,
  type Server,
  type Turn,
} from "./state.js";
import { processConfig, processUpdate } from "./topology.js";

export type ServerRole = Role<Server, Packet, Event>;

/** Makes a handler out of some work, followed by what Redis does before its event loop sleeps. */
export function inOneTurn(work: (turn: Turn) => void): (me: Server, context: NodeContext<Packet, Event>) => void {
  return (me, context) => {
    const turn: Turn = { ...context, me, willAnnounce: false };
    work(turn);
    advanceFailover(turn);
    if (turn.willAnnounce) for (const peer of turn.peers()) sendPacket(turn, peer, "PONG");
  };
}

export function server(fixes: Fixes): ServerRole {
  const receive = (me: Server, packet: Packet, context: DeliveryContext<Packet, Event>): void =>
    inOneTurn((turn) => processPacket(turn, packet, context, fixes))(me, context);
  return protocol<Packet, Event>().role({
    init: initialServer,
    on: { PING: receive, PONG: receive, UPDATE: receive, MFSTART: receive, AUTH_REQUEST: receive, AUTH_ACK: receive },
  });
}

function processPacket(
  turn: Turn,
  packet: Packet,
  { from, channel }: DeliveryContext<Packet, Event>,
  fixes: Fixes,
): void {
  const { me } = turn;
  me.currentEpoch = Math.max(me.currentEpoch, packet.currentEpoch);
  // Even when the sender is a replica, and the epoch its master's.
  me.epochOf[from] = Math.max(me.epochOf[from], packet.configEpoch);
  noticePause(turn, from, packet);

  switch (packet.type) {
    case "PING":
      // The answer shows the view from before this packet.
      sendPacket(turn, from, "PONG", opposite(channel));
      return processConfig(turn, from, packet, fixes);
    case "PONG":
      return processConfig(turn, from, packet, fixes);
    case "UPDATE":
      return processUpdate(turn, packet.about);
    case "MFSTART":
      return pauseForFailover(turn, from, channel);
    case "AUTH_REQUEST":
      return voteIfNeeded(turn, from, packet);
    case "AUTH_ACK":
      return countVote(turn, from, packet);
  }
}
