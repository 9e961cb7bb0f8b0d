/** What `network.obsolete` and `network.abandoned` claim, and what would show a claim false. */
import { equalInOrder } from "../../../values/encode.js";
import { format } from "../../../values/format.js";
import type { Link } from "../../step.js";
import type { Mark } from "../queue.js";
import type { Typed } from "../role.js";
import type { ClusterLink, ClusterNode, NodeState, StepSoFar, Topology } from "../topology.js";

/** A predicate on the messages of one link, and the end of the link whose state it is given. */
export interface Claim {
  readonly kind: "obsolete" | "abandoned";
  readonly ends: Link;
  readonly node: ClusterNode;
  readonly predicate: (message: Typed, state: NodeState, link: Link) => unknown;
}

export function claimBy(topology: Topology, kind: Claim["kind"], ends: Link): Claim | undefined {
  const node = topology.node(kind === "obsolete" ? ends.to : ends.from);
  const declared = topology.plan.network?.[kind] ?? {};
  const predicate = typeof declared === "function" ? declared : new Map(Object.entries(declared)).get(node.roleName);
  return predicate && { kind, ends, node, predicate: predicate as Claim["predicate"] };
}

export function claimsOn(topology: Topology, { ends }: ClusterLink): Claim[] {
  return [claimBy(topology, "obsolete", ends) ?? [], claimBy(topology, "abandoned", ends) ?? []].flat();
}

/** Doubts are kept for a whole type and role, which no renaming of nodes changes. */
export function subjectOf({ kind, node }: Claim, { type }: Typed): string {
  return `${type} messages ${kind === "obsolete" ? "to" : "from"} the role ${node.roleName}`;
}

export function coalescingOf(topology: Topology, { type }: Typed): string | undefined {
  if (!topology.plan.network?.coalesce?.includes(type)) return undefined;
  return `${type} is coalesced, so an old one keeps a new one from being sent. Take it out of network.coalesce`;
}

/** What the handler that has just run did and should not have, in words. An abandoned request may be answered. */
export function reactionTo(
  mark: Mark,
  { id, state }: ClusterNode,
  { transaction, step, timing }: StepSoFar,
): string | undefined {
  const after = transaction.read(state);
  if (!equalInOrder(transaction.before.read(state), after)) return `changes ${id} to ${format(after)}`;
  const sent = step.sent.find(({ to }) => mark !== "abandoned" || to !== step.delivered?.from);
  if (sent) return `sends ${format(sent.message)} to ${sent.to}`;
  if (timing?.changedTimer !== undefined) return `sets or clears the timer ${timing.changedTimer}`;
  if (step.events.length > 0) return `emits ${format(step.events[0].event)}`;
  return step.chosen.length > 0 ? "calls choose" : undefined;
}
