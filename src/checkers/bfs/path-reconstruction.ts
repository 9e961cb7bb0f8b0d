import type { Label } from "../../tables/learn/labels.js";
import { VisitedSet } from "../../store/visited-set.js";
import { Frontier } from "../../store/frontier.js";
import type { ReExpander } from "../../tables/re-expander.js";
import type { Task } from "../../runtime/task.js";
import { RouteBuilder } from "./route-builder.js";

/** The packed states at one depth. */
export type Levels = (depth: number) => Task<Int32Array[]>;

/**
 * Finds the first shortest run to some target states at one depth. The search keeps no parent pointers, so this
 * sweeps the levels backward, collecting every state that leads to a target, and then walks forward through those.
 */
export class PathReconstruction {
  /** States with their depth as one more word. */
  private readonly ancestors: VisitedSet;
  private readonly key: Int32Array;

  constructor(
    private readonly reExpander: ReExpander,
    private readonly levels: Levels,
    private readonly depth: number,
  ) {
    this.ancestors = new VisitedSet(new Frontier(reExpander.words + 1, false));
    this.key = new Int32Array(reExpander.words + 1);
  }

  addTarget(states: Int32Array, start: number, depth = this.depth): void {
    this.ancestors.addAll(this.keyOf(states, start, depth), 0, this.key.length, this.key.length);
  }

  /** Targets the states from which these trees reach a wanted leaf; all of them, or only the first. */
  *addTargetsReaching(roots: readonly number[], isWanted: (label: Label) => boolean, onlyFirst: boolean): Task {
    const { reExpander } = this;
    let isFound = false;
    for (const states of yield* this.levels(this.depth)) {
      if (isFound && onlyFirst) return;
      yield* reExpander.sweep(roots, states, (records, first) => {
        for (let record = 0; record < records.end; record += records.stride) {
          if (!isWanted(reExpander.labelOf(records, record))) continue;
          this.addTarget(states, (first + reExpander.sourceOf(records, record)) * reExpander.words);
          isFound = true;
        }
        return isFound && onlyFirst;
      });
    }
  }

  *walk(): Task<RouteBuilder> {
    const { reExpander } = this;
    const roots = reExpander.tables.stepRoots();
    for (let depth = this.depth - 1; depth >= 0; depth--) {
      for (const states of yield* this.levels(depth)) {
        yield* reExpander.sweep(roots, states, (records, first) => {
          for (let record = 0; record < records.end; record += records.stride) {
            if (!this.leadsToTarget(records.data, record, depth + 1)) continue;
            this.addTarget(states, (first + reExpander.sourceOf(records, record)) * reExpander.words, depth);
          }
        });
      }
    }
    const walk = new RouteBuilder(reExpander);
    for (let depth = 0; depth <= this.depth; depth++) {
      walk.advance((packed) => this.leadsToTarget(packed, 0, depth));
      yield;
    }
    return walk;
  }

  private leadsToTarget(states: Int32Array, start: number, depth: number): boolean {
    return this.ancestors.numberOf(this.keyOf(states, start, depth), 0) >= 0;
  }

  private keyOf(states: Int32Array, start: number, depth: number): Int32Array {
    const { key } = this;
    for (let word = 0; word < key.length - 1; word++) key[word] = states[start + word];
    key[key.length - 1] = depth;
    return key;
  }
}
