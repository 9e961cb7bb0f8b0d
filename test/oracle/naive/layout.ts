/** Who is in a cluster, and how its states look from outside. */
import type { Lens, Shelf } from "./lens.js";
import { Budgets } from "./semantics.js";
import { sharing, text } from "./values.js";

export interface Link {
  readonly from: string;
  readonly to: string;
  readonly channel: string;
}

export interface ClusterState {
  nodes: Record<string, object>;
  health: Record<string, "up" | "stopped" | "restarting">;
  /** The envelopes on each of the layout's links: oldest first on a queue, and otherwise by their contents. */
  queues: (Link & { message: { type: string }; tag: unknown })[][];
  sides: Set<Set<string>> | null;
  ghost: unknown;
  spent: number[];
}

/** Messages on one duplicating link that differ only in insertion order. */
export interface Twins {
  /** Whether the later takes the place of the earlier, and so needs no room. */
  readonly areCopies: boolean;
  wereMet: boolean;
}

export class Layout {
  readonly order: string;
  readonly channels: string[];
  readonly links: Link[];
  readonly budgets = new Budgets();
  readonly everyone: string[];
  private readonly roleNames: Map<string, string>;
  private readonly casts: [role: string, ids: string[]][];

  constructor(
    readonly plan,
    readonly shelf: Shelf,
    /** Says which envelopes are copies of one another. */
    readonly lens: Lens,
    readonly twins: Twins,
  ) {
    this.casts = Object.entries(plan.roles).map(([role, { ids, count }]) => [
      role,
      ids ?? (count === undefined ? [role] : Array.from({ length: count }, (_, at) => `${role}${at + 1}`)),
    ]);
    this.roleNames = new Map(this.casts.flatMap(([role, ids]) => ids.map((id) => [id, role])));
    this.everyone = [...this.roleNames.keys()];
    this.order = plan.network?.order ?? "fifo";
    this.channels = plan.network?.channels ?? ["main"];
    this.links = this.everyone.flatMap((from) =>
      this.everyone.flatMap((to) => this.channels.map((channel) => ({ from, to, channel }))),
    );
  }

  readonly ids = (role?: string) => this.everyone.filter((id) => role === undefined || this.roleName(id) === role);

  roleName(id: string): string {
    if (!this.roleNames.has(id)) throw new Error(`there is no node ${id}`);
    return this.roleNames.get(id);
  }

  role(id: string) {
    return this.plan.roles[this.roleName(id)];
  }

  identity(self: string) {
    return { self, ids: this.ids, peers: (role?: string) => this.ids(role).filter((id) => id !== self) };
  }

  initial(id: string) {
    return this.shelf.keep(id, this.role(id).init(this.identity(id)));
  }

  /** The position of a link in `links` and in a state's `queues`. */
  linkAt(from: string, to: string, channel: string): number {
    return this.links.findIndex((link) => link.from === from && link.to === to && link.channel === channel);
  }

  /** A queue with one more envelope. */
  adding(queue, envelope) {
    const byContents = (one, other) => (text(one) < text(other) ? -1 : text(one) > text(other) ? 1 : 0);
    return this.order === "fifo" ? [...queue, envelope] : [...queue, envelope].sort(byContents);
  }

  /** The positions in a queue, with those that hold copies of one envelope together. */
  copiesIn(queue): number[][] {
    const names = queue.map(this.lens.name);
    return [...new Set(names)].map((name) => [...names.keys()].filter((at) => names[at] === name));
  }

  connected(state: ClusterState, one: string, other: string): boolean {
    return state.sides === null || [...state.sides].some((side) => side.has(one) && side.has(other));
  }

  key(state: ClusterState, { name, rename }: Lens): string {
    const parts = this.everyone.map((id) => `${name(id)}${state.health[id]}${name(state.nodes[id])}`);
    for (const queue of state.queues) {
      if (queue.length > 0) parts.push((this.order === "fifo" ? queue.map(name) : queue.map(name).sort()).join(">"));
    }
    const sides = state.sides ? text(state.sides, rename) : "";
    return `${(rename ? parts.sort() : parts).join()} ${name(state.ghost)} ${state.spent.join()} ${sides}`;
  }

  world(state: ClusterState, before?: ClusterState) {
    const view = (id: string) => ({
      id,
      up: state.health[id] === "up",
      state: before ? sharing(state.nodes[id], before.nodes[id]) : state.nodes[id],
    });
    return this.seenThrough(view, state, before ? sharing(state.ghost, before.ghost) : state.ghost);
  }

  /** A world that follows `state` while a step changes it. */
  liveWorld(state: ClusterState) {
    return this.seenThrough((id) => new LiveNode(id, state), state, state.ghost);
  }

  picture(state: ClusterState) {
    return {
      nodes: [...this.roleNames].map(([id, role]) => ({ ...this.world(state).node(role, id), role })),
      inFlight: state.queues.flat(),
      partition: state.sides ? Array.from(state.sides, (side) => [...side]) : undefined,
      ghost: state.ghost,
    };
  }

  private seenThrough(view: (id: string) => object, state: ClusterState, ghost: unknown) {
    const nodes = {};
    for (const [role, ids] of this.casts) nodes[role] = ids.map(view);
    return {
      nodes,
      node: (_role, id) => view(id),
      link: (from, to, only) =>
        (only === undefined ? this.channels : [only]).flatMap(
          (channel) => state.queues[this.linkAt(from, to, channel)],
        ),
      inFlight: () => [].concat(...state.queues),
      inFlightCount: () => state.queues.flat().length,
      connected: (one, other) => this.connected(state, one, other),
      ghost,
    };
  }
}

class LiveNode {
  constructor(
    readonly id: string,
    private readonly cluster: ClusterState,
  ) {}

  get up() {
    return this.cluster.health[this.id] === "up";
  }

  get state() {
    return this.cluster.nodes[this.id];
  }
}
