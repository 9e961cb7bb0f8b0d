import { aFairness } from "../action.js";
import { optional } from "../settings.js";
import { newStep, type NodeId } from "../step.js";
import type { Rule } from "../system.js";
import type { Transaction } from "../transaction.js";
import * as queue from "./queue.js";
import type { LocalCode, Occasion } from "./reactions/local-code.js";
import { react } from "./reactions/reactions.js";
import type { Typed } from "./role.js";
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

function titleOf(topology: Topology, link: ClusterLink): string {
  return `delivery from ${describeLink(topology, link)}`;
}

/** Picks any of the different packets on an unordered link. */
export function pickFromBag(transaction: Transaction, link: ClusterLink): queue.Packet | undefined {
  const options = transaction.view(link.queue, queue.distinctSize);
  return options === 0 ? undefined : transaction.view(link.queue, queue.distinctAt(transaction.fork(options)));
}

/** A node that is down needs no test here: its inbound links are emptied, and nothing enters them. */
export function deliveryRule(topology: Topology, link: ClusterLink, handlers: LocalCode<Delivery>): Rule {
  const declared = topology.plan.network?.fair;
  const fair = typeof declared === "function" ? declared(link.ends) : declared;
  optional(aFairness)(fair, "the result of network.fair");
  return {
    kind: "deliver",
    key: ["deliver", link.ends],
    title: titleOf(topology, link),
    fair,
    run(transaction) {
      if (topology.time?.isPaused(transaction, link.ends.to)) return undefined;
      const packet = topology.order === "fifo" ? transaction.view(link.queue, head) : pickFromBag(transaction, link);
      if (!packet) return undefined;
      if (topology.order === "fifo") transaction.update(link.queue, removeHead);
      if (topology.order === "unordered") transaction.update(link.queue, queue.removeCopy(packet, link.packets));
      if (topology.order !== "duplicating") topology.messageCount.add(transaction, -1);
      const run = startDelivery(topology, transaction, link, packet);
      run.timing?.take(link, packet);
      react(run, handlers, deliveryOf(link, packet));
      topology.sweeper?.putToTest(run, link, packet);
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

export interface Delivery extends Occasion {
  readonly peer: NodeId;
  readonly channel: string;
  readonly message: Typed;
}

export function deliveryOf({ ends }: ClusterLink, { message }: queue.Packet): Delivery {
  return { node: ends.to, peer: ends.from, channel: ends.channel, message };
}

/** The handlers of every node. */
export function handlersOf(topology: Topology): LocalCode<Delivery> {
  const handlerFor = ({ node, message }: Delivery): unknown => topology.node(node).role.on?.[message.type];
  return {
    title: ({ node, peer, channel }) => titleOf(topology, topology.link(peer, node, channel)),
    handlerFor,
    run(run, delivery) {
      const { peer: from, channel } = delivery;
      const receiver = topology.node(delivery.node);
      const { type } = delivery.message;
      // The handler gets its own copy, so that it may keep parts of the message and change them.
      const message = run.transaction.lender.copy(delivery.message, topology.messages, "delivered.message");
      run.call(
        receiver,
        (me, context) => receiver.role.on?.[type]?.(me, message, Object.assign(context, { from, channel })),
        handlerFor(delivery),
      );
      return true;
    },
  };
}
