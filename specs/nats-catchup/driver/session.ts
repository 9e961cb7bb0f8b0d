/** Carries out the model's steps on the real cluster, and compares the two. */
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { DriverStep, Lab, Moment, NodeId, NumberedMessage, Session, Views } from "everyrun";
import { lastIndex } from "../log.js";
import { type Event, FIRST_MESSAGE, type Message, type Server } from "../state.js";
import type { Frame } from "./relay.js";
import type { RealServer } from "./server.js";
import type { RealCluster } from "./set-up.js";
import { appendSubject, framesFor, staleVoteRequest, SUBJECT, SYNC_PREFIX, voteSubject } from "./wire.js";

type Step = DriverStep<Server, Message, Event>;

/** Well below the shortest election timeout, which is 100 ms for a node that has just been created. */
const TIMER_RESTART_MS = 50;
/** Time for a step to have effects that the model does not expect. */
const SETTLING_MS = 50;
const AGREEMENT_MS = 5000;
/** Longer than an election timeout (9 s), a stall (10 s), or a restart that waits for the cluster's own election. */
const PATIENCE_SECONDS = 30;
const ACK_TIMEOUT_MS = 3_600_000;
const LOGGED_RESET = /Error applying entries.*|Resetting stream cluster state.*/g;

export class NatsSession implements Session<Server, Message, Event> {
  private readonly framesById = new Map<number, Frame[]>();
  /** The sequence that the publisher was told for each message. */
  private readonly acks = new Map([[FIRST_MESSAGE, 1]]);
  private readonly expectedAcks = new Map(this.acks);
  /** Messages whose publisher lost its connection before an answer came. */
  private readonly abandoned = new Set<string>();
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
    for (const sent of step.sent) if (sent.dropped !== "down") await this.capture(sent);
    for (const { event } of step.events) {
      if (event.type === "acknowledged") this.expectedAcks.set(event.message, event.sequence);
    }
    await sleep(SETTLING_MS);
  }

  async observe(moment: Moment<Server, Message>): Promise<Views> {
    const deadline = performance.now() + AGREEMENT_MS;
    for (;;) {
      const views = { real: await this.realView(), model: this.modelView(moment) };
      if (isDeepStrictEqual(views.model, views.real)) return this.awaitListeners().then(() => views);
      if (performance.now() > deadline) return views;
      await sleep(SETTLING_MS);
    }
  }

  async evidence(): Promise<string[]> {
    const servers = [...this.real.servers];
    const acks = [...this.acks].map(([message, sequence]) => `${message} as ${sequence}`);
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
    if (step.delivered) return this.real.traffic.relay.release(this.framesById.get(step.delivered.id) ?? []);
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
        return;
      default:
        throw new Error(`the driver cannot make a "${step.name}" step happen`);
    }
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
    leader.clients.app.request(SUBJECT, message, { timeout: ACK_TIMEOUT_MS }).then(
      (answer) => {
        const { seq } = answer.json<{ seq?: number }>();
        if (seq) this.acks.set(message, seq);
      },
      () => this.abandoned.add(message),
    );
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

  private modelView({ nodes }: Moment<Server, Message>): object {
    const servers = nodes.map(({ id, state }) => {
      const { leader, store, log, snapshot } = state;
      return [
        id,
        { leader, store, lastEntry: log.length > 0 ? lastIndex(state) : null, snapshot: snapshot?.index ?? null },
      ];
    });
    const acks = [...this.expectedAcks].filter(([message]) => !this.abandoned.has(message));
    return { ...Object.fromEntries(servers), acknowledged: Object.fromEntries(acks) };
  }

  private async realView(): Promise<object> {
    const all = [...this.real.servers];
    const inModel = (index: number | undefined): number | null =>
      index === undefined ? null : index - this.real.offset.index;
    const servers = all.map(async ([id, server]) => {
      const name = await server.leader();
      const leader = all.find(([, other]) => other.name === name)?.[0] ?? null;
      const { disk } = server;
      return [
        id,
        { leader, store: disk.store(), lastEntry: inModel(disk.lastEntry()), snapshot: inModel(disk.snapshot()) },
      ];
    });
    return { ...Object.fromEntries(await Promise.all(servers)), acknowledged: Object.fromEntries(this.acks) };
  }
}
