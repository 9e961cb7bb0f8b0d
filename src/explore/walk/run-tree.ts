/** One model, stepped on the user's own handlers, and the tree of the positions that have been visited in it. */
import assert from "node:assert";
import { START, type Successor } from "../../model/concrete.js";
import { Reshape } from "../../model/slots.js";
import type { Model, System } from "../../model/system.js";
import { buildModel, outline } from "../../run/build-model.js";
import { guarded } from "../../run/guarded.js";
import type { PlannedRun } from "../../run/plan.js";
import type { Execution } from "../../trace/trace.js";
import { advance, executionOf, type TraceNode, trailTo } from "../../trace/walk.js";
import { equal } from "../../values/encode.js";
import { namedSuccessors, successorNamed } from "./named-steps.js";

/** Someone is waiting, so a handler that never returns is given less time than in a search. */
const HANDLER_SECONDS = 3;

/** Where one stands after some steps. A tree has one object for each sequence of them. */
export interface Position {
  readonly previous?: Position;
  /** Names the last step among those that could be taken in its place. */
  readonly id: string;
  /** The number of that step; 0 for the start. */
  readonly number: number;
}

export function positionsTo(last: Position): Position[] {
  const positions = [];
  for (let position: Position | undefined = last; position; position = position.previous) positions.push(position);
  return positions.reverse();
}

export function idsTo(last: Position): string[] {
  return positionsTo(last).map(({ id }) => id);
}

/** Every method but `ask` and `knownNodeAt` may run the user's code, and so is called within `ask`. */
export class RunTree {
  readonly model: Model;
  system: System;
  private readonly children = new Map<Position | undefined, Map<string, Position>>();
  private nodes = new WeakMap<Position, TraceNode>();
  private readonly adopted = new WeakMap<TraceNode, Position>();

  constructor(readonly run: PlannedRun) {
    this.model = buildModel(run.spec, run.engine, run.params);
    outline(run.spec, this.model);
    this.system = this.model.lower({ checksOrder: true });
  }

  /** Does work under the guards against chance and endless loops, and again if the model must keep more order. */
  ask<Result>(work: () => Result): Result {
    return guarded("The spec", HANDLER_SECONDS, () => {
      for (;;) {
        try {
          const result = work();
          this.system.watch?.finish();
          return result;
        } catch (error) {
          if (!(error instanceof Reshape)) throw error;
          this.system = this.model.lower({ checksOrder: true });
          this.nodes = new WeakMap();
        }
      }
    });
  }

  /** The position after the step of this name, if it can happen. Without a position, a start. */
  after(previous: Position | undefined, id: string): Position | undefined {
    const known = this.children.get(previous)?.get(id);
    if (known) return known;
    const successor = successorNamed(this.system, previous && this.nodeAt(previous).state, id);
    return successor && this.record(previous, id, successor);
  }

  record(previous: Position | undefined, id: string, successor: Successor): Position {
    const siblings = this.children.get(previous) ?? new Map<string, Position>();
    const position = siblings.get(id) ?? { previous, id, number: previous ? previous.number + 1 : 0 };
    if (!this.nodes.has(position))
      this.nodes.set(position, advance(this.system, previous && this.nodeAt(previous), successor));
    this.children.set(previous, siblings.set(id, position));
    return position;
  }

  knownNodeAt(position: Position): TraceNode | undefined {
    return this.nodes.get(position);
  }

  /** Takes the steps again if the model was lowered anew. */
  nodeAt(position: Position): TraceNode {
    const known = this.knownNodeAt(position);
    if (known) return known;
    for (const { previous, id } of positionsTo(position).filter((one) => !this.nodes.has(one))) {
      const successor = successorNamed(this.system, previous && this.nodeAt(previous).state, id);
      assert(successor, "A step that was checked for its dependence on order can still happen");
      this.record(previous, id, successor);
    }
    return this.nodeAt(position);
  }

  /** The position of a node that was reached on this tree's system in some other way. */
  adopt(last: TraceNode): Position {
    let position: Position | undefined;
    for (const traceNode of trailTo(last)) {
      position = this.adopted.get(traceNode) ?? this.moveFrom(position, traceNode);
      this.adopted.set(traceNode, position);
    }
    assert(position, "A trail has a start");
    return position;
  }

  executionTo(position: Position): Execution {
    return executionOf(this.system, trailTo(this.nodeAt(position)));
  }

  private moveFrom(previous: Position | undefined, { move }: TraceNode): Position {
    const state = previous ? this.nodeAt(previous).state : [];
    for (const { id, successor } of namedSuccessors(this.system, state, previous ? move.rule : START)) {
      if (id !== undefined && equal(successor.move.choices, move.choices)) return this.record(previous, id, successor);
    }
    assert.fail("A move that was made can be made again");
  }
}
