import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { Lab, Link, NodeId } from "everyrun";
import { type Pair, PAIRS } from "../model.js";
import { OWN } from "../state.js";
import { Connection, type Lane, LOOPBACK } from "./connection.js";
import { onFrames } from "./frames.js";
import type { Ports } from "./instance.js";

/** A proxy on the whole cluster bus. Each node announces a port of the proxy's as its own. */
export class Bus {
  private readonly connections: ReadonlyMap<string, Connection>;

  constructor(
    private readonly lab: Lab,
    private readonly ports: Readonly<Record<NodeId, Ports>>,
  ) {
    this.connections = new Map(PAIRS.map((pair) => [keyOf(pair), new Connection()]));
    lab.defer(() => this.connections.forEach((connection) => connection.close()));
  }

  async listen(): Promise<void> {
    for (const [id, { proxy }] of Object.entries(this.ports)) {
      const listener = createServer({ noDelay: true }, (socket) => this.serve(socket, id));
      this.lab.defer(() => listener.close());
      await once(listener.listen(proxy, LOOPBACK), "listening");
    }
  }

  /** Call it when the servers are up. */
  async connect(): Promise<void> {
    for (const pair of PAIRS) this.dialled(pair).connectToListener(this.ports[pair.to].bus);
    await this.lab.until("the nodes to dial each other", () => PAIRS.every((pair) => this.dialled(pair).dials > 0));
  }

  lane({ from, to, channel }: Link): Lane {
    return channel === OWN ? this.dialled({ from, to }).own : this.dialled({ from: to, to: from }).back;
  }

  /** Makes one node send a PING to another, now. */
  async provokePing(pair: Pair): Promise<void> {
    const connection = this.dialled(pair);
    const { dials } = connection;
    connection.hangUp();
    await this.lab.until(`a PING from ${pair.from} to ${pair.to}`, () => connection.dials > dials);
  }

  private dialled(pair: Pair): Connection {
    const connection = this.connections.get(keyOf(pair));
    if (!connection) throw new Error(`there is no connection from ${pair.from} to ${pair.to}`);
    return connection;
  }

  /** The first frame tells who dialled. */
  private serve(socket: Socket, to: NodeId): void {
    let connection: Connection | undefined;
    this.lab.defer(() => socket.destroy());
    socket.on("error", () => undefined);
    onFrames(socket, (frame) => {
      if (connection) return connection.fromDialler(frame);
      connection = this.connections.get(keyOf({ from: frame.sender, to }));
      connection?.accept(socket, frame);
    });
  }
}

function keyOf({ from, to }: Pair): string {
  return `${from} ${to}`;
}
