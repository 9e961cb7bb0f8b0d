/** Forces a trace on three real `redis-server` processes, through a proxy that holds the frames of their bus. */
import type { Driver, NodeId } from "everyrun";
import { MODES } from "../failover.js";
import type { Event, Packet, Server } from "../state.js";
import { Bus } from "./bus.js";
import { Instance, type Ports } from "./instance.js";
import { RedisSession } from "./session.js";
import { isAtLeast } from "./versions.js";

const driver: Driver<Server, Packet, Event> = {
  server: {
    command: "redis-server",
    version: /^Redis server v=(\S+)/,
    objection: (version) => (isAtLeast(version, "7.0") ? undefined : "the driver needs 7.0 or later"),
    install:
      "Install Redis 8.8.0, which has the bug (micromamba create -p DIR -c conda-forge redis-server=8.8.0), " +
      "and add --server DIR/bin.",
  },

  async start(lab, { params, initial }) {
    const ports: Record<NodeId, Ports> = {};
    for (const { id } of initial.nodes) {
      ports[id] = { client: await lab.freePort(), bus: await lab.freePort(), proxy: await lab.freePort() };
    }
    // The proxy takes its ports first, before a server's outgoing connection can be given one of them.
    const bus = new Bus(lab, ports);
    await bus.listen();
    const launches = initial.nodes.map(async ({ id, state }): Promise<[NodeId, Instance]> => [
      id,
      await Instance.launch(lab, id, state, ports),
    ]);
    const instances = Object.fromEntries(await Promise.all(launches));
    const session = new RedisSession(lab, bus, instances, MODES.find((mode) => mode === params.mode) ?? "default");
    await session.introduce();
    return session;
  },
};

export default driver;
