import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createClient } from "@redis/client";
import type { Lab, NodeId } from "everyrun";
import type { Server } from "../state.js";
import { LOOPBACK } from "./connection.js";
import { idOf, nameOf } from "./frames.js";
import { isAtLeast } from "./versions.js";
import type { View } from "./view.js";

export interface Ports {
  readonly client: number;
  readonly bus: number;
  /** What the node announces as its bus port. */
  readonly proxy: number;
}

type AllPorts = Readonly<Record<NodeId, Ports>>;

const SHARD_ID = "5".repeat(40);
const ALL_SLOTS = "0-16383";

/** One `redis-server`, and a client of it. */
export class Instance {
  private constructor(
    readonly command: (...words: string[]) => Promise<string>,
    private readonly ports: AllPorts,
  ) {}

  /** A prepared nodes.conf gives it the model's view, with no MEET. */
  static async launch(lab: Lab, id: NodeId, state: Server, ports: AllPorts): Promise<Instance> {
    await writeFile(join(lab.folder, `${id}.conf`), nodesConf(id, state, ports, lab.version));
    const server = lab.launch(`redis-server ${id}`, argumentsFor(id, ports[id]));
    await lab.until(`${id} to start`, () => server.output().includes("Ready to accept connections"));
    const client = createClient({
      RESP: 2,
      socket: { host: LOOPBACK, port: ports[id].client, reconnectStrategy: false },
    });
    // The command that was waiting rejects with the same error.
    client.on("error", () => undefined);
    await client.connect();
    lab.defer(() => client.destroy());
    return new Instance((...words) => client.sendCommand<string>(words), ports);
  }

  /** How many frames it has read from the bus, and how many other than PINGs it has sent. */
  async traffic(): Promise<{ received: number; nonPingsSent: number }> {
    const info = await this.fields("CLUSTER", "INFO");
    const counter = (name: string): number => Number(info[`cluster_stats_messages_${name}`] ?? 0);
    return { received: counter("received"), nonPingsSent: counter("sent") - counter("ping_sent") };
  }

  async isInSync(): Promise<boolean> {
    const { role, master_link_status: link } = await this.fields("INFO", "replication");
    return role === "master" || link === "up";
  }

  async view(): Promise<View> {
    const [nodes, cluster, replication] = await Promise.all([
      this.command("CLUSTER", "NODES"),
      this.fields("CLUSTER", "INFO"),
      this.fields("INFO", "replication"),
    ]);
    const records = nodes.trim().split("\n").map(parseRecord);
    const masters = records.filter((record) => record.master === null);
    const source = Object.keys(this.ports).find((id) => String(this.ports[id].client) === replication.master_port);
    return {
      currentEpoch: Number(cluster.cluster_current_epoch),
      masterOf: Object.fromEntries(records.map((record) => [record.id, record.master])),
      epochOf: Object.fromEntries(masters.map((record) => [record.id, record.epoch])),
      slotOwner: records.find((record) => record.hasSlots)?.id ?? null,
      copiesFrom: source ?? null,
    };
  }

  private async fields(...words: string[]): Promise<Partial<Record<string, string>>> {
    const lines = (await this.command(...words)).split("\r\n");
    return Object.fromEntries(lines.map((line) => line.split(":", 2)));
  }
}

/** A line of `CLUSTER NODES`. */
function parseRecord(line: string): { id: NodeId; master: NodeId | null; epoch: number; hasSlots: boolean } {
  const [name, , flags, master, , , epoch, , ...slots] = line.trim().split(" ");
  const isMaster = flags.split(",").includes("master");
  return { id: idOf(name), master: isMaster ? null : idOf(master), epoch: Number(epoch), hasSlots: slots.length > 0 };
}

function nodesConf(self: NodeId, state: Server, ports: AllPorts, version: string): string {
  const extras = isAtLeast(version, "7.2") ? `,,tls-port=0,shard-id=${SHARD_ID}` : "";
  const records = Object.entries(state.masterOf).map(([id, master]) => {
    const address = `${LOOPBACK}:${ports[id].client}@${ports[id].proxy}${extras}`;
    const role = `${id === self ? "myself," : ""}${master === null ? "master -" : `slave ${nameOf(master)}`}`;
    const slots = id === state.slotOwner ? ` ${ALL_SLOTS}` : "";
    return `${nameOf(id)} ${address} ${role} 0 0 ${state.epochOf[id]} connected${slots}\n`;
  });
  return `${records.join("")}vars currentEpoch ${state.currentEpoch} lastVoteEpoch ${state.lastVoteEpoch}\n`;
}

function argumentsFor(id: NodeId, { client, bus, proxy }: Ports): string[] {
  const settings = {
    bind: LOOPBACK,
    port: client,
    save: "",
    dbfilename: `${id}.rdb`,
    "cluster-enabled": "yes",
    "cluster-config-file": `${id}.conf`,
    "cluster-port": bus,
    "cluster-announce-ip": LOOPBACK,
    "cluster-announce-port": client,
    "cluster-announce-bus-port": proxy,
    // No node is taken for dead while its frames are held.
    "cluster-node-timeout": 600_000,
    // The replication offset stays at 0, so a replica is never behind its master.
    "repl-ping-replica-period": 3600,
    "repl-timeout": 7200,
    "repl-diskless-sync-delay": 0,
  };
  return Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
}
