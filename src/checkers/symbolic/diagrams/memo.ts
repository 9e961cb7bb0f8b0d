import { enlarged, MOST_WORDS } from "./words.js";

export const MISSING = -1;

/** A node's table is a mask for its places, how many are taken, and then the entries. */
const TAKEN = 1;
const TABLE_HEADER = 2;
/** An entry is one more than its value, so that 0 marks a free place, and then the other two keys. */
const ENTRY = 3;
const FIRST_PLACES = 4;

/**
 * The results of one operation on diagrams, by its operands. Each node has a small hash table of its own: work stays with
 * a few nodes for a while, so their entries are in the processor's cache, where one large table would miss on each.
 */
export class NodeMemo {
  /** By half the node: where its table is, or 0. */
  private tables = new Int32Array(64);
  private heap = new Int32Array(256);
  private used = 1;
  /** Empty tables, by their size. */
  private outgrown = Array.from({ length: 32 }, (): number[] => []);

  get words(): number {
    return this.tables.length + this.used;
  }

  get(node: number, second: number, third = 0): number {
    const { tables, heap } = this;
    const table = node >> 1 < tables.length ? tables[node >> 1] : 0;
    return table === 0 ? MISSING : heap[placeIn(heap, table, second, third)] - 1;
  }

  /** Returns the value. */
  set(node: number, second: number, third: number, value: number): number {
    if (this.used > 0.9 * MOST_WORDS) this.relocate(() => MISSING);
    if (node >> 1 >= this.tables.length) this.tables = enlarged(this.tables, 1 + (node >> 1));
    let table = this.tables[node >> 1];
    if (table === 0) table = this.tables[node >> 1] = this.allocate(FIRST_PLACES);
    else if (4 * this.heap[table + TAKEN] >= 3 * this.heap[table]) table = this.tables[node >> 1] = this.doubled(table);
    put(this.heap, table, second, third, value + 1);
    return value;
  }

  forEach(visit: (node: number, value: number, second: number, third: number) => void): void {
    const { tables, heap } = this;
    for (let half = 0; half < tables.length; half++) {
      const table = tables[half];
      if (table === 0) continue;
      for (let at = table + TABLE_HEADER, end = endOf(heap, table); at < end; at += ENTRY)
        if (heap[at] !== 0) visit(2 * half, heap[at] - 1, heap[at + 1], heap[at + 2]);
    }
  }

  /** Renames the first key and the value of each entry, and drops it if either becomes `MISSING`. */
  relocate(newNode: (node: number) => number, newValue = (value: number) => value): void {
    const kept = new NodeMemo();
    // It will soon be as large again, and a page costs nothing until it is written.
    kept.heap = new Int32Array(this.heap.length);
    this.forEach((old, oldValue, second, third) => {
      const node = newNode(old);
      const value = node === MISSING ? MISSING : newValue(oldValue);
      if (value !== MISSING) kept.set(node, second, third, value);
    });
    Object.assign(this, kept);
  }

  private allocate(places: number): number {
    const spare = this.outgrown[Math.clz32(places)].pop();
    if (spare !== undefined) return spare;
    const table = this.used;
    this.used += TABLE_HEADER + ENTRY * places;
    if (this.used > this.heap.length) this.heap = enlarged(this.heap, this.used);
    this.heap[table] = places - 1;
    return table;
  }

  private doubled(old: number): number {
    const table = this.allocate(2 * (this.heap[old] + 1));
    const { heap } = this;
    for (let at = old + TABLE_HEADER, end = endOf(heap, old); at < end; at += ENTRY)
      if (heap[at] !== 0) put(heap, table, heap[at + 1], heap[at + 2], heap[at]);
    this.outgrown[Math.clz32(heap[old] + 1)].push(old);
    heap.fill(0, old + TAKEN, endOf(heap, old));
    return table;
  }
}

function endOf(heap: Int32Array, table: number): number {
  return table + TABLE_HEADER + ENTRY * (heap[table] + 1);
}

function put(heap: Int32Array, table: number, second: number, third: number, stored: number): void {
  const at = placeIn(heap, table, second, third);
  if (heap[at] === 0) heap[table + TAKEN]++;
  heap[at] = stored;
  heap[at + 1] = second;
  heap[at + 2] = third;
}

/** The entry that has these keys, or the free one where they belong. */
function placeIn(heap: Int32Array, table: number, second: number, third: number): number {
  const mask = heap[table];
  const hash = Math.imul(second, 0x9e3779b1) + Math.imul(third, 0x85ebca6b);
  for (let place = (hash ^ (hash >>> 16)) & mask; ; place = (place + 1) & mask) {
    const at = table + TABLE_HEADER + ENTRY * place;
    if (heap[at] === 0 || (heap[at + 1] === second && heap[at + 2] === third)) return at;
  }
}
