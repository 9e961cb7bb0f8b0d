import type { ClusterState, Layout } from "./layout.js";
import { Cut, type Pick, stepCalls } from "./semantics.js";
import { copy, equal, frozen } from "./values.js";

/** One step of a cluster, which changes its own copy of the state. */
export class ClusterStep {
  readonly state: ClusterState;

  constructor(
    private readonly layout: Layout,
    private readonly before: ClusterState,
    readonly step,
    readonly pick: Pick,
  ) {
    const { nodes, health, queues, sides, ghost, spent } = before;
    this.state = { nodes: { ...nodes }, health: { ...health }, queues: [...queues], sides, ghost: copy(ghost), spent };
  }

  call(id: string, handler, extras?: object): void {
    const { layout, state } = this;
    const me = copy(state.nodes[id]);
    const { self, ids, peers } = layout.identity(id);
    const { choose, emit, cut } = stepCalls(this.step, this.pick, id);
    const send = (to, message, channel = layout.channels[0]) => this.send(id, to, channel, message);
    const broadcast = (message, channel) => {
      for (const to of peers()) if (layout.role(to).on?.[message.type]) send(to, message, channel);
    };
    handler(me, { self, ids, peers, choose, emit, cut, send, broadcast, ...extras });
    state.nodes[id] = layout.shelf.keep(id, me, state.nodes[id]);
    for (const [name, bound] of layout.plan.nodeBounds) {
      if (bound[layout.roleName(id)]?.(state.nodes[id]) === false) throw new Cut(name);
    }
  }

  crash(id: string, health, inFlight = "any"): void {
    const { layout, state } = this;
    const kept = (layout.role(id).durable ?? []).map((field) => [field, state.nodes[id][field]]);
    state.nodes[id] = layout.shelf.keep(id, { ...layout.initial(id), ...Object.fromEntries(kept) });
    state.health[id] = health;
    layout.links.forEach(({ from, to }, link) => {
      if (to === id) this.disturb(link, "lost");
      else if (from === id) this.disturb(link, inFlight);
    });
  }

  /** Breaks a connection, and says how many messages that lost. */
  disturb(link: number, inFlight): number {
    const queue = this.state.queues[link];
    if (inFlight === "kept" || queue.length === 0) return 0;
    if (inFlight === "lost") return this.remove(link, [...queue.keys()]);
    const runs = this.layout.order === "fifo" ? [[...queue.keys()]] : this.layout.copiesIn(queue);
    const lost = runs.flatMap((run) => run.slice(run.length - this.pick(run.length + 1)));
    return this.remove(link, lost);
  }

  remove(link: number, positions: readonly number[]): number {
    this.state.queues[link] = this.state.queues[link].filter((_, at) => !positions.includes(at));
    return positions.length;
  }

  finish(action?: string) {
    const { layout, state, step, before } = this;
    if (state.queues.flat().length > layout.plan.network?.maxInFlight) throw new Cut("maxInFlight");
    for (const observer of layout.plan.observers) {
      observer(state.ghost, step, layout.world(before), { ...layout.world(state, before), ghost: state.ghost });
    }
    state.ghost = layout.shelf.keep("the ghost", state.ghost, before.ghost);
    return { state, step, action };
  }

  private send(from: string, to: string, channel: string, message): void {
    const { layout, state } = this;
    const { network = {}, tagger } = layout.plan;
    if (!layout.role(to).on?.[message.type]) throw new Error(`${to} has no handler for ${message.type}`);
    const tag = tagger?.({ from, to, channel, message: frozen(message) }, this.step);
    const envelope = layout.shelf.keep("the wire", { from, to, channel, message, tag });
    const link = layout.linkAt(from, to, channel);
    const ahead = state.queues[link];
    const coalesces = network.coalesce?.includes(message.type) && ahead.some((it) => it.message.type === message.type);
    const dropped =
      (state.health[to] !== "up" && "down") ||
      (!layout.connected(state, from, to) && "partition") ||
      (coalesces && "coalesced");
    this.step.sent.push(dropped ? { ...envelope, dropped } : envelope);
    const { name } = layout.lens;
    if (dropped || (layout.order === "duplicating" && ahead.some((it) => name(it) === name(envelope)))) return;
    const twin = layout.order === "duplicating" ? ahead.findIndex((it) => equal(it, envelope)) : -1;
    layout.twins.wereMet ||= twin >= 0;
    if (twin >= 0 && layout.twins.areCopies) return void (state.queues[link] = ahead.with(twin, envelope));
    if (ahead.length >= network.capacity) throw new Cut("capacity");
    state.queues[link] = layout.adding(ahead, envelope);
  }
}
