/** What publishers are promised, judged against the acknowledgements that they really got. */
import {
  always,
  type ClusterStep,
  type ClusterTransition,
  every,
  everyStep,
  type NodeId,
  type NodeView,
  type Property,
  pure,
  type Role,
  sometimes,
  type World,
} from "everyrun";
import type { Engine } from "./engines.js";
import { entriesAfter } from "./log.js";
import { type Event, FIRST_LEADER, FIRST_MESSAGE, type Message, type Server, type SERVERS } from "./state.js";

interface Ack {
  message: string;
  sequence: number;
  term: number;
}

export interface History {
  /** How many messages have followed the first. */
  published: number;
  acks: Ack[];
  elections: { term: number; winner: NodeId | undefined }[];
}

export type Roles = { server: Role<Server, Message, Event> & { ids: typeof SERVERS } };
export type Cluster = World<Roles, History>;
export type Transition = ClusterTransition<Roles, History>;

export const HEALTHY_HISTORY: History = {
  published: 0,
  acks: [{ message: FIRST_MESSAGE, sequence: 1, term: 1 }],
  elections: [{ term: 1, winner: FIRST_LEADER }],
};

export function record(history: History, { events }: ClusterStep<Roles>): void {
  for (const { node, event } of events) {
    if (event.type === "elected") history.elections.push({ term: event.term, winner: node });
    if (event.type !== "acknowledged") continue;
    const { message, sequence, term } = event;
    const isNew = !history.acks.some((ack) => ack.message === message && ack.sequence === sequence);
    if (isNew) history.acks.push({ message, sequence, term });
  }
}

/** A leader answers for what was acknowledged up to its own term. The message may still be waiting in its log. */
function lostBy({ state }: NodeView<Server>, history: History): Ack | undefined {
  if (state.role !== "leader") return undefined;
  const willStore = ({ message, sequence }: Ack): boolean =>
    state.store.length < sequence &&
    entriesAfter(state, Math.max(state.applied, state.base.index)).some(
      ({ publish }) => publish?.message === message && publish.lseq + 1 === sequence,
    );
  return history.acks.find(
    (ack) => ack.term <= state.term && state.store[ack.sequence - 1] !== ack.message && !willStore(ack),
  );
}

function explainLoss({ nodes, ghost }: Cluster): string {
  const losses = nodes.server.flatMap((leader) => {
    const ack = lostBy(leader, ghost);
    const { term, store } = leader.state;
    return ack
      ? `${ack.message} was acknowledged as sequence ${ack.sequence}, but ${leader.id} leads term ${term} without it: ` +
          `its store holds ${store.join(", ")}, and its log will not add it.`
      : [];
  });
  return losses.join(" ");
}

function repeatedSequence({ events, before }: Transition): string | undefined {
  for (const { node, event } of events) {
    if (event.type !== "acknowledged") continue;
    const earlier = before.ghost.acks.find((ack) => ack.sequence === event.sequence && ack.message !== event.message);
    if (earlier) {
      return `${node} acknowledged ${event.message} as sequence ${event.sequence}, which ${earlier.message} was given in term ${earlier.term}.`;
    }
  }
  return undefined;
}

function secondLeader({ events, before }: Transition): string | undefined {
  for (const { node, event } of events) {
    if (event.type !== "elected") continue;
    const earlier = before.ghost.elections.find(({ term, winner }) => term === event.term && winner !== node);
    if (earlier) return `${node} won term ${event.term}, which ${earlier.winner} had already won.`;
  }
  return undefined;
}

function disagreement({ nodes }: Cluster): string | undefined {
  for (const [position, one] of nodes.server.entries()) {
    for (const other of nodes.server.slice(position + 1)) {
      const [ours, theirs] = [one.state.store, other.state.store];
      const at = ours.findIndex((message, index) => index < theirs.length && theirs[index] !== message);
      if (at >= 0) return `Sequence ${at + 1} is ${ours[at]} on ${one.id} and ${theirs[at]} on ${other.id}.`;
    }
  }
  return undefined;
}

/** Turns a search for a fault, which says what it found, into a predicate and its explanation. */
function never<Subject>(
  find: (subject: Subject) => string | undefined,
  description: string,
): [(subject: Subject) => boolean, { description: string; explain: (subject: Subject) => string }] {
  return [(subject) => find(subject) === undefined, { description, explain: (subject) => find(subject) ?? "" }];
}

function witness(description: string, isIt: (event: Event) => boolean): Property<Cluster, Transition> {
  return sometimes.step(({ events }: Transition) => events.some(({ event }) => isIt(event)), { description });
}

export function properties(engine: Engine): Record<string, Property<Cluster, Transition>> {
  return {
    "acked-messages-survive": always(
      (world: Cluster) =>
        every(
          world.nodes.server,
          pure((server) => lostBy(server, world.ghost) === undefined),
        ),
      { description: "A leader has every message that was acknowledged up to its term", explain: explainLoss },
    ),
    "sequences-never-repeat": everyStep(...never(repeatedSequence, "No sequence is acknowledged for two messages")),
    "replicas-agree": always(...never(disagreement, "No two stores hold different messages at one sequence")),
    "one-leader-per-term": everyStep(...never(secondLeader, "No term is won by two servers")),
    "a-catchup-completes": witness("A store catches up with a snapshot", (event) => event.type === "catchup-completed"),
    ...(engine.maxRequests < Infinity && {
      "a-catchup-gives-up": witness(
        "A catch-up reaches the retry limit",
        (event) => "error" in event && event.error === "too many retries",
      ),
    }),
    "a-new-leader-acknowledges": witness(
      "A message is acknowledged after a change of leader",
      (event) => event.type === "acknowledged" && event.term > 1,
    ),
  };
}
