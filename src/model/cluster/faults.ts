import { snapshot } from "../../values/snapshot.js";
import { budgetOf } from "../action.js";
import type { Slot } from "../slots.js";
import { expectBoolean, SpecError } from "../spec-error.js";
import { newStep, type NodeId, type Step, type StepKind } from "../step.js";
import type { Rule } from "../system.js";
import type { Transaction } from "../transaction.js";
import type { CrashFault, Faults, LinkFault, LossFault, PartitionFault, RestartFault } from "./config.js";
import { describeLink, pickFromBag } from "./delivery.js";
import * as queue from "./queue.js";
import type { Typed } from "./role.js";
import { StepRun } from "./step-run.js";
import { type ClusterLink, type ClusterNode, type Health, type Sides, type Topology } from "./topology.js";

/** Every split in two is tried only up to this many nodes; there are 2^(n-1) of them. */
const MAX_NODES_FOR_ANY_SPLIT = 12;

/** A rule, and the entry of `System.actions` that its steps count toward. */
export type FaultRule = Rule & { readonly action: StepKind; readonly isFiltered?: boolean };

export function faultRules(topology: Topology): FaultRule[] {
  const { losses, resets, crashes, restarts, partitions } = topology.plan.faults ?? {};
  const lower = <Fault extends { budget: number }>(
    fault: number | Fault | undefined,
    rules: (topology: Topology, fault: Fault) => FaultRule[],
  ): FaultRule[] => {
    const full = typeof fault === "number" ? ({ budget: fault } as Fault) : fault;
    return full === undefined || full.budget === 0 ? [] : rules(topology, full);
  };
  return [
    ...lower(losses, lossRules),
    ...lower(resets, resetRules),
    ...lower(crashes, (_, fault) => crashRules(topology, fault, "stopped")),
    ...lower(restarts, restartRules),
    ...lower(partitions, partitionRules),
  ];
}

function strikesNothing(where: string, what: string, topology: Topology, code?: unknown): SpecError {
  const remedy = `The nodes are ${topology.ids().join(", ")}. To switch the fault off, give it a budget of 0.`;
  return new SpecError(`${where} matches no ${what}, so that fault would never be tried. ${remedy}`, { code });
}

export function begin(topology: Topology, transaction: Transaction, kind: StepKind, about: Partial<Step>): StepRun {
  return new StepRun(topology, transaction, newStep(kind, kind, kind, about));
}

/** `strike` takes messages off a link that holds some, and says whether it did. */
function linkFaultRules(
  topology: Topology,
  kind: "lose" | "reset",
  fault: LossFault<Typed>,
  strike: (run: StepRun, transaction: Transaction, link: ClusterLink) => boolean,
): FaultRule[] {
  const budget = budgetOf(topology.slots, ["fault", kind], fault.budget);
  const links = topology.links.filter(
    (link) => !fault.links || expectBoolean(fault.links(link.ends), "a fault's links filter"),
  );
  if (links.length === 0)
    throw strikesNothing(`faults.${kind === "lose" ? "losses" : "resets"}.links`, "link", topology, fault.links);
  const isFiltered = fault.links !== undefined || fault.messages !== undefined;
  return links.map((link) => ({
    kind,
    key: [kind, link.ends],
    title: `${kind === "lose" ? "loss" : "reset"} on the link from ${describeLink(topology, link)}`,
    action: kind,
    isFiltered,
    optional: true,
    run(transaction) {
      if (transaction.view(link.queue, queue.size) === 0 || !budget.isLeft(transaction)) return undefined;
      const run = begin(topology, transaction, kind, { subject: link.ends });
      if (!strike(run, transaction, link)) return undefined;
      budget.spend(transaction);
      return run.finish();
    },
  }));
}

function lossRules(topology: Topology, fault: LossFault<Typed>): FaultRule[] {
  return linkFaultRules(topology, "lose", fault, (run, transaction, link) => {
    const position = topology.order === "fifo" ? transaction.fork(transaction.view(link.queue, queue.size)) : undefined;
    const packet = (
      position === undefined ? pickFromBag(transaction, link) : transaction.view(link.queue, queue.at(position))
    ) as queue.Packet;
    if (fault.messages) {
      transaction.enter(fault.messages, "the messages filter");
      const { message } = transaction.lender.view(packet, link.packets, "lost");
      if (!expectBoolean(fault.messages(message), "it")) return false;
    }
    run.lose(link, packet, position);
    return true;
  });
}

function resetRules(topology: Topology, fault: LinkFault): FaultRule[] {
  return linkFaultRules(topology, "reset", fault, (run, _, link) => run.disturb(link, "any", true));
}

export function targetsOf(
  topology: Topology,
  fault: Pick<CrashFault, "nodes">,
  name: keyof Faults,
): readonly ClusterNode[] {
  if (!fault.nodes) return topology.nodes;
  const named = fault.nodes.flatMap((target) =>
    Object.hasOwn(topology.plan.roles, target) ? topology.ids(target) : [topology.node(target).id],
  );
  if (named.length === 0) throw strikesNothing(`faults.${name}.nodes`, "node", topology);
  return topology.nodes.filter((node) => named.includes(node.id));
}

function crashRules(topology: Topology, fault: CrashFault, health: Health): FaultRule[] {
  const name = health === "stopped" ? "crashes" : "restarts";
  const budget = budgetOf(topology.slots, ["fault", name], fault.budget);
  return targetsOf(topology, fault, name).map((node) => ({
    kind: "crash",
    variant: health,
    key: [`crash ${health}`, node.id],
    title: `the crash of ${node.id}`,
    action: "crash",
    optional: true,
    run(transaction) {
      if (!budget.isLeft(transaction) || !topology.isUp(transaction, node)) return undefined;
      const run = begin(topology, transaction, "crash", { node: node.id, subject: health });
      run.crash(node, health, fault.inFlight);
      budget.spend(transaction);
      return run.finish();
    },
  }));
}

function restartRules(topology: Topology, fault: RestartFault): FaultRule[] {
  const restarts = targetsOf(topology, fault, "restarts").map((node): FaultRule => ({
    kind: "restart",
    key: ["restart", node.id],
    title: `the restart of ${node.id}`,
    action: "restart",
    fair: fault.fair,
    run(transaction) {
      const health = node.health as Slot<Health>;
      if (transaction.read(health) !== "restarting") return undefined;
      const run = begin(topology, transaction, "restart", { node: node.id });
      transaction.write(health, "up");
      if (node.role.recover) run.call(node, node.role.recover);
      return run.finish();
    },
  }));
  return [...crashRules(topology, fault, "restarting"), ...restarts];
}

function partitionRules(topology: Topology, fault: PartitionFault): FaultRule[] {
  const budget = budgetOf(topology.slots, ["fault", "partitions"], fault.budget);
  const slot = topology.partition as Slot<Sides>;
  const splitRule = (sides: NonNullable<Sides>): FaultRule => {
    const [side] = sides;
    const crossing = topology.links.filter(({ ends }) => side.has(ends.from) !== side.has(ends.to));
    return {
      kind: "partition",
      key: ["partition", sides],
      title: `the partition of ${[...side].join(", ")} from the rest`,
      action: "partition",
      optional: true,
      run(transaction) {
        if (!budget.isLeft(transaction) || transaction.read(slot) !== null) return undefined;
        const run = begin(topology, transaction, "partition", { subject: sides });
        transaction.write(slot, sides);
        for (const link of crossing) run.disturb(link, fault.inFlight ?? "any");
        budget.spend(transaction);
        return run.finish();
      },
    };
  };
  const heal: FaultRule = {
    kind: "heal",
    key: ["heal"],
    title: "the healing of the partition",
    action: "heal",
    fair: fault.fair,
    run(transaction) {
      const sides = transaction.read(slot);
      if (sides === null) return undefined;
      transaction.write(slot, null);
      return begin(topology, transaction, "heal", { subject: sides }).finish();
    },
  };
  return [...splitsOf(topology, fault).map(splitRule), ...(fault.heals === false ? [] : [heal])];
}

function splitsOf(topology: Topology, fault: PartitionFault): NonNullable<Sides>[] {
  const all = topology.ids();
  if (!fault.sides && all.length > MAX_NODES_FOR_ANY_SPLIT) {
    throw new SpecError(`With more than ${MAX_NODES_FOR_ANY_SPLIT} nodes, list the partitions to try under "sides".`);
  }
  const subset = (bits: number): NodeId[] => all.filter((_, position) => (bits >> position) & 1);
  const sides = fault.sides ?? Array.from({ length: 2 ** (all.length - 1) - 1 }, (_, index) => subset(index + 1));
  if (fault.sides?.length === 0) throw strikesNothing("faults.partitions.sides", "group", topology);
  const splits = sides.map((listed) => {
    const side = new Set(listed.map((id) => topology.node(id).id));
    const rest = new Set(all.filter((id) => !side.has(id)));
    if (side.size === 0 || rest.size === 0) throw new SpecError("A partition needs at least one node on each side.");
    return new Set([side, rest]);
  });
  return [...snapshot(new Set(splits))];
}
