import type { Task } from "../../../runtime/task.js";
import { NodeMemo, MISSING } from "./memo.js";
import { ACCEPT, HEADER } from "./nodes.js";
import type { Sets, Vector } from "./sets.js";

/** The sizes of sets. It is good until the next collection. */
export class Census {
  /** For each node, its place in `sizes`. A memo that is full forgets, so nothing is kept only there. */
  private readonly places = new NodeMemo();
  private readonly sizes: number[] = [];
  private readonly exactSizes: (bigint | undefined)[] = [];

  constructor(private readonly sets: Sets) {}

  /** Rounded, past 2^53. */
  sizeOf(node: number): number {
    if (node === ACCEPT) return 1;
    const place = this.places.get(node, 0);
    if (place !== MISSING) return this.sizes[place];
    const { sets } = this;
    let size = 0;
    for (let at = node + HEADER; at < sets.endOf(node); at += 2) size += this.sizeOf(sets.words[at + 1]);
    this.places.set(node, 0, 0, this.sizes.push(size) - 1);
    sets.effort.add(sets.words[node] >> 1);
    return size;
  }

  *exactSizeOf(set: number): Task<bigint> {
    return yield* this.sets.paced(() => this.exactly(set));
  }

  /** A member drawn uniformly, given random fractions. */
  draw(set: number, fraction: () => number): Vector {
    const { sets } = this;
    const vector = new Int32Array(sets.depth);
    for (let level = 0, node = set; level < sets.depth; level++) {
      let at = node + HEADER;
      let rank = fraction() * this.sizeOf(node);
      while (at + 2 < sets.endOf(node) && (rank -= this.sizeOf(sets.words[at + 1])) >= 0) at += 2;
      vector[level] = sets.words[at];
      node = sets.words[at + 1];
    }
    return vector;
  }

  private exactly(node: number): bigint {
    const rounded = this.sizeOf(node);
    if (rounded <= Number.MAX_SAFE_INTEGER) return BigInt(rounded);
    const { sets } = this;
    const place = this.places.get(node, 0);
    let size = this.exactSizes[place];
    if (size !== undefined) return size;
    size = 0n;
    for (let at = node + HEADER; at < sets.endOf(node); at += 2) size += this.exactly(sets.words[at + 1]);
    return (this.exactSizes[place] = size);
  }
}
