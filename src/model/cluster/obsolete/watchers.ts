/** Dropping a message also drops the step that would deliver or lose it. No part of the spec may care about that step. */
import { encodeInOrder } from "../../../values/encode.js";
import type { Branch, ValueOf } from "../../branches.js";
import type { HiddenReordering } from "../../hidden-reordering.js";
import type { Prober } from "../../prober.js";
import { testsIn } from "../../reads.js";
import { describePath } from "../../slots.js";
import { newStep, type Sent } from "../../step.js";
import type { Rule } from "../../system.js";
import { describeLink, startDelivery } from "../delivery.js";
import type { Packet } from "../queue.js";
import { StepRun } from "../step-run.js";
import type { ClusterLink, ClusterNode, Topology } from "../topology.js";

const NOUNS = { deliver: "delivery", lose: "loss", reset: "reset" };

const REMEDY =
  "On such a step, observers, assumptions and properties may read only the step and the receiver, and must change, " +
  "rule out and find nothing. Have them test the step's events or name first";

export function ruleAbout(
  topology: Topology,
  kind: keyof typeof NOUNS,
  link: ClusterLink,
  { message }: Packet,
  run: Rule["run"],
): Rule {
  const title = `the ${NOUNS[kind]} of an idle ${message.type} from ${describeLink(topology, link)}`;
  return { kind, key: [kind, link.ends], title, run };
}

/** All that a handler did with a message that it ignored. */
export interface IdleHandling {
  readonly sent: readonly Sent[];
  /** Where it may have put the same contents in another order, which the stored state does not show. */
  readonly reordered: readonly HiddenReordering[];
}

export function keyOfHandling({ sent, reordered }: IdleHandling): string {
  return encodeInOrder([sent, reordered.map(({ keys }) => keys)]);
}

export class Watchers {
  /** For each message and what it draws, those of its steps in which the receiver's state is read. */
  private readonly open = new Map<string, readonly Rule[]>();

  /** `watched` puts rules under the assumptions and the properties of steps. */
  constructor(
    private readonly topology: Topology,
    private readonly watched: (rules: readonly Rule[]) => readonly Rule[],
  ) {}

  /** Who would take notice, in words. Of the state that `valueOf` gives, only the receiver's part is real. */
  noticeOf(
    link: ClusterLink,
    packet: Packet,
    handling: IdleHandling,
    valueOf: ValueOf,
    prober: Prober,
  ): string | undefined {
    const key = `${link.queue.label} ${encodeInOrder(packet)} ${keyOfHandling(handling)}`;
    const stillOpen: Rule[] = [];
    for (const rule of this.open.get(key) ?? this.watched(this.stepsOf(link, packet, handling))) {
      const [branch] = prober.study(rule, valueOf, []).list;
      const notice = noticeIn(branch, this.topology.node(link.ends.to), prober);
      if (notice) return `${rule.title} is a step, in which ${notice}. ${REMEDY}`;
      if (branch.reads.length > 0) stillOpen.push(rule);
    }
    this.open.set(key, stillOpen);
    return undefined;
  }

  /** Every step that could take the packet off its link, with no handler and no effect. */
  private stepsOf(link: ClusterLink, packet: Packet, { sent, reordered }: IdleHandling): Rule[] {
    const { topology } = this;
    const { path } = topology.node(link.ends.to).state;
    const fates: Sent["dropped"][] = [undefined];
    if (sent.length > 0 && topology.node(link.ends.from).health) fates.push("down");
    if (sent.length > 0 && topology.partition) fates.push("partition");
    const deliveries = fates.map((dropped) =>
      ruleAbout(topology, "deliver", link, packet, (transaction) => {
        const run = startDelivery(topology, transaction, link, packet);
        run.step.sent.push(...sent.map((answer) => (dropped ? { ...answer, dropped } : answer)));
        transaction.rewritten.push({ path, reorderings: () => reordered });
        return run.finish();
      }),
    );
    const { losses, resets } = topology.plan.faults ?? {};
    const faults = (["lose", "reset"] as const).filter((kind) => {
      const fault = kind === "lose" ? losses : resets;
      return typeof fault === "object" ? fault.budget : fault;
    });
    const strikes = faults.map((kind) =>
      ruleAbout(topology, kind, link, packet, (transaction) =>
        new StepRun(topology, transaction, newStep(kind, kind, kind, { subject: link.ends })).finish(),
      ),
    );
    return [...deliveries, ...strikes];
  }
}

function noticeIn(
  { reads, listed, effects, marks, action, error }: Branch,
  receiver: ClusterNode,
  prober: Prober,
): string | undefined {
  // Listing a set that has yet to meet a member reads no slot.
  const parts = [...listed, ...testsIn(reads).map(({ slot }) => slot)];
  const read = parts.find((part) => part !== receiver.state && part !== receiver.health);
  if (read) return `an observer, an assumption or a property reads ${describePath(read.path)}`;
  const [changed] = effects.keys();
  if (changed) return `an observer sets ${describePath(changed.path)}`;
  if (marks.length > 0) return `the search would have ${prober.wordFor(marks[0])}`;
  if (error) return `code fails (${error.message})`;
  return action === undefined ? "an assumption is false" : undefined;
}
