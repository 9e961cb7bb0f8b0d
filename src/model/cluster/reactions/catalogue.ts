/** One object for each local state and each outline, so that they compare at once. */
import { AS_INSERTED } from "../../../values/arrangement.js";
import { encodeInOrder } from "../../../values/encode.js";
import { containerOf, isBare, isObject } from "../../../values/plain.js";
import { type Rename, snapshot } from "../../../values/snapshot.js";
import type { ClusterNode, NodeState, Topology } from "../topology.js";
import type { HasImages } from "./images.js";
import type { Outline } from "./outline.js";

export interface LocalState extends HasImages<LocalState> {
  readonly node: ClusterNode;
  readonly value: NodeState;
  /** A number for its list of keys, and then one for the value of each field. */
  readonly parts: readonly number[];
}

export interface KnownOutline extends HasImages<KnownOutline> {
  readonly number: number;
  readonly courses: Outline;
}

export interface Reaction {
  readonly outline: KnownOutline;
  /** The state in which each course leaves the node. */
  readonly results: readonly LocalState[];
}

export class LocalStates {
  /** By the index of a node's slot. */
  private readonly byNode: Map<string | object, LocalState>[] = [];
  /** By a part's encoding, and by the part itself where it is held by a state. */
  private readonly partNumbers = new Map<unknown, number>();

  constructor(private readonly topology: Topology) {}

  /** `value` must be a snapshot. */
  of(node: ClusterNode, value: NodeState): LocalState {
    const states = (this.byNode[node.state.index] ??= new Map());
    const fields = isRecord(value) ? Object.values(value) : [];
    const parts = [this.numberOf(isRecord(value) ? [isBare(value), ...Object.keys(value)] : value)];
    for (const field of fields) parts.push(this.numberOf(field));
    const key = parts.join();
    let state = states.get(key);
    if (state) return state;
    states.set(key, (state = { node, value, parts, images: [] })).set(value, state);
    fields.forEach((field, at) => isObject(field) && this.partNumbers.set(field, parts[at + 1]));
    return state;
  }

  /** For a slot's value, which is asked for again and again. */
  ofStored(node: ClusterNode, value: NodeState): LocalState {
    let state = this.byNode[node.state.index]?.get(value);
    if (state) return state;
    state = this.of(node, value);
    this.byNode[node.state.index].set(value, state);
    return state;
  }

  readonly renamed = ({ node, value }: LocalState, rename: Rename): LocalState =>
    this.of(this.topology.node(rename(node.id)), snapshot(value, rename, node.state.place));

  private numberOf(part: unknown): number {
    const { partNumbers } = this;
    if (isObject(part) && partNumbers.has(part)) return partNumbers.get(part) as number;
    const contents = encodeInOrder(part);
    let number = partNumbers.get(contents);
    if (number === undefined) partNumbers.set(contents, (number = partNumbers.size));
    return number;
  }
}

export function isRecord(state: NodeState): boolean {
  return isObject(state) && containerOf(state, 0) === "record";
}

export class Outlines {
  readonly list: KnownOutline[] = [];
  private readonly byContents = new Map<string, KnownOutline>();

  of(courses: Outline): KnownOutline {
    let key = "";
    for (const { choices, outputs, end, cutBy } of courses) {
      key += outputs.length === 0 && cutBy === undefined ? end : end + encodeInOrder([choices, outputs, cutBy]);
    }
    let outline = this.byContents.get(key);
    if (!outline) {
      this.byContents.set(key, (outline = { number: this.list.length, courses, images: [] }));
      this.list.push(outline);
    }
    return outline;
  }

  readonly renamed = ({ courses }: KnownOutline, rename: Rename): KnownOutline =>
    this.of(courses.map((course) => ({ ...course, outputs: snapshot(course.outputs, rename, AS_INSERTED) })));
}
