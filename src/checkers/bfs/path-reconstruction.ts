import type { Task } from "../../runtime/task.js";
import { StateStore } from "../../store/index.js";
import type { Label, ReExpander, TransitionRelation } from "../../tables/index.js";
import { RouteBuilder } from "../route-builder.js";

/** The packed states at one depth. */
export type StatesAt = (depth: number) => Task<Iterable<Int32Array>>;

/** The states on the shortest ways to some targets at one depth. */
export class Ancestors {
  /** States with their depth as one more word. */
  private readonly states: StateStore;
  private readonly key: Int32Array;
  protected readonly reExpander: ReExpander;

  constructor(
    protected readonly relation: TransitionRelation,
    protected readonly depth: number,
  ) {
    this.reExpander = relation.reExpander();
    this.key = new Int32Array(this.reExpander.words + 1);
    this.states = new StateStore(this.key.length);
  }

  addTarget(states: Int32Array, start: number, depth = this.depth): void {
    this.states.addAll(this.keyOf(states, start, depth), 0, this.key.length, this.key.length);
  }

  /** The first run that stays among them. */
  *walk(): Task<RouteBuilder> {
    const walk = new RouteBuilder(this.relation.system, this.reExpander);
    for (let depth = 0; depth <= this.depth; depth++) {
      walk.advance((packed) => this.leadsToTarget(packed, 0, depth));
      yield;
    }
    return walk;
  }

  protected leadsToTarget(states: Int32Array, start: number, depth: number): boolean {
    return this.states.has(this.keyOf(states, start, depth), 0);
  }

  private keyOf(states: Int32Array, start: number, depth: number): Int32Array {
    const { key } = this;
    for (let word = 0; word < key.length - 1; word++) key[word] = states[start + word];
    key[key.length - 1] = depth;
    return key;
  }
}

/** The search keeps no parent pointers, so this finds the ancestors of its targets by re-expanding the levels backward. */
export class PathReconstruction extends Ancestors {
  constructor(
    relation: TransitionRelation,
    private readonly statesAt: StatesAt,
    depth: number,
  ) {
    super(relation, depth);
  }

  /** Targets the states from which these trees reach a wanted label; all of them, or only the first. */
  *addTargetsReaching(roots: readonly number[], isWanted: (label: Label) => boolean, onlyFirst: boolean): Task {
    const { reExpander } = this;
    let isFound = false;
    for (const states of yield* this.statesAt(this.depth)) {
      if (isFound && onlyFirst) return;
      yield* reExpander.expand(roots, states, (edges, first) => {
        for (let edge = 0, { count } = edges; edge < count; edge++) {
          if (!isWanted(edges.labelOf(edge))) continue;
          this.addTarget(states, (first + edges.sourceOf(edge)) * reExpander.words);
          isFound = true;
        }
        return isFound && onlyFirst;
      });
    }
  }

  override *walk(): Task<RouteBuilder> {
    const { relation, reExpander } = this;
    for (let depth = this.depth - 1; depth >= 0; depth--) {
      for (const states of yield* this.statesAt(depth)) {
        yield* reExpander.expand(relation.stepRoots, states, (edges, first) => {
          const { data, stride } = edges.targets;
          for (let edge = 0, { count } = edges; edge < count; edge++) {
            if (!this.leadsToTarget(data, edge * stride, depth + 1)) continue;
            this.addTarget(states, (first + edges.sourceOf(edge)) * reExpander.words, depth);
          }
        });
      }
    }
    return yield* super.walk();
  }
}
