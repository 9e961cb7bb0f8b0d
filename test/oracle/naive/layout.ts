/** Who is in a cluster, and how its states look from outside. */
import { frozen, inOrder, type Rename, text } from "./values.js";

export interface ClusterState {
  nodes: Record<string, object>;
  /** Only the nodes that are down. */
  down: Record<string, "stopped" | "restarting">;
  /** Every envelope in flight, oldest first. */
  wire: { from: string; to: string; channel: string; message: { type: string }; tag: unknown }[];
  sides: Set<Set<string>> | null;
  ghost: unknown;
  spent: object;
}

export class Layout {
  readonly order: string;
  readonly channels: string[];
  readonly links: { from: string; to: string; channel: string }[];
  private readonly members: [role: string, id: string][];

  constructor(readonly plan) {
    this.members = Object.keys(plan.roles).flatMap((role) => {
      const { ids, count } = plan.roles[role];
      const numbered = count === undefined ? [role] : Array.from({ length: count }, (_, at) => `${role}${at + 1}`);
      return (ids ?? numbered).map((id) => [role, id]);
    });
    this.order = plan.network?.order ?? "fifo";
    this.channels = plan.network?.channels ?? ["main"];
    this.links = this.ids().flatMap((from) =>
      this.ids().flatMap((to) => this.channels.map((channel) => ({ from, to, channel }))),
    );
  }

  readonly ids = (role?: string) =>
    this.members.filter(([its]) => role === undefined || its === role).map(([, id]) => id);

  roleName(id: string): string {
    const member = this.members.find(([, other]) => other === id);
    if (!member) throw new Error(`there is no node ${id}`);
    return member[0];
  }

  role(id: string) {
    return this.plan.roles[this.roleName(id)];
  }

  identity(self: string) {
    return { self, ids: this.ids, peers: (role?: string) => this.ids(role).filter((id) => id !== self) };
  }

  initial(id: string) {
    return frozen(this.role(id).init(this.identity(id)));
  }

  /** The envelopes on a link: oldest first on a queue, and otherwise in the order of their contents. */
  on(state: ClusterState, { from, to, channel }) {
    const found = state.wire.filter((sent) => sent.from === from && sent.to === to && sent.channel === channel);
    return this.order === "fifo" ? found : found.sort(inOrder);
  }

  /** The envelopes on a link, grouped by equal contents. */
  copiesOn(state: ClusterState, link) {
    const all = this.on(state, link);
    return [...new Set(all.map((sent) => text(sent)))].map((kind) => all.filter((sent) => text(sent) === kind));
  }

  connected(state: ClusterState, one: string, other: string): boolean {
    return state.sides === null || [...state.sides].some((side) => side.has(one) && side.has(other));
  }

  key(state: ClusterState, rename?: Rename): string {
    const { wire, ...rest } = state;
    const position = (sent) => (this.order === "fifo" ? this.on(state, sent).indexOf(sent) : "");
    return text(rest, rename) + wire.map((sent) => text(sent, rename) + position(sent)).sort();
  }

  /** A view that follows `state` while a step changes it. */
  world(state: ClusterState) {
    const view = (id: string) => ({
      id,
      get up() {
        return !state.down[id];
      },
      get state() {
        return state.nodes[id];
      },
    });
    return {
      nodes: Object.fromEntries(Object.keys(this.plan.roles).map((role) => [role, this.ids(role).map(view)])),
      node: (_role, id) => view(id),
      link: (from, to, only) =>
        (only === undefined ? this.channels : [only]).flatMap((channel) => this.on(state, { from, to, channel })),
      inFlight: () => this.links.flatMap((link) => this.on(state, link)),
      connected: (one, other) => this.connected(state, one, other),
      ghost: state.ghost,
    };
  }

  picture(state: ClusterState) {
    return {
      nodes: this.members.map(([role, id]) => ({ id, role, up: !state.down[id], state: state.nodes[id] })),
      inFlight: this.world(state).inFlight(),
      partition: state.sides ? Array.from(state.sides, (side) => [...side]) : undefined,
      ghost: state.ghost,
    };
  }
}
