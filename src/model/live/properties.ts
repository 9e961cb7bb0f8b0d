/** What is claimed of live nodes. */
import { format } from "../../values/format.js";
import { suggest } from "../../values/nearest.js";
import type { NodeView } from "../cluster/config.js";
import { type Declarations, declare } from "../declarations.js";
import { always, atQuiescence, type Property } from "../properties.js";
import { every } from "../quantifiers.js";
import { aName } from "../settings.js";
import { pure } from "../side-effects.js";
import { SpecError } from "../spec-error.js";
import type { Tracked } from "./live.js";
import type { LiveRoles } from "./roles.js";

type Fields = Readonly<Record<string, unknown>>;
type Nodes = { readonly nodes: Readonly<Record<string, readonly NodeView<object>[]>> };

/** Adds the property that every cluster with a live role has. */
export function withLiveProperties(declared: Declarations, live: LiveRoles | undefined): Declarations {
  if (!live) return declared;
  return declare(declared, "properties", { "no-unhandled-rejection": nothingUncaught([...live.definitions.keys()]) });
}

function nothingUncaught(roles: readonly string[]): Property<Nodes, unknown> {
  const uncaughtIn = ({ state }: NodeView<object>): unknown => (state as Fields).uncaught;
  const all = ({ nodes }: Nodes): NodeView<object>[] => roles.flatMap((role) => nodes[role]);
  const property = always((world: Nodes) => !all(world).some(uncaughtIn), {
    description: "No live node dies of a rejection or an exception that nothing catches",
    explain: (world) =>
      all(world)
        .flatMap((node) => (uncaughtIn(node) ? `nothing in ${node.id} catches ${uncaughtIn(node)}` : []))
        .join("; "),
  });
  return { ...property, roots: [] };
}

/**
 * Wherever the system comes to rest, no node of the role that is up still waits for the tracked promise, or for any of
 * a list of them, in this field of its view.
 */
export function settles<World extends Nodes, Name extends keyof World["nodes"] & string>(
  role: Name,
  field: keyof World["nodes"][Name][number]["state"] & string,
): Property<World, unknown> {
  aName(role, "the role of settles");
  aName(field, "the field of settles");
  const nodesIn = ({ nodes }: Nodes): readonly NodeView<object>[] => {
    if (Object.hasOwn(nodes, role)) return nodes[role];
    throw new SpecError(`there is no role "${role}". ${suggest(role, Object.keys(nodes))}`);
  };
  const isSettled = (node: NodeView<object>): boolean =>
    !node.up || trackedIn(node, field).every(({ status }) => status !== "pending");
  const property = atQuiescence((world: Nodes) => every(nodesIn(world), pure(isSettled)), {
    description: `The promise "${field}" of each ${role} is fulfilled or rejected in the end`,
    explain: (world) =>
      nodesIn(world)
        .flatMap((node) => (isSettled(node) ? [] : `"${field}" of ${node.id} never settles`))
        .join("; "),
  });
  return { ...property, roots: [] };
}

function trackedIn({ id, state }: NodeView<object>, field: string): Tracked[] {
  const value = (state as Fields)[field];
  if (value === undefined && !(field in state))
    throw new SpecError(`the view of ${id} has no field "${field}". ${suggest(field, Object.keys(state))}`);
  const tracked = [value ?? []].flat() as Tracked[];
  if (tracked.every((one) => ["pending", "fulfilled", "rejected"].includes(one?.status))) return tracked;
  throw new SpecError(
    `"${field}" of ${id} is ${format(value)}. It must be what track(promise) returns, a list of those, or null.`,
  );
}
