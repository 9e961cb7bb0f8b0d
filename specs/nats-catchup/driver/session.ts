/** Carries out the model's steps on the real cluster. */
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { DriverStep, Lab, Moment, NodeId, NumberedMessage, Session, Views } from "everyrun";
import type { Event, Message, Server } from "../state.js";
import { Publisher } from "./publisher.js";
import type { Frame } from "./relay.js";
import type { RealServer } from "./server.js";
import type { RealCluster } from "./set-up.js";
import { viewsOf } from "./views.js";
import { appendSubject, framesFor, staleVoteRequest, SUBJECT, SYNC_PREFIX, voteSubject } from "./wire.js";

type Step = DriverStep<Server, Message, Event>;

/** Well below the shortest election timeout, which is 100 ms for a node that has just been created. */
const TIMER_RESTART_MS = 50;
/** Time for a step to have effects that the model does not expect. */
const SETTLING_MS = 50;
/** A follower asks for missing entries a second time only after 2 s. */
const ASK_AGAIN_MS = 2100;
const AGREEMENT_MS = 5000;
/** Longer than an election timeout (9 s), a stall (10 s), or a restart that waits for the cluster's own election. */
const PATIENCE_SECONDS = 30;
const LOGGED_RESET = /Error applying entries.*|Resetting stream cluster state.*/g;

/** A message goes on a route only if the other end subscribes to it, and only a leader takes catch-up requests. */
function hasListener({ to, message }: NumberedMessage<Message>, { after }: Step): boolean {
  return after.nodes.some(
    ({ id, up, state }) => id === to && up && (message.type !== "SYNC_REQUEST" || state.role === "leader"),
  );
}

export class NatsSession implements Session<Server, Message, Event> {
  private readonly framesById = new Map<number, Frame[]>();
  private readonly publisher = new Publisher();
  private timingOut: RealServer | undefined;
  private hasForcedSnapshot = false;

  constructor(
    private readonly lab: Lab,
    private readonly real: RealCluster,
  ) {
    const timer = setInterval(() => this.restartElectionTimers(), TIMER_RESTART_MS);
    lab.defer(() => clearInterval(timer));
  }

  async perform(step: Step): Promise<void> {
    this.real.traffic.holdAfresh();
    await this.act(step);
    for (const sent of step.sent) if (hasListener(sent, step)) await this.capture(sent);
    for (const { event } of step.events) {
      if (event.type === "acknowledged") this.publisher.expected.set(event.message, event.sequence);
    }
    await sleep(SETTLING_MS);
  }

  async observe(moment: Moment<Server, Message>): Promise<Views> {
    const deadline = performance.now() + AGREEMENT_MS;
    for (;;) {
      const views = await viewsOf(moment, this.real, this.publisher);
      if (isDeepStrictEqual(views.model, views.real)) return this.awaitListeners().then(() => views);
      if (performance.now() > deadline) return views;
      await sleep(SETTLING_MS);
    }
  }

  async evidence(): Promise<string[]> {
    const servers = [...this.real.servers];
    const acks = [...this.publisher.acks].map(([message, sequence]) => `${message} as ${sequence}`);
    return [
      `The publisher was acknowledged ${acks.join(", ")}.`,
      ...servers.map(([id, { disk }]) => `The store of ${id} holds ${disk.store().join(", ")}.`),
      ...servers.flatMap(([id, server]) =>
        (server.log().match(LOGGED_RESET) ?? []).map((line) => `${id} logged: ${line}`),
      ),
      "Election timers were held back with vote requests from term 0, except where the trace has a campaign.",
      ...(this.hasForcedSnapshot ? ["The leader's snapshot, due every 2 to 3 minutes, was brought forward."] : []),
    ];
  }

  private async act(step: Step): Promise<unknown> {
    if (step.delivered) return this.deliver(step.delivered, step);
    const actor = (): RealServer => this.server(step.node ?? String(step.subject));
    switch (step.name) {
      case "publish":
        return this.publish(actor(), step);
      case "campaign":
        return this.timeOut(actor());
      case "snapshot":
        return this.takeSnapshot(actor());
      case "crash":
        return actor().kill();
      case "restart":
        return actor()
          .start()
          .then(() => this.awaitListeners());
      // The server's own timer does these, and the step waits for what it sends.
      case "heartbeat":
      case "catch-up round":
        return;
      // Only what the trace delivers is ever released.
      case "partition":
      case "heal":
      case "lose":
      case "reset":
        return;
      default:
        throw new Error(`the driver cannot make a "${step.name}" step happen`);
    }
  }

  private async deliver({ id }: NumberedMessage<Message>, { node, before, sent }: Step): Promise<void> {
    const wasBehind = before.nodes.some((server) => server.id === node && server.state.behind);
    if (wasBehind && sent.some(({ message }) => message.type === "BEHIND")) await sleep(ASK_AGAIN_MS);
    this.real.traffic.relay.release(this.framesById.get(id) ?? []);
  }

  private async capture({ id, from, to, message }: NumberedMessage<Message>): Promise<void> {
    const { traffic, offset } = this.real;
    const find = (): Frame[] | undefined =>
      traffic.find(this.server(from).name, this.server(to).name, framesFor(message, offset));
    this.framesById.set(id, await this.lab.until(`${from} to send ${message.type} to ${to}`, find, PATIENCE_SECONDS));
  }

  private async publish(leader: RealServer, { sent }: Step): Promise<void> {
    const [{ message: append }] = sent;
    const message = append.type === "APPEND" && append.entry.publish?.message;
    if (!message) throw new Error("the step publishes no message");
    await this.lab.until("the leader to take messages", () => this.listens(leader, SUBJECT));
    this.publisher.publish(leader, message);
  }

  private restartElectionTimers(): void {
    const { servers, group, peer } = this.real;
    for (const server of servers.values()) {
      const system = server.running?.system;
      if (server === this.timingOut || !system || system.isClosed()) continue;
      system.publish(voteSubject(group), staleVoteRequest(peer), { reply: "everyrun.unheard" });
    }
  }

  private async timeOut(server: RealServer): Promise<void> {
    const term = server.disk.term();
    this.timingOut = server;
    await this.lab.until("its election timer", () => server.disk.term() > term, PATIENCE_SECONDS);
    this.timingOut = undefined;
  }

  /** A leader that is asked for a message beyond its store takes a snapshot at once. */
  private async takeSnapshot(server: RealServer): Promise<void> {
    const subjects = this.othersUp(server).flatMap((other) => [...this.subscriptions(server, other)]);
    const sync = subjects.find((subject) => subject.startsWith(SYNC_PREFIX));
    if (!sync) throw new Error("only a leader with a running peer can be made to take a snapshot");
    const beyond = server.disk.store().length + 1;
    const request = JSON.stringify({ first_seq: beyond, last_seq: beyond });
    await server.clients.system.request(sync, request, { timeout: PATIENCE_SECONDS * 1000 });
    this.hasForcedSnapshot = true;
  }

  /** After a start or a reset, nothing is sent to a Raft node until the other servers know that it listens. */
  private async awaitListeners(): Promise<void> {
    const { servers, group } = this.real;
    const allListen = (): boolean =>
      [...servers.values()].every((server) => !server.running || this.listens(server, appendSubject(group)));
    await this.lab.until("every running server to join the stream's Raft group", allListen, PATIENCE_SECONDS);
  }

  private listens(server: RealServer, subject: string): boolean {
    return this.othersUp(server).every((other) => this.subscriptions(server, other).has(subject));
  }

  private subscriptions(server: RealServer, knownTo: RealServer): ReadonlySet<string> {
    return this.real.traffic.relay.subscriptions(server.name, knownTo.name);
  }

  private othersUp(server: RealServer): RealServer[] {
    return [...this.real.servers.values()].filter((other) => other !== server && other.running);
  }

  private server(id: NodeId): RealServer {
    const server = this.real.servers.get(id);
    if (!server) throw new Error(`there is no server ${id}`);
    return server;
  }
}
