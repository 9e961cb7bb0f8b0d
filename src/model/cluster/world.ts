import type { Place } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import { SpecError } from "../spec-error.js";
import { type Fields, readingState, RecordStandIn, UNREAD } from "../stand-in.js";
import type { Envelope, NodeId } from "../step.js";
import type { Picture } from "../system.js";
import { type Reader, viewOfSlot, viewOnce } from "../readers.js";
import { transform, type Transform } from "../transform.js";
import type { NodeView, Roles, World } from "./config.js";
import { packetsIn } from "./queue.js";
import type { Typed } from "./role.js";
import { type ClusterLink, type ClusterNode, envelope, type NodeState, type Topology } from "./topology.js";

const fieldNamed = transform("field", (state: NodeState, name: string) => state[name]);
const fields = new Map<string, Transform<NodeState>>();

function field(name: string): Transform<NodeState> {
  let view = fields.get(name);
  if (!view) fields.set(name, (view = fieldNamed(name)));
  return view;
}

/** The field of a node's state that a view reads, if it is such a view. */
export function fieldNameOf(view: Transform): string | undefined {
  return [...fields].find(([, known]) => known === view)?.[0];
}

/** A node's state whose fields are read one by one, so that a tree branches only on those that mattered. */
class NodeStateStandIn extends RecordStandIn {
  constructor(
    private readonly reader: Reader,
    private readonly node: ClusterNode,
  ) {
    super({}, {});
  }

  protected override data(): Fields {
    return visibleState(this.reader, this.node);
  }

  protected override property(key: string | symbol): unknown {
    if (typeof key === "symbol") return undefined;
    if (key in Object.prototype) return this.data()[key];
    const { state } = this.node;
    const { reader } = this;
    return reader.lender.view(reader.view(state, field(key)), state.place.field(key), `${state.label}.${key}`);
  }
}

export function wholeState(reader: Reader, { state }: ClusterNode): NodeState {
  return viewOfSlot(reader, state);
}

const without = transform("without", (state: NodeState, hidden: readonly string[]): NodeState =>
  Object.freeze(Object.fromEntries(Object.entries(state).filter(([name]) => !hidden.includes(name)))),
);

/** The state as the world shows it. */
function visibleState(reader: Reader, node: ClusterNode): NodeState {
  const { state, role } = node;
  if (!role.machinery) return wholeState(reader, node);
  return reader.lender.view(reader.view(state, without(role.machinery.hiddenFields)), state.place, state.label);
}

function stateOf(reader: Reader, node: ClusterNode): object {
  // Read every time: the one object may have been made in an item of a quantifier, whose reads count only there.
  if (reader.isRecording && reader.differsAt(node.state.path)) reader.read(node.state);
  return viewOnce(reader, node.state.path, (side) =>
    side.lender.usesStandIns && side === side.before
      ? new NodeStateStandIn(side, node).proxy
      : visibleState(side, node),
  );
}

type AnyWorld = World<Roles, unknown, unknown>;

/** The fields of one world. Those that read the state are made when they are asked for. */
class WorldFields {
  private readonly views: NodeView<object>[] = [];
  private nodes: unknown;

  constructor(
    private readonly topology: Topology,
    private readonly reader: Reader,
    /** For a world that follows the step's own changes: the ghost state that the step may change. */
    private readonly editGhost: (() => unknown) | undefined,
  ) {}

  lend<Powers extends object>(name: string, powers?: Powers): AnyWorld & Powers {
    const { topology, reader } = this;
    const fields = {
      nodes: UNREAD,
      node: readingState((role: string, id: NodeId) => this.viewOf(topology.node(id, role))),
      link: readingState((from: NodeId, to: NodeId, channel?: string) => this.link(from, to, channel)),
      inFlight: readingState(() => this.envelopesOn(topology.links)),
      inFlightCount: readingState(() => this.inFlightCount()),
      connected: readingState((one: NodeId, other: NodeId) => topology.areConnected(reader, one, other)),
      isPaused: readingState((id: NodeId) => topology.time?.isPaused(reader, topology.node(id).id) ?? false),
      ghost: UNREAD,
    };
    const read = (key: string): unknown => (key === "ghost" ? this.ghost() : (this.nodes ??= this.nodesByRole()));
    return reader.lender.onDemand(Object.assign(fields, powers), read, name);
  }

  private nodesByRole(): unknown {
    const { topology } = this;
    const viewsOf = (role: string): NodeView<object>[] =>
      topology.ids(role).map((id) => this.viewOf(topology.node(id)));
    return Object.fromEntries(Object.keys(topology.plan.roles).map((role) => [role, viewsOf(role)]));
  }

  private ghost(): unknown {
    const { ghost, observers, environment } = this.topology.plan;
    if (ghost !== undefined && observers.length + environment.size === 0) {
      throw new SpecError(
        "it reads the ghost state, which nothing can change. Update that in .observe(...), or use a constant.",
      );
    }
    return this.editGhost ? this.editGhost() : this.topology.ghost.view(this.reader);
  }

  private viewOf(node: ClusterNode): NodeView<object> {
    return (this.views[node.state.index] ??= this.makeView(node));
  }

  private makeView(node: ClusterNode): NodeView<object> {
    const { topology, reader } = this;
    if (!reader.isRecording && !this.editGhost) {
      return Object.freeze({ id: node.id, up: topology.isUp(reader, node), state: stateOf(reader, node) });
    }
    const read = (key: string): unknown => (key === "up" ? topology.isUp(reader, node) : stateOf(reader, node));
    const view = { id: node.id, up: UNREAD, state: UNREAD };
    const mistakes = reader.isRecording && !reader.lender.usesStandIns ? Object.keys(node.state.initial) : [];
    return reader.lender.onDemand(view, read, `the view of ${node.id}`, mistakes);
  }

  private link(from: NodeId, to: NodeId, channel: string | undefined): Envelope<Typed>[] {
    const { topology } = this;
    return this.envelopesOn(
      (channel === undefined ? topology.channels : [channel]).map((lane) => topology.link(from, to, lane)),
    );
  }

  private inFlightCount(): number {
    this.topology.sweeper?.expectUnswept(this.topology.links);
    return this.topology.messageCount.read(this.reader);
  }

  private envelopesOn(links: readonly ClusterLink[]): Envelope<Typed>[] {
    this.topology.sweeper?.expectUnswept(links);
    const envelopes: Envelope<Typed>[] = [];
    for (const link of links) envelopes.push(...envelopesOn(this.reader, link));
    return envelopes;
  }
}

export function worldOf(topology: Topology, reader: Reader, editGhost?: () => unknown): AnyWorld {
  return new WorldFields(topology, reader, editGhost).lend("the world");
}

/** The world of an environment action, with the calls that it may make. */
export function worldWith<Powers extends object>(
  topology: Topology,
  reader: Reader,
  editGhost: () => unknown,
  powers: Powers,
): AnyWorld & Powers {
  return new WorldFields(topology, reader, editGhost).lend("the environment", powers);
}

export function envelopesOn(reader: Reader, link: ClusterLink): Envelope<Typed>[] {
  return packetsIn(reader.read(link.queue)).map((packet, position) =>
    envelope(link, reader.lender.view(packet, link.packets, `${link.queue.label}.${position}`)),
  );
}

const shownStates = new WeakMap<object, NodeState>();

/** Most states pass through a step untouched, and a long trace holds each of them once. */
function shownState(state: NodeState, place: Place): NodeState {
  let shown = shownStates.get(state);
  if (!shown) shownStates.set(state, (shown = snapshot(state, undefined, place.forDisplay)));
  return shown;
}

export function shownEnvelope<Shown extends Envelope>(topology: Topology, sent: Shown): Shown {
  const { message, tag } = sent;
  return { ...sent, ...snapshot({ message, tag }, undefined, topology.links[0].packets.forDisplay) };
}

export function pictureOf(topology: Topology, reader: Reader): Picture {
  const { time } = topology;
  const sides = topology.partition && reader.read(topology.partition);
  return {
    nodes: topology.nodes.map((node) => ({
      id: node.id,
      role: node.roleName,
      up: topology.isUp(reader, node),
      state: shownState(node.role.machinery ? visibleState(reader, node) : reader.read(node.state), node.state.place),
    })),
    inFlight: topology.links.flatMap((link) => envelopesOn(reader, link)).map((sent) => shownEnvelope(topology, sent)),
    partition: sides ? [...sides].map((side) => [...side]) : undefined,
    paused: time?.paused.size ? topology.ids().filter((id) => time.isPaused(reader, id)) : undefined,
    ghost: snapshot(topology.ghost.view(reader), undefined, topology.slots.orders.root("ghost").forDisplay),
  };
}
