import { EMPTY } from "./nodes.js";
import type { Sets } from "./sets.js";
import { enlarged } from "./words.js";

export const NO_ID = -1;

/** A node that is still growing, with the ids whose children have changed since they were last taken. */
export class Row {
  private children = new Int32Array(16);
  private isQueued = new Int32Array(16);
  private ids = new Int32Array(16);
  private size = 0;
  /** A ring of the waiting ids. */
  private queue = new Int32Array(16);
  private head = 0;
  private waiting = 0;

  constructor(private readonly sets: Sets) {}

  childOf(id: number): number {
    return this.children[id];
  }

  add(id: number, vectors: number): void {
    if (id >= this.children.length) this.makeRoom(id);
    const old = this.children[id];
    const grown = old === EMPTY ? vectors : this.sets.union(old, vectors);
    if (grown === old) return;
    if (old === EMPTY) this.ids[this.size++] = id;
    this.children[id] = grown;
    this.wake(id);
  }

  isWaiting(id: number): boolean {
    return this.isQueued[id] === 1;
  }

  wake(id: number): void {
    if (this.isQueued[id] === 1) return;
    this.isQueued[id] = 1;
    this.queue[(this.head + this.waiting++) & (this.queue.length - 1)] = id;
  }

  /** The id that has waited longest. */
  take(): number {
    if (this.waiting === 0) return NO_ID;
    const id = this.queue[this.head];
    this.head = (this.head + 1) & (this.queue.length - 1);
    this.waiting--;
    this.isQueued[id] = 0;
    return id;
  }

  toNode(): number {
    const { sets, ids, children, size } = this;
    if (size > 24) ids.subarray(0, size).sort();
    else sortFew(ids, size);
    const { top } = sets;
    for (let at = 0; at < size; at++) sets.push(ids[at], children[ids[at]]);
    return sets.make(top);
  }

  clear(): void {
    while (this.waiting > 0) this.take();
    while (this.size > 0) this.children[this.ids[--this.size]] = EMPTY;
  }

  mapChildren(newChild: (child: number) => number): void {
    const { ids, children } = this;
    for (let at = 0; at < this.size; at++) children[ids[at]] = newChild(children[ids[at]]);
  }

  private makeRoom(id: number): void {
    const length = 2 ** (32 - Math.clz32(id));
    const ring = this.queue;
    this.queue = enlarged(ring, length);
    this.queue.set(ring, ring.length);
    this.children = enlarged(this.children, length);
    this.isQueued = enlarged(this.isQueued, length);
    this.ids = enlarged(this.ids, length);
  }
}

/** Insertion sort, which spares short rows the cost of a view and a call into the engine. */
function sortFew(ids: Int32Array, size: number): void {
  for (let next = 1; next < size; next++) {
    const id = ids[next];
    let at = next;
    for (; at > 0 && ids[at - 1] > id; at--) ids[at] = ids[at - 1];
    ids[at] = id;
  }
}
