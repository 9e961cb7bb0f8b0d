import type { Task } from "../../../runtime/task.js";
import { NodeMemo, MISSING } from "./memo.js";
import { ACCEPT, HEADER, EMPTY } from "./nodes.js";
import type { Sets, Vector } from "./sets.js";

/** Sets seen on some of their levels. A shadow has id 0 on the others. It is good until the next collection. */
export class Projection {
  private readonly shadows = new NodeMemo();
  private readonly selections = new NodeMemo();

  constructor(
    private readonly sets: Sets,
    private readonly levels: ReadonlySet<number>,
  ) {}

  *shadowOf(set: number): Task<number> {
    return yield* this.sets.paced(() => this.project(set, 0));
  }

  /** The members of a set that cast a part of its shadow. */
  *behind(part: number, set: number): Task<number> {
    return yield* this.sets.paced(() => this.select(set, part, 0));
  }

  /** One of those, without a search: each node's shadow says whether to enter it. */
  oneBehind(part: number, set: number): Vector {
    const { sets } = this;
    const wanted = sets.first(part);
    const vector = new Int32Array(sets.depth);
    for (let level = 0, node = set; level < sets.depth; level++) {
      let at = node + HEADER;
      if (this.levels.has(level)) while (sets.words[at] !== wanted[level]) at += 2;
      else while (!sets.has(this.project(sets.words[at + 1], level + 1), wanted, level + 1)) at += 2;
      vector[level] = sets.words[at];
      node = sets.words[at + 1];
    }
    return vector;
  }

  private project(node: number, level: number): number {
    if (node <= ACCEPT) return node;
    const known = this.shadows.get(node, 0);
    if (known !== MISSING) return known;
    const { sets } = this;
    const { words, top } = sets;
    const isKept = this.levels.has(level);
    const hidden: number[] = [];
    for (let at = node + HEADER, end = sets.endOf(node); at < end; at += 2) {
      const shadow = this.project(words[at + 1], level + 1);
      if (isKept) sets.push(words[at], shadow);
      else hidden.push(shadow);
    }
    if (!isKept) sets.push(0, sets.unionOf(hidden));
    return sets.finish(top, this.shadows, node, 0);
  }

  private select(node: number, part: number, level: number): number {
    if (part === EMPTY || node <= ACCEPT) return Math.min(node, part);
    const known = this.selections.get(node, part);
    if (known !== MISSING) return known;
    const { sets } = this;
    const { words, top } = sets;
    const isKept = this.levels.has(level);
    for (let at = node + HEADER, end = sets.endOf(node); at < end; at += 2)
      sets.push(words[at], this.select(words[at + 1], sets.childOf(part, isKept ? words[at] : 0), level + 1));
    return sets.finish(top, this.selections, node, part);
  }
}
