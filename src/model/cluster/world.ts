import { snapshot } from "../../values/snapshot.js";
import { type Opened, refuseChange } from "../shape.js";
import type { Envelope } from "../step.js";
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

/** A node whose fields are read one by one, so that a tree branches only on those that mattered. */
function lazyNode(topology: Topology, reader: Reader, node: ClusterNode): NodeView<NodeState> {
  let state: NodeState | undefined;
  // Own getters, unlike a class's, are seen by a spread and by JSON.stringify.
  return {
    id: node.id,
    get up() {
      return topology.isUp(reader, node);
    },
    get state() {
      return (state ??= lazyState(reader, node));
    },
  };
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

export function worldOf(topology: Topology, reader: Reader, ghost?: () => unknown): World<Roles, unknown, unknown> {
  const views: NodeView<object>[] = [];
  const viewOf = (node: ClusterNode): NodeView<object> =>
    (views[node.state.index] ??= lazyNode(topology, reader, node));
  let nodes: Record<string, NodeView<object>[]> | undefined;
  let readOnlyGhost: Opened | undefined;
  return {
    get nodes() {
      return (nodes ??= Object.fromEntries(
        Object.keys(topology.plan.roles).map((role) => [
          role,
          topology.ids(role).map((id) => viewOf(topology.node(id))),
        ]),
      ));
    },
    node: (role, id) => viewOf(topology.node(id, role)),
    link: (from, to, channel) =>
      (channel === undefined ? topology.channels : [channel]).flatMap((lane) =>
        envelopesOn(reader, topology.link(from, to, lane)),
      ),
    inFlight: () => topology.links.flatMap((link) => envelopesOn(reader, link)),
    connected: (one, other) => topology.areConnected(reader, one, other),
    get ghost() {
      return ghost ? ghost() : (readOnlyGhost ??= topology.ghost.open(reader, false)).value();
    },
  };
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
