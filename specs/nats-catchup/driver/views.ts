/** What is compared after every step. Terms are not: 2.9.10 lowers a follower's term when it finds itself behind. */
import type { Moment, NodeId, Views } from "everyrun";
import { lastIndex } from "../log.js";
import type { Message, Server } from "../state.js";
import type { Publisher } from "./publisher.js";
import type { RealServer } from "./server.js";
import type { RealCluster } from "./set-up.js";

interface ServerView {
  readonly leader: NodeId | null;
  readonly store: readonly string[];
  /** Log indexes, as the model counts them. */
  readonly lastEntry: number | null;
  readonly snapshot: number | null;
}

export async function viewsOf(
  moment: Moment<Server, Message>,
  real: RealCluster,
  publisher: Publisher,
): Promise<Views> {
  const seen = await Promise.all([...real.servers].map(async ([id, server]) => [id, await realView(server, real)]));
  const expected = [...publisher.expected].filter(([message]) => !publisher.abandoned.has(message));
  return {
    model: {
      ...Object.fromEntries(moment.nodes.map(({ id, state }) => [id, modelView(state)])),
      acknowledged: Object.fromEntries(expected),
    },
    real: { ...Object.fromEntries(seen), acknowledged: Object.fromEntries(publisher.acks) },
  };
}

function modelView(state: Server): ServerView {
  const { leader, store, log, snapshot } = state;
  return { leader, store, lastEntry: log.length > 0 ? lastIndex(state) : null, snapshot: snapshot?.index ?? null };
}

async function realView(server: RealServer, { servers, offset }: RealCluster): Promise<ServerView> {
  const inModel = (index: number | undefined): number | null => (index === undefined ? null : index - offset.index);
  const name = await server.leader();
  const leader = [...servers].find(([, other]) => other.name === name)?.[0] ?? null;
  const { disk } = server;
  return { leader, store: disk.store(), lastEntry: inModel(disk.lastEntry()), snapshot: inModel(disk.snapshot()) };
}
