/** What is compared between the model and the servers. */
import type { Link, Moment, NodeId } from "everyrun";
import type { Packet, Server } from "../state.js";

/** The part of a node's state that a real server tells its clients. */
export interface View extends Pick<Server, "currentEpoch" | "masterOf" | "copiesFrom"> {
  /** Of masters only: on a replica's line, `CLUSTER NODES` prints its master's epoch. */
  epochOf: Record<NodeId, number>;
  slotOwner: NodeId | null;
}

export type Picture = Moment<Server, Packet>;

export function viewOf({ currentEpoch, masterOf, epochOf, slotOwner, copiesFrom }: Server): View {
  const masters = Object.entries(epochOf).filter(([id]) => masterOf[id] === null);
  return { currentEpoch, masterOf, epochOf: Object.fromEntries(masters), slotOwner, copiesFrom };
}

export function messagesOn({ inFlight }: Picture, { from, to, channel }: Link): Picture["inFlight"] {
  return inFlight.filter((message) => message.from === from && message.to === to && message.channel === channel);
}

/** The packets on each link that has some, less the fields that are `ignored`. */
export function viewOfLinks(
  links: readonly Link[],
  packetsOn: (link: Link) => readonly object[],
  ignored: readonly string[],
): Record<string, object[]> {
  const shown = (packet: object): object =>
    Object.fromEntries(Object.entries(packet).filter(([field]) => !ignored.includes(field)));
  return Object.fromEntries(
    links
      .filter((link) => packetsOn(link).length > 0)
      .map((link) => [`${link.from}-to-${link.to}-${link.channel}`, packetsOn(link).map(shown)]),
  );
}

export function describe(id: NodeId, { masterOf, slotOwner, copiesFrom }: View): string {
  const asMaster = `a master with ${slotOwner === id ? "the" : "no"} slots`;
  const copying = copiesFrom === masterOf[id] ? "" : ` that copies from ${copiesFrom ?? "nobody"}`;
  return `${id} is ${masterOf[id] === null ? asMaster : `a replica of ${masterOf[id]}`}${copying}`;
}
