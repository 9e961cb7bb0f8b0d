import type { NodeId } from "everyrun";
import type { Server } from "../state.js";

/** The part of a node's state that a real server tells its clients. */
export interface View extends Pick<Server, "currentEpoch" | "masterOf" | "copiesFrom"> {
  /** Of masters only: on a replica's line, `CLUSTER NODES` prints its master's epoch. */
  epochOf: Record<NodeId, number>;
  slotOwner: NodeId | null;
}

export function viewOf({ currentEpoch, masterOf, epochOf, slotOwner, copiesFrom }: Server): View {
  const masters = Object.entries(epochOf).filter(([id]) => masterOf[id] === null);
  return { currentEpoch, masterOf, epochOf: Object.fromEntries(masters), slotOwner, copiesFrom };
}
