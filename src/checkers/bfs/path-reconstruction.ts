import type { Task } from "../../runtime/task.js";
import { StateStore } from "../../store/index.js";
import type { Label, ReExpander, TransitionRelation } from "../../tables/index.js";
import { RouteBuilder } from "../route-builder.js";

/** The packed states at one depth. */
export type StatesAt = (depth: number) => Task<Iterable<Int32Array>>;

/**
 * Finds the first shortest run to some target states at one depth. The search keeps no parent pointers, so this
 * re-expands the levels backward, collecting every state that leads to a target, and then walks forward through those.
 */
export class PathReconstruction {
  private readonly reExpander: ReExpander;
  /** States with their depth as one more word. */
  private readonly ancestors: StateStore;
  private readonly key: Int32Array;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly statesAt: StatesAt,
    private readonly depth: number,
  ) {
    this.reExpander = relation.reExpander();
    this.key = new Int32Array(this.reExpander.words + 1);
    this.ancestors = new StateStore(this.key.length);
  }

  addTarget(states: Int32Array, start: number, depth = this.depth): void {
    this.ancestors.addAll(this.keyOf(states, start, depth), 0, this.key.length, this.key.length);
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

  *walk(): Task<RouteBuilder> {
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
    const walk = new RouteBuilder(relation.system, reExpander);
    for (let depth = 0; depth <= this.depth; depth++) {
      walk.advance((packed) => this.leadsToTarget(packed, 0, depth));
      yield;
    }
    return walk;
  }

  private leadsToTarget(states: Int32Array, start: number, depth: number): boolean {
    return this.ancestors.has(this.keyOf(states, start, depth), 0);
  }

  private keyOf(states: Int32Array, start: number, depth: number): Int32Array {
    const { key } = this;
    for (let word = 0; word < key.length - 1; word++) key[word] = states[start + word];
    key[key.length - 1] = depth;
    return key;
  }
}
