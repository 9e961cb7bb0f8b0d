export const MISSING = -1;

/** An entry is three keys and a value. The first key is a node that is not empty, so 0 marks a free entry. */
const ENTRY = 4;
const FIRST_ENTRIES = 64;

/** The results of one operation on diagrams, by its operands. */
export class NodeMemo {
  private table = new Int32Array(FIRST_ENTRIES * ENTRY);
  private size = 0;

  get words(): number {
    return this.table.length;
  }

  get(node: number, second: number, third = 0): number {
    const { table } = this;
    const at = placeIn(table, node, second, third);
    return table[at] === 0 ? MISSING : table[at + 3];
  }

  /** Returns the value. */
  set(node: number, second: number, third: number, value: number): number {
    if (2 * ENTRY * this.size >= this.table.length) this.refill(2 * this.table.length, same, same);
    const { table } = this;
    const at = placeIn(table, node, second, third);
    if (table[at] === 0) this.size++;
    table[at] = node;
    table[at + 1] = second;
    table[at + 2] = third;
    return (table[at + 3] = value);
  }

  forEach(visit: (node: number, value: number) => void): void {
    const { table } = this;
    for (let at = 0; at < table.length; at += ENTRY) if (table[at] !== 0) visit(table[at], table[at + 3]);
  }

  /** Renames the first key and the value of each entry, and drops it if either becomes `MISSING`. */
  relocate(newNode: (node: number) => number, newValue: (value: number) => number = same): void {
    let kept = 0;
    this.forEach((node, value) => void (kept += Number(newNode(node) !== MISSING && newValue(value) !== MISSING)));
    this.refill(ENTRY * 2 ** (33 - Math.clz32(kept + FIRST_ENTRIES)), newNode, newValue);
  }

  private refill(words: number, newNode: (node: number) => number, newValue: (value: number) => number): void {
    const old = this.table;
    this.table = new Int32Array(words);
    this.size = 0;
    for (let at = 0; at < old.length; at += ENTRY) {
      if (old[at] === 0) continue;
      const node = newNode(old[at]);
      const value = newValue(old[at + 3]);
      if (node !== MISSING && value !== MISSING) this.set(node, old[at + 1], old[at + 2], value);
    }
  }
}

const same = (value: number): number => value;

/** The entry that has these keys, or the free one where they belong. */
function placeIn(table: Int32Array, node: number, second: number, third: number): number {
  const mask = table.length - ENTRY;
  const hash = Math.imul(node, 0x9e3779b1) + Math.imul(second, 0x85ebca6b) + Math.imul(third, 0xc2b2ae35);
  for (let at = Math.imul(hash ^ (hash >>> 15), ENTRY) & mask; ; at = (at + ENTRY) & mask) {
    const first = table[at];
    if (first === 0 || (first === node && table[at + 1] === second && table[at + 2] === third)) return at;
  }
}
