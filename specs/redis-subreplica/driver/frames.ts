/** Reads frames of the cluster bus, whose layout is `clusterMsg` in Redis's cluster_legacy.h. */
import type { Socket } from "node:net";
import type { NodeId } from "everyrun";
import type { Header, Packet, PlainType } from "../state.js";

const NAME_LENGTH = 40;
const AT = {
  length: 4,
  type: 12,
  currentEpoch: 16,
  configEpoch: 24,
  sender: 40,
  slots: 80,
  slaveof: 2128,
  messageFlags: 2253,
  updateEpoch: 2256,
  updateNode: 2264,
};
const PAUSED = 1;
const UPDATE = 7;
const PLAIN_TYPES: Partial<Record<number, PlainType>> = {
  0: "PING",
  1: "PONG",
  5: "AUTH_REQUEST",
  6: "AUTH_ACK",
  8: "MFSTART",
};

export interface Frame {
  readonly bytes: Buffer;
  readonly sender: NodeId;
  /** The frame in the model's terms, or just its type if the model has no such packet. */
  readonly packet: Packet | { type: string };
  /** A PING that takes the place of a PONG. */
  readonly isStandIn?: boolean;
}

/** Redis names a node with 40 hex digits. These sort as the model's ids do, which decides epoch collisions. */
export function nameOf(id: NodeId): string {
  return id.toLowerCase().repeat(NAME_LENGTH);
}

export function idOf(name: string): NodeId {
  return name[0].toUpperCase();
}

export function onFrames(socket: Socket, receive: (frame: Frame) => void): void {
  let pending = Buffer.alloc(0);
  socket.on("data", (data: Buffer) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= AT.length + 4) {
      const length = pending.readUInt32BE(AT.length);
      if (pending.toString("latin1", 0, 4) !== "RCmb" || length < AT.updateEpoch) return void socket.destroy();
      if (pending.length < length) return;
      receive(decode(pending.subarray(0, length)));
      pending = pending.subarray(length);
    }
  });
}

function decode(bytes: Buffer): Frame {
  const epochAt = (offset: number): number => Number(bytes.readBigUInt64BE(offset));
  const nodeAt = (offset: number): NodeId => idOf(bytes.toString("latin1", offset, offset + NAME_LENGTH));
  const header: Header = {
    currentEpoch: epochAt(AT.currentEpoch),
    configEpoch: epochAt(AT.configEpoch),
    slaveof: bytes[AT.slaveof] === 0 ? null : nodeAt(AT.slaveof),
    slots: bytes[AT.slots] !== 0,
    ...((bytes[AT.messageFlags] & PAUSED) !== 0 && { paused: true }),
  };
  const code = bytes.readUInt16BE(AT.type);
  const type = PLAIN_TYPES[code];
  const frame = { bytes, sender: nodeAt(AT.sender) };
  if (type) return { ...frame, packet: { type, ...header } };
  if (code !== UPDATE) return { ...frame, packet: { type: `type ${code}` } };
  const about = { node: nodeAt(AT.updateNode), configEpoch: epochAt(AT.updateEpoch) };
  return { ...frame, packet: { type: "UPDATE", ...header, about } };
}
