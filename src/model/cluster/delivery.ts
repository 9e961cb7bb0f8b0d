import { aFairness } from "../action.js";
import { optional } from "../settings.js";
import { newStep } from "../step.js";
import type { Rule } from "../system.js";
import type { Transaction } from "../transaction.js";
import * as queue from "./queue.js";
import { StepRun } from "./step-run.js";
import { type ClusterLink, envelope, type Topology } from "./topology.js";

const head = queue.at(0);
const removeHead = queue.removeAt(0);

export function handlerAction(role: string, type: string): string {
  return `${role} on ${type}`;
}

export function describeLink(topology: Topology, { ends }: ClusterLink): string {
  return `${ends.from} to ${ends.to}${topology.channels.length > 1 ? ` (${ends.channel})` : ""}`;
}

/** Picks any of the different packets on an unordered link. */
export function pickFromBag(transaction: Transaction, link: ClusterLink): queue.Packet | undefined {
  const options = transaction.view(link.queue, queue.distinctSize);
  return options === 0 ? undefined : transaction.view(link.queue, queue.distinctAt(transaction.fork(options)));
}

/** A node that is down needs no test here: its inbound links are emptied, and nothing enters them. */
export function deliveryRule(topology: Topology, link: ClusterLink): Rule {
  const declared = topology.plan.network?.fair;
  const fair = typeof declared === "function" ? declared(link.ends) : declared;
  optional(aFairness)(fair, "the result of network.fair");
  return {
    kind: "deliver",
    key: ["deliver", link.ends],
    title: `delivery from ${describeLink(topology, link)}`,
    fair,
    run(transaction) {
      const packet = topology.order === "fifo" ? transaction.view(link.queue, head) : pickFromBag(transaction, link);
      if (!packet) return undefined;
      if (topology.order === "fifo") transaction.update(link.queue, removeHead);
      if (topology.order === "unordered") transaction.update(link.queue, queue.removeCopy(packet, link.packets));
      if (topology.order !== "duplicating") topology.messageCount.add(transaction, -1);
      const run = startDelivery(topology, transaction, link, packet);
      runHandler(run, topology, transaction, link, packet);
      topology.sweeper?.putToTest(transaction, run.step, link, packet);
      return run.finish();
    },
  };
}

export function startDelivery(
  topology: Topology,
  transaction: Transaction,
  link: ClusterLink,
  packet: queue.Packet,
): StepRun {
  const { id, roleName } = topology.node(link.ends.to);
  const { type } = packet.message;
  const about = { node: id, delivered: envelope(link, transaction.lender.view(packet, link.packets, "delivered")) };
  return new StepRun(topology, transaction, newStep("deliver", type, handlerAction(roleName, type), about));
}

/** Runs the receiver's handler for a packet. */
export function runHandler(
  run: StepRun,
  topology: Topology,
  transaction: Transaction,
  link: ClusterLink,
  packet: queue.Packet,
): void {
  const { from, to, channel } = link.ends;
  const receiver = topology.node(to);
  const { type } = packet.message;
  // The handler gets its own copy, so that it may keep parts of the message and change them.
  const message = transaction.lender.copy(packet.message, link.packets.field("message"), "delivered.message");
  const { on } = receiver.role;
  run.call(receiver, (me, context) => on?.[type]?.(me, message, Object.assign(context, { from, channel })), on?.[type]);
}
