/** One nats-server process, with a client as a publisher and another as the system's operator. */
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { NatsConnection } from "@nats-io/transport-node";
import type { Lab, ServerProcess } from "everyrun";
import { APP_ACCOUNT, Disk, SYSTEM_ACCOUNT } from "./disk.js";
import { HOST, type Relay } from "./relay.js";

export type Connect = (typeof import("@nats-io/transport-node"))["connect"];

interface Ports {
  readonly client: number;
  readonly route: number;
  /** Where the others reach its route port, through the relay. */
  readonly relayed: number;
}

interface Running {
  readonly process: ServerProcess;
  readonly app: NatsConnection;
  readonly system: NatsConnection;
}

interface JetStreamReport {
  data?: { account_details?: { stream_detail?: { cluster?: { leader?: string } }[] }[] };
}

export class RealServer {
  readonly disk: Disk;
  /** Undefined while it is down. */
  running: Running | undefined;
  private readonly processes: ServerProcess[] = [];
  private readonly password = randomUUID();

  private constructor(
    private readonly lab: Lab,
    private readonly connect: Connect,
    readonly name: string,
    private readonly ports: Ports,
  ) {
    this.disk = new Disk(join(lab.folder, name));
  }

  /** Starts servers whose routes all pass through the relay. */
  static async cluster(lab: Lab, connect: Connect, relay: Relay, size: number): Promise<RealServer[]> {
    const servers: RealServer[] = [];
    while (servers.length < size) {
      const [client, route] = [await lab.freePort(), await lab.freePort()];
      const ports = { client, route, relayed: await relay.front(route) };
      servers.push(new RealServer(lab, connect, `server${servers.length + 1}`, ports));
    }
    for (const server of servers) {
      await server.configure(servers.filter((other) => other !== server));
      await server.start();
    }
    return servers;
  }

  get clients(): Running {
    if (!this.running) throw new Error(`${this.name} is down`);
    return this.running;
  }

  async start(): Promise<void> {
    const process = this.lab.launch(this.name, ["--config", `${this.name}.conf`]);
    this.processes.push(process);
    await this.lab.until(`${this.name} to start`, () => process.output().includes("Server is ready"), 30);
    this.running = { process, app: await this.logIn(APP_ACCOUNT), system: await this.logIn(SYSTEM_ACCOUNT) };
  }

  async kill(): Promise<void> {
    const { process } = this.clients;
    this.running = undefined;
    await process.kill();
  }

  /** What it has logged, over all its restarts. */
  log(): string {
    return this.processes.map((process) => process.output()).join("");
  }

  /** The name of the server that it takes for the stream's leader. */
  async leader(): Promise<string | undefined> {
    if (!this.running) return undefined;
    const { system } = this.running;
    const subject = `$SYS.REQ.SERVER.${system.info?.server_id}.JSZ`;
    const answer = await system.request(subject, JSON.stringify({ accounts: true, streams: true }), {
      timeout: 10_000,
    });
    const accounts = answer.json<JetStreamReport>().data?.account_details ?? [];
    return accounts.flatMap((account) => account.stream_detail ?? [])[0]?.cluster?.leader;
  }

  private async logIn(user: string): Promise<NatsConnection> {
    const servers = `${HOST}:${this.ports.client}`;
    const client = await this.connect({ servers, user, pass: this.password, reconnect: false });
    this.lab.defer(() => client.close());
    return client;
  }

  private async configure(others: readonly RealServer[]): Promise<void> {
    const users = (user: string): object => ({ users: [{ user, password: this.password }] });
    const configuration = {
      server_name: this.name,
      listen: `${HOST}:${this.ports.client}`,
      jetstream: { store_dir: this.name },
      accounts: { [APP_ACCOUNT]: { ...users(APP_ACCOUNT), jetstream: true }, [SYSTEM_ACCOUNT]: users(SYSTEM_ACCOUNT) },
      system_account: SYSTEM_ACCOUNT,
      cluster: {
        name: "everyrun",
        listen: `${HOST}:${this.ports.route}`,
        // Servers pass on each other's addresses, and would otherwise connect around the relay.
        advertise: `${HOST}:${this.ports.relayed}`,
        routes: others.map((other) => `nats://${HOST}:${other.ports.relayed}`),
      },
    };
    await writeFile(join(this.lab.folder, `${this.name}.conf`), JSON.stringify(configuration, undefined, 2));
  }
}
