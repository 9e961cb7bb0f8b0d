import { encode } from "../../values/encode.js";
import { suggest } from "../../values/nearest.js";
import type { Orders, Place } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import { isObject } from "../../values/plain.js";
import type { Shape } from "../shape.js";
import { type Slot, Slots } from "../slots.js";
import { blame, expectSynchronous, SpecError } from "../spec-error.js";
import { flatten } from "../flatten.js";
import { readingState } from "../stand-in.js";
import type { Envelope, Link, NodeId, Step } from "../step.js";
import type { LowerOptions } from "../system.js";
import type { Reader } from "../readers.js";
import type { Transaction } from "../transaction.js";
import { transform, type Transform } from "../transform.js";
import type { ClusterPlan, Placement } from "./config.js";
import { MessageCount } from "./message-count.js";
import type { Packet, Queue } from "./queue.js";
import type { AnyRole, Membership, NodeIdentity, Typed } from "./role.js";
import { isTimed } from "./time/settings.js";
import type { StepTiming } from "./time/step-timing.js";
import { Timekeeper } from "./time/timekeeper.js";

const MAX_NODES = 64;

export type NodeState = Record<string, unknown>;
export type Health = "up" | "stopped" | "restarting";
/** The two sides of a partition, or null. */
export type Sides = ReadonlySet<ReadonlySet<NodeId>> | null;

export interface ClusterNode {
  readonly id: NodeId;
  readonly roleName: string;
  readonly role: AnyRole;
  readonly identity: NodeIdentity;
  readonly state: Slot<NodeState>;
  /** Absent in a cluster where nothing can crash. */
  readonly health: Slot<Health> | undefined;
  readonly afterCrash: Transform<NodeState, NodeState>;
}

export interface ClusterLink {
  readonly ends: Link;
  readonly queue: Slot<Queue>;
  /** Where its packets stand. */
  readonly packets: Place;
}

export interface StepSoFar {
  readonly transaction: Transaction;
  readonly step: Step;
  readonly timing: StepTiming | undefined;
}

/** What the rules of a cluster ask of `network.obsolete` and `network.abandoned`. */
export interface LinkSweeper {
  /** Drops the messages that the step has made obsolete. */
  sweep(transaction: Transaction, step: Step): void;
  /** After the handler of a packet: throws if that belies the packet's mark, and marks its answers. */
  putToTest(run: StepSoFar, link: ClusterLink, packet: Packet): void;
  /** Throws if user code cannot be shown these links. */
  expectUnswept(links: readonly ClusterLink[]): void;
}

const joins = transform("joins", (sides: Sides, pair: ReadonlySet<NodeId>) => {
  return sides === null || [...sides].some((side) => [...pair].every((id) => side.has(id)));
});

/** Sets every field back to its initial value, but for the durable ones. */
function keeping(durable: readonly string[]): (initial: NodeState, place: Place) => Transform<NodeState, NodeState> {
  return transform(`keeping${encode(durable)}`, (state: NodeState, initial: NodeState) =>
    Object.freeze({ ...initial, ...Object.fromEntries(durable.map((field) => [field, state[field]])) }),
  );
}

/** The nodes and links of a cluster, and the slots that hold them. */
export class Topology implements Membership {
  readonly slots: Slots;
  readonly nodes: readonly ClusterNode[];
  readonly links: readonly ClusterLink[];
  /** Where the messages on any link stand. */
  readonly messages: Place;
  readonly channels: readonly string[];
  readonly order: "fifo" | "unordered" | "duplicating";
  readonly symmetric: readonly (readonly NodeId[])[];
  readonly partition: Slot<Sides> | undefined;
  readonly messageCount: MessageCount;
  readonly ghost: Shape;
  readonly time: Timekeeper | undefined;
  /** Set in a search that drops obsolete messages. */
  sweeper: LinkSweeper | undefined;
  private readonly idsByRole: ReadonlyMap<string, readonly NodeId[]>;
  private readonly allIds: readonly NodeId[];
  private readonly positions: ReadonlyMap<NodeId, number>;

  constructor(
    readonly plan: ClusterPlan,
    orders: Orders,
    options: LowerOptions,
    keepsRounds: boolean,
  ) {
    const roles = Object.entries(plan.roles);
    this.idsByRole = new Map(roles.map(([name, placement]) => [name, Object.freeze(idsFor(name, placement))]));
    this.allIds = Object.freeze([...this.idsByRole.values()].flat());
    this.positions = new Map(this.allIds.map((id, position) => [id, position]));
    if (this.allIds.length === 0) throw new SpecError("The cluster has no node. Give a role a count of 1 or more.");
    if (this.allIds.length > MAX_NODES) throw new SpecError(`A cluster may have at most ${MAX_NODES} nodes.`);
    if (this.positions.size < this.allIds.length) throw new SpecError("Two nodes have the same id. Rename one.");
    this.symmetric = roles.filter(([, placement]) => placement.symmetric).map(([name]) => this.ids(name));

    this.slots = new Slots(orders, this.allIds);
    const canCrash = [plan.faults?.crashes, plan.faults?.restarts].some(hasBudget) || plan.environment.size > 0;
    this.nodes = roles.flatMap(([name, role]) => this.ids(name).map((id) => this.addNode(id, name, role, canCrash)));
    this.order = plan.network?.order ?? "fifo";
    this.channels = plan.network?.channels ?? ["main"];
    this.links = this.allIds.flatMap((from) =>
      this.allIds.flatMap((to) => this.channels.map((channel) => this.addLink({ from, to, channel }))),
    );
    this.messages = this.links[0].packets.field("message");
    this.partition = plan.faults?.partitions ? this.slots.add<Sides>(["partition"], null) : undefined;
    const queues = this.links.map((link) => link.queue);
    this.messageCount = new MessageCount(this.slots, queues, plan.network ?? {}, options);
    const ends = this.links.map((link) => link.ends);
    this.time = isTimed(plan)
      ? new Timekeeper(plan, this.slots, this.allIds, ends, this.links[0].packets, keepsRounds)
      : undefined;
    this.ghost = flatten(this.slots, "ghost", plan.ghost, options.flattenExcept);
  }

  readonly ids = (role?: string): readonly NodeId[] => {
    const ids = role === undefined ? this.allIds : this.idsByRole.get(role);
    if (!ids) throw new SpecError(`there is no role "${role}". ${suggest(role, this.idsByRole.keys())}`);
    return ids;
  };

  node(id: NodeId, role?: string): ClusterNode {
    const node = this.nodes[this.positionOf(id)];
    if (role !== undefined && node.roleName !== role)
      throw new SpecError(`${id} is a ${node.roleName}, not a ${role}.`);
    return node;
  }

  link(from: NodeId, to: NodeId, channel: string = this.channels[0]): ClusterLink {
    const lane = this.channels.indexOf(channel);
    if (lane < 0)
      throw new SpecError(
        `there is no channel "${channel}". Add it to network.channels. ${suggest(channel, this.channels)}`,
      );
    return this.links[(this.positionOf(from) * this.nodes.length + this.positionOf(to)) * this.channels.length + lane];
  }

  isUp(reader: Reader, node: ClusterNode): boolean {
    return !node.health || reader.read(node.health) === "up";
  }

  canAct(reader: Reader, node: ClusterNode): boolean {
    return this.isUp(reader, node) && !this.time?.isPaused(reader, node.id);
  }

  areConnected(reader: Reader, one: NodeId, other: NodeId): boolean {
    return !this.partition || reader.view(this.partition, joins(new Set([this.node(one).id, this.node(other).id])));
  }

  private positionOf(id: NodeId): number {
    const position = this.positions.get(id);
    if (position !== undefined) return position;
    throw new SpecError(
      `there is no node ${typeof id === "string" ? `"${id}"` : `with an id of type ${typeof id}`}. ${suggest(id, this.allIds)}`,
    );
  }

  private addNode(id: NodeId, roleName: string, placement: Placement, canCrash: boolean): ClusterNode {
    const role = placement as AnyRole;
    const peers = (of?: string): NodeId[] => this.ids(of).filter((other) => other !== id);
    const identity: NodeIdentity = { self: id, ids: readingState(this.ids), peers: readingState(peers) };
    try {
      const initial = role.init(identity);
      expectSynchronous(initial, "it");
      if (!isObject(initial) || Object.getPrototypeOf(initial) !== Object.prototype) {
        throw new SpecError("it must return a plain object, such as { term: 0 }.");
      }
      const unknown = role.durable?.find((field) => !Object.hasOwn(initial, field));
      if (unknown !== undefined)
        throw new SpecError(
          `"${unknown}" is listed as durable, but init has no such field. ${suggest(unknown, Object.keys(initial))}`,
        );
      const state = this.slots.add(["node", id], initial as NodeState, this.slots.orders.root(`nodes.${roleName}`));
      const health = canCrash ? this.slots.add<Health>(["health", id], "up") : undefined;
      return {
        id,
        roleName,
        role,
        identity,
        state,
        health,
        // A copy, since a part that stays the very same object is taken to be in the order that it had.
        afterCrash: keeping(role.durable ?? [])(snapshot(state.initial, undefined, state.place), state.place),
      };
    } catch (error) {
      throw blame(`init of ${id}`, error, role.init);
    }
  }

  private addLink(ends: Link): ClusterLink {
    const path = ["link", ends.from, ends.to, ends.channel];
    const queue = this.slots.add<Queue>(path, this.order === "fifo" ? [] : new Map());
    return { ends: Object.freeze(ends), queue, packets: this.order === "fifo" ? queue.place.items : queue.place.keys };
  }
}

export function envelope({ ends }: ClusterLink, packet: Packet): Envelope<Typed> {
  return { from: ends.from, to: ends.to, channel: ends.channel, message: packet.message, tag: packet.tag };
}

export function hasBudget(fault: number | { budget: number } | undefined): boolean {
  return Boolean(typeof fault === "object" ? fault.budget !== 0 : fault);
}

export function idsFor(role: string, { ids, count }: Placement): NodeId[] {
  if (ids) return [...ids];
  if (count === undefined) return [role];
  if (count > MAX_NODES) {
    throw new SpecError(`Role "${role}" has a count of ${count}. A cluster may have at most ${MAX_NODES} nodes.`);
  }
  return Array.from({ length: count }, (_, index) => `${role}${index + 1}`);
}
