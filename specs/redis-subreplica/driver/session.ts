import type { DriverStep, Lab, Link, NodeId, Session, Views } from "everyrun";
import type { Mode } from "../failover.js";
import { FAILOVER, LINKS, PAIRS } from "../model.js";
import { type Event, OWN, opposite, type Packet, RETURN, type Server } from "../state.js";
import type { Bus } from "./bus.js";
import type { Instance } from "./instance.js";
import { isAtLeast } from "./versions.js";
import { describe, messagesOn, type Picture, viewOf, viewOfLinks } from "./view.js";

type Step = DriverStep<Server, Packet, Event>;

/** `CLUSTER_MF_TIMEOUT`. The model has no deadline, and a real server's cannot be put off. */
const FAILOVER_DEADLINE_MS = 5000;
/** Some frames wait for the next 100 ms tick. One that takes longer than this is reported as missing. */
const FRAME_PATIENCE_SECONDS = 2;
/** A packet's work may be spread over this many turns of the event loop. Each command forces one. */
const TURNS_PER_PACKET = 3;
const SETTLING_ROUNDS = 5;
/** The first version seen to broadcast a PONG when its master or epoch changes. Older ones wait for their next PING. */
const ANNOUNCES_SINCE = "8.6";

export class RedisSession implements Session<Server, Packet, Event> {
  private readonly failoverBegan = new Map<NodeId, number>();
  private standIns = 0;
  private framesBeforeSettling: number | undefined;

  constructor(
    private readonly lab: Lab,
    private readonly bus: Bus,
    private readonly instances: Readonly<Record<NodeId, Instance>>,
    private readonly mode: Mode,
  ) {}

  /** Lets every pair exchange its first PING and PONG, and the replicas finish their first sync. */
  async introduce(): Promise<void> {
    await this.bus.connect();
    for (const channel of [OWN, RETURN]) {
      for (const pair of PAIRS) await this.deliver({ ...pair, channel });
    }
    for (const [id, instance] of Object.entries(this.instances)) {
      await this.lab.until(`${id} to copy its master`, () => instance.isInSync());
    }
  }

  async perform(step: Step): Promise<void> {
    this.watchDeadlines(step);
    if (step.delivered) await this.deliver(step.delivered);
    else if (step.kind === "lose") this.lose(step);
    else if (step.name === FAILOVER) await this.failOver(String(step.subject));
    else if (step.sent[0]?.message.type === "PING") await this.bus.provokePing(step.sent[0]);
    else throw new Error(`the Redis driver cannot force a step "${step.name}"`);
    if (this.isOld) await this.standInForAnnouncements(step);
  }

  /** Every node's view, and every field that the model has of every frame in flight. */
  async observe(moment: Picture): Promise<Views> {
    const isHolding = this.framesBeforeSettling === undefined;
    const links = isHolding ? LINKS : [];
    const hasArrived = (link: Link): boolean => this.bus.lane(link).held.length >= messagesOn(moment, link).length;
    await this.lab.until("frames", () => links.every(hasArrived), FRAME_PATIENCE_SECONDS).catch(() => undefined);
    // An old version sends the claim of a new master before it clears the flag.
    const ignored = this.isOld ? ["paused"] : [];
    const real = await Promise.all(moment.nodes.map(async ({ id }) => [id, await this.instances[id].view()]));
    return {
      model: {
        ...Object.fromEntries(moment.nodes.map(({ id, state }) => [id, viewOf(state)])),
        ...viewOfLinks(links, (link) => messagesOn(moment, link).map(({ message }) => message), ignored),
      },
      real: {
        ...Object.fromEntries(real),
        ...viewOfLinks(links, (link) => this.bus.lane(link).held.map(({ packet }) => packet), ignored),
      },
    };
  }

  /** Holds nothing any more, and has every node ping every other several times. */
  async settle(): Promise<void> {
    this.framesBeforeSettling = this.released(LINKS);
    for (const link of LINKS) this.bus.lane(link).open();
    for (let round = 0; round < SETTLING_ROUNDS; round++) {
      await this.untilAllIsRead();
      await Promise.all(PAIRS.map((pair) => this.bus.provokePing(pair)));
    }
    await this.untilAllIsRead();
  }

  async evidence(): Promise<string[]> {
    const roles = await Promise.all(
      Object.entries(this.instances).map(async ([id, instance]) => describe(id, await instance.view())),
    );
    const frames = this.released(LINKS) - (this.framesBeforeSettling ?? 0);
    const when = this.framesBeforeSettling === undefined ? "At that point" : `After ${frames} more frames, none held`;
    const lines = [`${when}, CLUSTER NODES and INFO say: ${roles.join("; ")}.`];
    if (this.standIns > 0) {
      lines.push(`This version does not announce its changes at once, so PINGs stood in for ${this.standIns} PONGs.`);
    }
    return lines;
  }

  private get isOld(): boolean {
    return !isAtLeast(this.lab.version, ANNOUNCES_SINCE);
  }

  private async deliver(link: Link): Promise<void> {
    const lane = this.bus.lane(link);
    await this.lab.until(`a frame from ${link.from} to ${link.to}`, () => lane.held.length > 0);
    if (lane.held[0].isStandIn)
      this.bus.lane({ from: link.to, to: link.from, channel: opposite(link.channel) }).surplus++;
    lane.release();
    await this.untilIdle(link.to);
  }

  private lose({ lost: [message], before }: Step): void {
    const position = messagesOn(before, message).findIndex(({ id }) => id === message.id);
    this.bus.lane(message).held.splice(position, 1);
  }

  private async failOver(id: NodeId): Promise<void> {
    await this.instances[id].command("CLUSTER", "FAILOVER", ...(this.mode === "default" ? [] : [this.mode]));
    await this.untilIdle(id);
  }

  /** Until the node has read all that it was given, and all its answers have reached the proxy. */
  private async untilIdle(id: NodeId): Promise<void> {
    const outbound = LINKS.filter((link) => link.from === id).map((link) => this.bus.lane(link));
    const isIdle = async (): Promise<boolean> => {
      const { received, nonPingsSent } = await this.instances[id].traffic();
      const nonPingsSeen = outbound.reduce((sum, lane) => sum + lane.nonPings, 0);
      return received === this.released(LINKS.filter((link) => link.to === id)) && nonPingsSent === nonPingsSeen;
    };
    for (let turn = 0; turn < TURNS_PER_PACKET; turn++) await this.lab.until(`${id} to handle its frames`, isIdle);
  }

  private async untilAllIsRead(): Promise<void> {
    for (let before = -1; before !== this.released(LINKS);) {
      before = this.released(LINKS);
      for (const id of Object.keys(this.instances)) await this.untilIdle(id);
    }
  }

  private released(links: readonly Link[]): number {
    return links.reduce((sum, link) => sum + this.bus.lane(link).released, 0);
  }

  /** A PING does all that a PONG does, so one takes the place of each PONG that an old version does not send. */
  private async standInForAnnouncements({ events, sent, after }: Step): Promise<void> {
    if (!events.some(({ event }) => event.type === "follows" || event.type === "epoch collision")) return;
    for (const pong of sent.filter(({ channel, message }) => channel === OWN && message.type === "PONG")) {
      const { held } = this.bus.lane(pong);
      if (held.length >= messagesOn(after, pong).length) continue;
      await this.bus.provokePing(pong);
      const ping = held[held.length - 1];
      held[held.length - 1] = { ...ping, packet: { ...ping.packet, type: "PONG" }, isStandIn: true };
      this.standIns += 1;
    }
  }

  private watchDeadlines({ before, after }: Step): void {
    for (const { id, state } of before.nodes) {
      const began = this.failoverBegan.get(id) ?? Infinity;
      if (state.manualFailover !== "none" && performance.now() - began > FAILOVER_DEADLINE_MS) {
        throw new Error(`the 5 s deadline of the manual failover has passed on ${id}`);
      }
    }
    for (const { id, state } of after.nodes) {
      if (state.manualFailover === "none") this.failoverBegan.delete(id);
      else if (!this.failoverBegan.has(id)) this.failoverBegan.set(id, performance.now());
    }
  }
}
