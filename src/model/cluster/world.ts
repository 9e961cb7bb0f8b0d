import { snapshot } from "../../values/snapshot.js";
import { type Opened, refuseChange } from "../shape.js";
import type { Envelope, NodeId } from "../step.js";
import type { Picture } from "../system.js";
import type { Reader } from "../transaction.js";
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

/**
 * Makes some of a class's getters own properties of an instance, so that a spread and JSON.stringify see them. An
 * object literal's getters would do, but are many times slower to create.
 */
function ownGetters(prototype: object, ...names: string[]): (instance: object) => void {
  const getters = names.map((name) => ({ ...Object.getOwnPropertyDescriptor(prototype, name), enumerable: true }));
  return (instance) => names.forEach((name, at) => Object.defineProperty(instance, name, getters[at]));
}

/** A node whose fields are read one by one, so that a tree branches only on those that mattered. */
class LazyNode implements NodeView<NodeState> {
  static readonly #expose = ownGetters(this.prototype, "up", "state");
  readonly id: NodeId;
  readonly #topology: Topology;
  readonly #reader: Reader;
  readonly #node: ClusterNode;
  #state: NodeState | undefined;

  constructor(topology: Topology, reader: Reader, node: ClusterNode) {
    this.id = node.id;
    this.#topology = topology;
    this.#reader = reader;
    this.#node = node;
    LazyNode.#expose(this);
  }

  get up(): boolean {
    return this.#topology.isUp(this.#reader, this.#node);
  }

  get state(): NodeState {
    return (this.#state ??= lazyState(this.#reader, this.#node));
  }
}

function lazyState(reader: Reader, node: ClusterNode): NodeState {
  const whole = (): NodeState => reader.read(node.state);
  const get = (_: unknown, key: string | symbol): unknown => {
    if (typeof key === "symbol") return undefined;
    return key in Object.prototype ? whole()[key] : reader.view(node.state, field(key));
  };
  return new Proxy<NodeState>(
    {},
    {
      get,
      has: (_, key) => key in whole(),
      ownKeys: () => Object.keys(whole()),
      getOwnPropertyDescriptor: (_, key) =>
        Object.hasOwn(whole(), key) ? { value: get(_, key), enumerable: true, configurable: true } : undefined,
      set: refuseChange,
      defineProperty: refuseChange,
      deleteProperty: refuseChange,
    },
  );
}

type AnyWorld = World<Roles, unknown, unknown>;

/** Its functions are properties, since specs take them out of it. */
class LazyWorld implements AnyWorld {
  static readonly #expose = ownGetters(this.prototype, "nodes", "ghost");
  readonly #topology: Topology;
  readonly #reader: Reader;
  readonly #views: NodeView<object>[] = [];
  #ghost: Opened["value"] | undefined;
  #nodes: AnyWorld["nodes"] | undefined;

  constructor(topology: Topology, reader: Reader, ghost: Opened["value"] | undefined) {
    this.#topology = topology;
    this.#reader = reader;
    this.#ghost = ghost;
    LazyWorld.#expose(this);
  }

  get nodes(): AnyWorld["nodes"] {
    const viewsOf = (role: string): NodeView<object>[] => this.#topology.ids(role).map((id) => this.node(role, id));
    return (this.#nodes ??= Object.fromEntries(
      Object.keys(this.#topology.plan.roles).map((role) => [role, viewsOf(role)]),
    ));
  }

  get ghost(): unknown {
    if (!this.#ghost) {
      const opened = this.#topology.ghost.open(this.#reader, false);
      this.#ghost = () => opened.value();
    }
    return this.#ghost();
  }

  readonly node: AnyWorld["node"] = (role, id) => {
    const node = this.#topology.node(id, role);
    return (this.#views[node.state.index] ??= new LazyNode(this.#topology, this.#reader, node));
  };

  readonly link: AnyWorld["link"] = (from, to, channel) =>
    this.#envelopesOn(
      (channel === undefined ? this.#topology.channels : [channel]).map((lane) => this.#topology.link(from, to, lane)),
    );

  readonly inFlight: AnyWorld["inFlight"] = () => this.#envelopesOn(this.#topology.links);

  readonly connected: AnyWorld["connected"] = (one, other) => this.#topology.areConnected(this.#reader, one, other);

  #envelopesOn(links: readonly ClusterLink[]): Envelope<Typed>[] {
    const envelopes: Envelope<Typed>[] = [];
    for (const link of links) envelopes.push(...envelopesOn(this.#reader, link));
    return envelopes;
  }
}

export function worldOf(topology: Topology, reader: Reader, ghost?: () => unknown): AnyWorld {
  return new LazyWorld(topology, reader, ghost);
}

export function envelopesOn(reader: Reader, link: ClusterLink): Envelope<Typed>[] {
  return packetsIn(reader.read(link.queue)).map((packet) => envelope(link, packet));
}

export function pictureOf(topology: Topology, reader: Reader): Picture {
  const sides = topology.partition && reader.read(topology.partition);
  return {
    nodes: topology.nodes.map((node) => ({
      id: node.id,
      role: node.roleName,
      up: topology.isUp(reader, node),
      state: reader.read(node.state),
    })),
    inFlight: topology.links.flatMap((link) => envelopesOn(reader, link)),
    partition: sides ? [...sides].map((side) => [...side]) : undefined,
    ghost: snapshot(topology.ghost.open(reader, false).value()),
  };
}
