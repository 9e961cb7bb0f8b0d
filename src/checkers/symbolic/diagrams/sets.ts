import type { Task } from "../../../runtime/task.js";
import type { Effort } from "./effort.js";
import { NodeMemo, MISSING } from "./memo.js";
import { ACCEPT, HEADER, EMPTY, type Holder, Nodes } from "./nodes.js";

/** An id for each level. */
export type Vector = Int32Array;

/** Sets of vectors of one length, and their algebra. */
export class Sets extends Nodes {
  private unions = new NodeMemo();
  private intersections = new NodeMemo();
  private differences = new NodeMemo();

  constructor(
    readonly depth: number,
    readonly effort: Effort,
  ) {
    super();
  }

  /** The words that a collection could free. */
  get footprint(): number {
    return this.used + this.unions.words + this.intersections.words + this.differences.words;
  }

  override collect(holders: readonly Holder[]): void {
    [this.unions, this.intersections, this.differences] = [new NodeMemo(), new NodeMemo(), new NodeMemo()];
    super.collect(holders);
  }

  /** `Effort.paced`. An operation that is broken off leaves edges behind. */
  paced<Result>(operation: () => Result): Task<Result> {
    return this.effort.paced(() => ((this.top = 0), operation()));
  }

  of(vector: Vector): number {
    return vector.reduceRight((rest, id) => this.single(id, rest), ACCEPT);
  }

  /** Whether a node at this level holds the rest of the vector. */
  has(set: number, vector: Vector, from = 0): boolean {
    let node = set;
    for (let level = from; level < this.depth && node !== EMPTY; level++) node = this.childOf(node, vector[level]);
    return node !== EMPTY;
  }

  /** The member with the lowest ids, which were met first. A node below the top fills only its part of the vector. */
  first(set: number, vector: Vector = new Int32Array(this.depth), from = 0): Vector {
    const { words } = this;
    for (let level = from, node = set; level < this.depth; level++, node = words[node + HEADER + 1])
      vector[level] = words[node + HEADER];
    return vector;
  }

  union(one: number, other: number): number {
    if (one === other || other === EMPTY) return one;
    if (one === EMPTY) return other;
    const older = Math.min(one, other);
    const newer = Math.max(one, other);
    const known = this.unions.get(older, newer);
    if (known !== MISSING) return known;
    const { words, top } = this;
    const leftEnd = this.endOf(one);
    const rightEnd = this.endOf(other);
    let left = one + HEADER;
    let right = other + HEADER;
    while (left < leftEnd && right < rightEnd) {
      const order = words[left] - words[right];
      if (order < 0) this.push(words[left], words[left + 1]);
      else if (order > 0) this.push(words[right], words[right + 1]);
      else this.push(words[left], this.union(words[left + 1], words[right + 1]));
      if (order <= 0) left += 2;
      if (order >= 0) right += 2;
    }
    for (; left < leftEnd; left += 2) this.push(words[left], words[left + 1]);
    for (; right < rightEnd; right += 2) this.push(words[right], words[right + 1]);
    return this.finish(top, this.unions, older, newer);
  }

  /** By halves, so that no large set is copied for each small one. */
  unionOf(parts: readonly number[], from = 0, to = parts.length): number {
    if (to - from < 2) return parts[from] ?? EMPTY;
    const middle = (from + to) >> 1;
    return this.union(this.unionOf(parts, from, middle), this.unionOf(parts, middle, to));
  }

  intersection(one: number, other: number): number {
    if (one === other || one === EMPTY) return one;
    if (other === EMPTY) return EMPTY;
    const known = this.intersections.get(one, other);
    if (known !== MISSING) return known;
    const { words, top } = this;
    for (let at = one + HEADER, end = this.endOf(one); at < end; at += 2)
      this.push(words[at], this.intersection(words[at + 1], this.childOf(other, words[at])));
    return this.finish(top, this.intersections, one, other);
  }

  without(one: number, other: number): number {
    if (one === other || one === EMPTY) return EMPTY;
    if (other === EMPTY) return one;
    const known = this.differences.get(one, other);
    if (known !== MISSING) return known;
    const { words, top } = this;
    for (let at = one + HEADER, end = this.endOf(one); at < end; at += 2)
      this.push(words[at], this.without(words[at + 1], this.childOf(other, words[at])));
    return this.finish(top, this.differences, one, other);
  }

  /** Ends an operation: makes the node of the edges since `base`, remembers it, and counts the work. */
  finish(base: number, memo: NodeMemo, node: number, second: number, third = 0): number {
    const result = memo.set(node, second, third, this.make(base));
    this.effort.add(2 + (this.words[node] >> 2));
    return result;
  }
}
