/** What must be true of the shard. Chains and disagreement are normal for a moment, so most is judged at rest. */
import { always, atQuiescence, count, every, leadsTo, type NodeId, pure, some, sometimes } from "everyrun";
import type { Mode } from "./failover.js";
import { PAIRS, type Shard, type ShardModel } from "./model.js";
import { NODES, type Server } from "./state.js";

type Properties = Parameters<ShardModel["properties"]>[0];

const view = (shard: Shard, id: NodeId): Readonly<Server> => shard.node("node", id).state;
/** A node's master by its own account, or null if it takes itself for a master. */
const masterOf = (shard: Shard, id: NodeId): NodeId | null => view(shard, id).masterOf[id];
const ownsSlots = (shard: Shard, id: NodeId): boolean => view(shard, id).slotOwner === id;
const asRole = (master: NodeId | null): string => (master === null ? "a master" : `a replica of ${master}`);

/** The lines that `describe` gives for the items, as one text. */
function sentences<T>(items: readonly T[], describe: (item: T) => string | undefined): string {
  return items.flatMap((item) => describe(item) ?? []).join(" ");
}

function chainFrom(shard: Shard, id: NodeId): string | undefined {
  const master = masterOf(shard, id);
  const grandmaster = master && masterOf(shard, master);
  return grandmaster ? `${id} is a replica of ${master}, which is a replica of ${grandmaster}.` : undefined;
}

function roleOf(shard: Shard, id: NodeId): string {
  const { copiesFrom, epochOf } = view(shard, id);
  const master = masterOf(shard, id);
  if (master !== null) return `${id} is a replica of ${master}.`;
  const copying = copiesFrom === null ? "" : `, and still copies from ${copiesFrom}`;
  return `${id} is a master with ${ownsSlots(shard, id) ? "the" : "no"} slots at epoch ${epochOf[id]}${copying}.`;
}

/** How one node's record of another differs from what that one says of itself. Replicas' epochs need not agree. */
function misjudgement(shard: Shard, observer: NodeId, subject: NodeId): string | undefined {
  const [record, truth] = [view(shard, observer), view(shard, subject)];
  const [recorded, own] = [record.masterOf[subject], truth.masterOf[subject]];
  if (recorded !== own) return `${observer} has ${subject} as ${asRole(recorded)}, but it is ${asRole(own)}.`;
  if (record.slotOwner === subject && truth.slotOwner !== subject) {
    return `${observer} has the slots at ${subject}, which has them at ${truth.slotOwner}.`;
  }
  if (own === null && record.epochOf[subject] !== truth.epochOf[subject]) {
    return `${observer} has ${subject} at epoch ${record.epochOf[subject]}, but it is at ${truth.epochOf[subject]}.`;
  }
  return undefined;
}

function strayCopying(shard: Shard, id: NodeId): string | undefined {
  const [master, source] = [masterOf(shard, id), view(shard, id).copiesFrom];
  return master === source ? undefined : `${id} is ${asRole(master)}, but copies from ${source ?? "nobody"}.`;
}

function selfReplication(shard: Shard, id: NodeId): string | undefined {
  return masterOf(shard, id) === id || view(shard, id).copiesFrom === id ? `${id} replicates itself.` : undefined;
}

function replicaWithSlots(shard: Shard, id: NodeId): string | undefined {
  return ownsSlots(shard, id) && masterOf(shard, id) !== null ? `${id} is a replica and owns the slots.` : undefined;
}

function cycleInRecords(shard: Shard, id: NodeId): string | undefined {
  const records = view(shard, id).masterOf;
  const cycle = PAIRS.find(({ from, to }) => records[from] === to && records[to] === from);
  return cycle && `${id} has ${cycle.from} as a replica of ${cycle.to}, and ${cycle.to} as a replica of ${cycle.from}.`;
}

/** The arguments of a property that holds where `fault` finds nothing to say about any node. */
function noNode(
  description: string,
  fault: (shard: Shard, id: NodeId) => string | undefined,
): [(shard: Shard) => boolean, { description: string; explain: (shard: Shard) => string }] {
  return [
    (shard) =>
      every(
        NODES,
        pure((id) => fault(shard, id) === undefined),
      ),
    { description, explain: (shard) => sentences(NODES, (id) => fault(shard, id)) },
  ];
}

const roles = (shard: Shard): string => sentences(NODES, (id) => roleOf(shard, id));
const isLedBy = (shard: Shard, master: NodeId): boolean =>
  every(
    NODES,
    pure((id) => view(shard, id).slotOwner === master && masterOf(shard, id) === (id === master ? null : master)),
  );

export const safety: Properties = {
  "no-replica-of-replica": atQuiescence(...noNode("At rest, every replica's master is a master", chainFrom)),
  "one-master-per-shard": atQuiescence(
    (shard) =>
      count(
        NODES,
        pure((id) => masterOf(shard, id) === null),
      ) === 1 &&
      some(
        NODES,
        pure((id) => masterOf(shard, id) === null && ownsSlots(shard, id)),
      ),
    { description: "At rest there is exactly one master, and it owns the slots", explain: roles },
  ),
  "views-agree": atQuiescence(
    (shard) =>
      every(
        PAIRS,
        pure(({ from, to }) => misjudgement(shard, from, to) === undefined),
      ),
    {
      description: "At rest, all records of roles, masters, slots and masters' epochs agree",
      explain: (shard) => sentences(PAIRS, ({ from, to }) => misjudgement(shard, from, to)),
    },
  ),
  "data-follows-roles": atQuiescence(...noNode("At rest, a node copies from its master and no other", strayCopying)),
  "no-node-replicates-itself": always(
    ...noNode("No node is its own master, which would abort it in clusterSetMaster", selfReplication),
  ),
  "no-replica-owns-slots": always(
    ...noNode("No replica owns slots, which would abort it in either safeguard", replicaWithSlots),
  ),
};

export const noCycle: Properties = {
  "no-cycle-in-records": always(
    ...noNode("Not even for a moment does a node have two nodes as each other's replicas", cycleInRecords),
  ),
};

export function failoverWitness(candidates: readonly NodeId[], mode: Mode): Properties {
  const last = candidates[candidates.length - 1];
  // Its first election has not expired, so it wins on that one's vote, at an epoch too old for the others to follow.
  if (mode !== "takeover" && candidates.indexOf(last) < candidates.length - 1) {
    return {
      "an-old-vote-wins-again": sometimes.step(
        ({ after, events }) =>
          events.some(({ node, event }) => node === last && event.type === "promoted") &&
          after.ghost.commandsGiven === candidates.length,
        { description: `In some run every command is given, and ${last} promotes itself a second time` },
      ),
    };
  }
  return {
    "a-failover-completes": sometimes(
      (shard) => shard.ghost.commandsGiven === candidates.length && isLedBy(shard, last),
      { description: `In some run every command is given, and ${last} is master with the others following it` },
    ),
  };
}

export const safeguardWitness: Properties = {
  "the-safeguard-fires": sometimes.step(
    ({ events }) => events.some(({ event }) => event.type === "follows" && event.because === "new safeguard"),
    { description: "In some run the new safeguard mends a chain" },
  ),
};

export function liveness(candidates: readonly NodeId[]): Properties {
  const candidate = candidates[candidates.length - 1];
  const isAsked = (shard: Shard): boolean => shard.ghost.commandsGiven === candidates.length;
  return {
    "candidate-is-promoted": leadsTo(
      isAsked,
      (shard) => masterOf(shard, candidate) === null && ownsSlots(shard, candidate),
      { description: `After the command, ${candidate} eventually is a master with the slots`, explain: roles },
    ),
    "failover-eventually-completes": leadsTo(isAsked, (shard) => isLedBy(shard, candidate), {
      description: `After the command, both other nodes eventually are replicas of ${candidate}`,
      explain: roles,
    }),
  };
}
