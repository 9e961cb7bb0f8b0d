import type { ClusterState, Layout } from "./layout.js";
import { Cut, type Pick, stepCalls } from "./semantics.js";
import { copy, frozen, text } from "./values.js";

/** One step of a cluster, which changes its own copy of the state. */
export class ClusterStep {
  readonly state: ClusterState;

  constructor(
    private readonly layout: Layout,
    private readonly before: ClusterState,
    readonly step,
    readonly pick: Pick,
  ) {
    this.state = { ...before, nodes: { ...before.nodes }, down: { ...before.down }, ghost: copy(before.ghost) };
  }

  call(id: string, handler, extras = {}): void {
    const { layout } = this;
    const me = copy(this.state.nodes[id]);
    const identity = layout.identity(id);
    const send = (to, message, channel = layout.channels[0]) => this.send({ from: id, to, channel }, frozen(message));
    const broadcast = (message, channel) => {
      for (const to of identity.peers()) if (layout.role(to).on?.[message.type]) send(to, message, channel);
    };
    handler(me, { ...identity, ...stepCalls(this.step, this.pick, id), send, broadcast, ...extras });
    this.state.nodes[id] = frozen(me);
    for (const [name, bound] of layout.plan.nodeBounds) {
      if (bound[layout.roleName(id)]?.(this.state.nodes[id]) === false) throw new Cut(name);
    }
  }

  crash(id: string, health, inFlight = "any"): void {
    const kept = (this.layout.role(id).durable ?? []).map((field) => [field, this.state.nodes[id][field]]);
    this.state.nodes[id] = frozen({ ...this.layout.initial(id), ...Object.fromEntries(kept) });
    this.state.down[id] = health;
    for (const link of this.layout.links) {
      if (link.to === id) this.disturb(link, "lost");
      else if (link.from === id) this.disturb(link, inFlight);
    }
  }

  /** Breaks a connection, and says how many messages that lost. */
  disturb(link, inFlight): number {
    const all = this.layout.on(this.state, link);
    if (inFlight === "kept") return 0;
    if (inFlight === "lost") return this.remove(all);
    const runs = this.layout.order === "fifo" ? [all] : this.layout.copiesOn(this.state, link);
    return this.remove(runs.flatMap((run) => run.slice(run.length - this.pick(run.length + 1))));
  }

  remove(envelopes): number {
    this.state.wire = this.state.wire.filter((sent) => !envelopes.includes(sent));
    return envelopes.length;
  }

  finish() {
    for (const observer of this.layout.plan.observers) {
      observer(this.state.ghost, this.step, this.layout.world(this.before));
    }
    return { state: { ...this.state, ghost: frozen(this.state.ghost) }, step: this.step };
  }

  private send(link, message): void {
    const { layout, state } = this;
    const { network = {}, tagger } = layout.plan;
    if (!layout.role(link.to).on?.[message.type]) throw new Error(`${link.to} has no handler for ${message.type}`);
    const envelope = { ...link, message, tag: frozen(tagger?.({ ...link, message }, this.step)) };
    const ahead = layout.on(state, link);
    const coalesces = network.coalesce?.includes(message.type) && ahead.some((it) => it.message.type === message.type);
    const dropped =
      (state.down[link.to] && "down") ||
      (!layout.connected(state, link.from, link.to) && "partition") ||
      (coalesces && "coalesced");
    this.step.sent.push(dropped ? { ...envelope, dropped } : envelope);
    if (dropped || (layout.order === "duplicating" && ahead.some((it) => text(it) === text(envelope)))) return;
    if (ahead.length >= network.capacity) throw new Cut("capacity");
    state.wire = [...state.wire, envelope];
  }
}
