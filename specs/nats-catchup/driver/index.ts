/** Follows a trace of the `v2-9-10` engine on three nats-server processes. */
import type { Driver } from "everyrun";
import type { Event, Message, Server } from "../state.js";
import { NatsSession } from "./session.js";
import { setUp } from "./set-up.js";

const ENGINE = "v2-9-10";
const CLIENT = "@nats-io/transport-node";

const driver: Driver<Server, Message, Event> = {
  server: {
    command: "nats-server",
    version: /^nats-server: v(\S+)/,
    objection: (version) =>
      version.startsWith("2.9.") ? undefined : "the driver knows only the routes and files of 2.9",
    install: "Install nats-server 2.9.10, which is Debian 12's: apt-get install nats-server.",
  },
  async start(lab, { engine }) {
    if (engine !== ENGINE) {
      throw new Error(
        `This trace is of the engine "${engine}", whose retry limit nats-server 2.9 does not have. ` +
          `Confirm a trace of the engine "${ENGINE}".`,
      );
    }
    const { connect } = await import("@nats-io/transport-node").catch((cause: unknown) => {
      throw new Error(`The NATS driver needs the NATS client. Install it: npm install --save-dev ${CLIENT}`, { cause });
    });
    return new NatsSession(lab, await setUp(lab, connect));
  },
};

export default driver;
