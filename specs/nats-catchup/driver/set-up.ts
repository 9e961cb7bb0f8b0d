/** Brings three real servers into the healthy state where every run of the model begins. */
import type { Lab, NodeId } from "everyrun";
import { lastIndex } from "../log.js";
import { FIRST_LEADER, FIRST_MESSAGE, healthyServer, SERVERS } from "../state.js";
import { type Connect, RealServer } from "./server.js";
import { Traffic } from "./traffic.js";
import { type Offset, STREAM, SUBJECT } from "./wire.js";

export interface RealCluster {
  /** Whichever server won the first election plays the model's first leader. */
  readonly servers: ReadonlyMap<NodeId, RealServer>;
  readonly traffic: Traffic;
  readonly group: string;
  /** The Raft id of one of the servers. */
  readonly peer: string;
  readonly offset: Offset;
}

interface StreamInfo {
  cluster?: { leader?: string; replicas?: { peer: string }[] };
}

const FORMING_SECONDS = 60;

export async function setUp(lab: Lab, connect: Connect): Promise<RealCluster> {
  const traffic = new Traffic(lab);
  const all = await RealServer.cluster(lab, connect, traffic.relay, SERVERS.length);
  const { cluster } = await lab.until("the servers to form a cluster", () => createStream(all[0]), FORMING_SECONDS);
  const leader = all.find((server) => server.name === cluster?.leader);
  const peer = cluster?.replicas?.[0]?.peer;
  const group = leader?.disk.group();
  if (!leader || !peer || !group) throw new Error("The stream was created, but has no leader or no replicas.");
  const followers = all.filter((server) => server !== leader);

  // The first message's entry must record, as in the model, that the one before it is committed.
  await lab.until("the leader's first commit", () =>
    traffic.find(leader.name, followers[0].name, [{ kind: "append", commit: leader.disk.lastEntry() ?? 1 }]),
  );
  await leader.clients.app.request(SUBJECT, FIRST_MESSAGE, { timeout: 10_000 });
  await lab.until("the first message to reach every store", () => all.every(({ disk }) => disk.store().length === 1));
  traffic.holdAfresh();

  const model = healthyServer(FIRST_LEADER);
  const inOrder = [leader, ...followers];
  return {
    servers: new Map(SERVERS.map((id, position) => [id, inOrder[position]])),
    traffic,
    group,
    peer,
    offset: { term: leader.disk.term() - model.term, index: (leader.disk.lastEntry() ?? 0) - lastIndex(model) },
  };
}

/** Until the cluster has formed, the request is refused or goes unanswered. Repeating it is harmless. */
async function createStream(server: RealServer): Promise<StreamInfo | undefined> {
  const stream = { name: STREAM, subjects: [SUBJECT], storage: "file", num_replicas: SERVERS.length };
  const answer = await server.clients.app
    .request(`$JS.API.STREAM.CREATE.${STREAM}`, JSON.stringify(stream))
    .catch(() => undefined);
  const info = answer?.json<StreamInfo>();
  return info?.cluster?.leader ? info : undefined;
}
