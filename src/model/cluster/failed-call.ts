/** A call that fails may never arrive. Left on its link, its request would always take effect in the end. */
import { isRemoteCall } from "../live/calls.js";
import type { NodeId } from "../step.js";
import { transform } from "../transform.js";
import * as queue from "./queue.js";
import type { StepRun } from "./step-run.js";

const isRequestOf = ({ message }: queue.Packet, call: string): boolean =>
  isRemoteCall(message) && message.call === call;

const requestOf = transform("requestOf", (held: queue.Queue, call: string) =>
  queue.packetsIn(held).find((packet) => isRequestOf(packet, call)),
);

const positionOfRequest = transform("positionOfRequest", (held: queue.Queue, call: string) =>
  queue.packetsIn(held).findIndex((packet) => isRequestOf(packet, call)),
);

/** Tries both, if the request is still on its way. */
export function loseRequestOrNot(run: StepRun, from: NodeId, [to, call]: readonly [NodeId, string]): void {
  const { topology, transaction } = run;
  const link = topology.link(from, to, undefined);
  const packet = transaction.view(link.queue, requestOf(call));
  if (!packet || transaction.fork(2) === 0) return;
  run.lose(link, packet, topology.order === "fifo" ? transaction.view(link.queue, positionOfRequest(call)) : undefined);
}
