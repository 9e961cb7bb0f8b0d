/**
 * Quasi-reduced multi-valued decision diagrams. A node stands for a set of vectors: it lists, by rising id, each first
 * element with the node of what may follow it. Nodes are hash-consed, so equal sets are the same number.
 */
import { MISSING } from "./memo.js";
import { enlarged, MOST_WORDS } from "./words.js";

/** A node is the index of its first word. These two have no edges: the empty set, and the set of the empty vector. */
export const EMPTY = 0;
export const ACCEPT = 2;
const FIRST_NODE = 4;

/** A node's words: how many its edges take, its hash, and then pairs of an id and a child. */
const HASH = 1;
export const HEADER = 2;

/** Whatever holds nodes across a collection. */
export interface Holder {
  /** Names each node that must stay. It may ask what is kept so far. */
  keep(mark: (node: number) => void, isMarked: (node: number) => boolean): void;
  /** Nodes have moved. One that is gone is now `MISSING`. */
  follow(moved: (node: number) => number): void;
}

export class Nodes {
  /** Making a node may replace it with a larger copy. The old one stays good for the old nodes, until a collection. */
  words = new Int32Array(1024);
  used = FIRST_NODE;
  /** The edges of the nodes being built, innermost last. */
  top = 0;
  private stack = new Int32Array(256);
  /** Pairs of a node and its hash. */
  private unique = new Int32Array(256);
  private count = 0;

  get isFull(): boolean {
    return this.used > 0.9 * MOST_WORDS;
  }

  endOf(node: number): number {
    return node + HEADER + this.words[node];
  }

  /** `EMPTY` if no vector begins with the id. */
  childOf(node: number, id: number): number {
    const { words } = this;
    for (let low = 0, high = words[node] >> 1; low < high;) {
      const middle = (low + high) >> 1;
      const found = words[node + HEADER + 2 * middle];
      if (found === id) return words[node + HEADER + 2 * middle + 1];
      if (found < id) low = middle + 1;
      else high = middle;
    }
    return EMPTY;
  }

  /** Adds an edge to the node being built, unless it leads nowhere. Ids must rise. */
  push(id: number, child: number): void {
    if (child === EMPTY) return;
    if (this.top === this.stack.length) this.stack = enlarged(this.stack, this.top + 2);
    this.stack[this.top++] = id;
    this.stack[this.top++] = child;
  }

  /** The node of the edges pushed since `top` was `base`. */
  make(base: number): number {
    const { stack, top, unique, words } = this;
    const size = top - base;
    if (size === 0) return EMPTY;
    this.top = base;
    const hash = hashOf(stack, base, top);
    const mask = unique.length - 2;
    for (let at = (hash << 1) & mask; unique[at] !== 0; at = (at + 2) & mask) {
      const node = unique[at];
      if (unique[at + 1] !== hash || words[node] !== size) continue;
      let alike = 0;
      while (alike < size && words[node + HEADER + alike] === stack[base + alike]) alike++;
      if (alike === size) return node;
    }
    return this.append(base, size, hash);
  }

  single(id: number, child: number): number {
    const base = this.top;
    this.push(id, child);
    return this.make(base);
  }

  /** Frees what no holder keeps, and slides the rest down. A child is older than its parent, so one sweep does it. */
  collect(holders: readonly Holder[]): void {
    const { words, used } = this;
    const places = new Int32Array(used >> 1).fill(MISSING);
    [places[EMPTY >> 1], places[ACCEPT >> 1]] = [EMPTY, ACCEPT];
    const moved = (node: number): number => places[node >> 1];
    const isMarked = (node: number): boolean => moved(node) !== MISSING;
    const mark = (node: number): void => {
      if (isMarked(node)) return;
      places[node >> 1] = node;
      for (let at = node + HEADER, end = this.endOf(node); at < end; at += 2) mark(words[at + 1]);
    };
    for (const holder of holders) holder.keep(mark, isMarked);

    [this.used, this.top, this.count] = [FIRST_NODE, 0, 0];
    for (let node = FIRST_NODE, end; node < used; node = end) {
      end = this.endOf(node);
      if (!isMarked(node)) continue;
      const place = (places[node >> 1] = this.used);
      words.copyWithin(place, node, end);
      this.used += end - node;
      this.count++;
      for (let at = place + HEADER + 1; at < this.used; at += 2) words[at] = moved(words[at]);
      words[place + HASH] = hashOf(words, place + HEADER, this.used);
    }
    this.reindex();
    for (const holder of holders) holder.follow(moved);
  }

  private append(base: number, size: number, hash: number): number {
    const node = this.used;
    this.used += HEADER + size;
    if (this.used > this.words.length) this.words = enlarged(this.words, this.used);
    const { words, stack } = this;
    words[node] = size;
    words[node + HASH] = hash;
    for (let word = 0; word < size; word++) words[node + HEADER + word] = stack[base + word];
    if (4 * ++this.count > this.unique.length) this.reindex();
    else this.index(node);
    return node;
  }

  private reindex(): void {
    this.unique = new Int32Array(2 ** (34 - Math.clz32(this.count + 32)));
    for (let node = FIRST_NODE; node < this.used; node = this.endOf(node)) this.index(node);
  }

  private index(node: number): void {
    const { unique } = this;
    const hash = this.words[node + HASH];
    const mask = unique.length - 2;
    let at = (hash << 1) & mask;
    while (unique[at] !== 0) at = (at + 2) & mask;
    unique[at] = node;
    unique[at + 1] = hash;
  }
}

function hashOf(words: Int32Array, from: number, to: number): number {
  let hash = 0;
  for (let at = from; at < to; at += 2) {
    hash = Math.imul(hash + Math.imul(words[at] + 1, 0x85ebca6b) + words[at + 1], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
