import {
  DENSE,
  DENSE_LENGTH,
  entriesOf,
  FIRST_FREE,
  HASHED,
  HASHED_MASK,
  hashedEntry,
  mapEntry,
  MAP_COUNT,
  MAP_SIZE,
  REVISION,
} from "./nodes.js";

/** A key below this, or below this many times the number of keys, goes in the map's array. */
const ALWAYS_DENSE = 64;
const DENSE_SPREAD = 16;
/** Views and changes are few beside the nodes of trees, so they may have this many times the room. */
export const ROOMY = 8;

/** A new array means compiling again, and pages that are never touched cost nothing. So a heap that is not small leaps. */
const SMALL_HEAP = 2 ** 15;
const LARGE_HEAP = 2 ** 23;

/** Owns `code`, and is its only writer. Any call may replace the array with a larger one. */
export class CodeHeap {
  code: Int32Array = sharedWords(4096);
  used = FIRST_FREE;

  /** Reserves zeroed words, and fills the first with `contents`. */
  allocate(size: number, contents: readonly number[] = []): number {
    const start = this.used;
    this.used += size;
    if (this.used > this.code.length) {
      const larger = sharedWords(Math.max(this.used, 8 * this.code.length, this.used > SMALL_HEAP ? LARGE_HEAP : 0));
      larger.set(this.code);
      this.code = larger;
    }
    for (let offset = 0; offset < contents.length; offset++) this.code[start + offset] = contents[offset];
    return start;
  }

  write(cell: number, value: number): void {
    this.code[cell] = value;
    this.code[REVISION]++;
  }

  newMap(): number {
    return this.allocate(MAP_SIZE);
  }

  get(map: number, key: number): number {
    return mapEntry(this.code, map, key);
  }

  /** Adds a key that the map does not hold. */
  put(map: number, key: number, value: number, room = 1): void {
    const count = ++this.code[map + MAP_COUNT];
    if (key >= this.code[map + DENSE_LENGTH]) {
      if (key < room * Math.max(ALWAYS_DENSE, DENSE_SPREAD * count)) this.rebuild(map, 2 ** (32 - Math.clz32(key)), 0);
      else if (2 * count > this.code[map + HASHED_MASK]) this.rebuild(map, this.code[map + DENSE_LENGTH], count);
    }
    this.place(map, key, value);
  }

  /** Has the keys below `length` kept in the map's array. */
  reserveKeys(map: number, length: number): void {
    if (this.code[map + DENSE_LENGTH] < length) this.rebuild(map, length, 0);
  }

  private place(map: number, key: number, value: number): void {
    const { code } = this;
    if (key < code[map + DENSE_LENGTH]) return this.write(code[map + DENSE] + key, value);
    const entry = hashedEntry(code, map, key);
    code[entry] = key;
    this.write(entry + 1, value);
  }

  private rebuild(map: number, denseLength: number, hashedKeys: number): void {
    const entries = entriesOf(this.code, map);
    if (entries.some(([key]) => key >= denseLength)) hashedKeys = entries.length + 1;
    const pairs = hashedKeys === 0 ? 0 : 2 ** (33 - Math.clz32(hashedKeys));
    const dense = this.allocate(denseLength + 2 * pairs);
    this.code[map + DENSE] = dense;
    this.code[map + DENSE_LENGTH] = denseLength;
    this.code[map + HASHED] = pairs === 0 ? 0 : dense + denseLength;
    this.code[map + HASHED_MASK] = Math.max(0, pairs - 1);
    for (const [key, value] of entries) this.place(map, key, value);
  }
}

function sharedWords(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}
