const PAGE_BITS = 16;
const PAGE_PLACES = 1 << PAGE_BITS;
const PAGE_LIMIT = 0.85 * PAGE_PLACES;
const MAX_DIRECTORY_BITS = 32 - PAGE_BITS;
/** Uneven splits keep pages from all filling at once, so memory grows smoothly. */
const SPLIT_SHARE = 0.42;
/** Enough lookups for their cache misses to overlap, and few enough for their lines to stay cached. */
export const PROBE_BATCH = 256;

export function hashOf(states: Int32Array, start: number, words: number): number {
  let hash = 0;
  for (let word = 0; word < words; word++) {
    hash = Math.imul(hash ^ states[start + word], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  return hash ^ (hash >>> 16);
}

export function sameState(
  one: Int32Array,
  start: number,
  other: Int32Array,
  otherStart: number,
  words: number,
): boolean {
  for (let word = 0; word < words; word++) if (one[start + word] !== other[otherStart + word]) return false;
  return true;
}

/**
 * An exact set of packed states, off the JS heap. A hash's high bits pick a page through a directory and its low bits
 * a place in it. A full page splits in two, so growing never copies the whole set and leaves no garbage.
 */
export class StateSet {
  /** Keeps the loads that warm the cache from being optimised away. */
  touched = 0;
  private readonly pages: Int32Array[];
  private readonly counts: number[] = [0];
  private directory = new Uint16Array(256);
  private shift = 24;
  private spare: Int32Array | undefined;
  private readonly hashes = new Int32Array(PROBE_BATCH);

  constructor(private readonly words: number) {
    this.pages = [this.newPage()];
  }

  /** Adds the records' states. Moves the records whose state was new to `start`, and returns where they end. */
  addAll(records: Int32Array, start: number, end: number, stride: number): number {
    let kept = start;
    for (let first = start; first < end; first += PROBE_BATCH * stride) {
      const count = Math.min(PROBE_BATCH, (end - first) / stride);
      this.prefetch(records, first, count, stride);
      for (let index = 0, record = first; index < count; index++, record += stride) {
        if (!this.add(records, record, this.hashes[index])) continue;
        for (let word = 0; word < stride; word++) records[kept + word] = records[record + word];
        kept += stride;
      }
    }
    return kept;
  }

  has(states: Int32Array, start: number): boolean {
    const hash = hashOf(states, start, this.words);
    const page = this.pages[this.directory[hash >>> this.shift]];
    return page[this.placeIn(page, states, start, hash)] !== 0;
  }

  private prefetch(records: Int32Array, first: number, count: number, stride: number): void {
    const { hashes, words, pages, directory, shift } = this;
    for (let index = 0; index < count; index++) hashes[index] = hashOf(records, first + index * stride, words);
    let touched = 0;
    for (let index = 0; index < count; index++) {
      const hash = hashes[index];
      touched ^= pages[directory[hash >>> shift]][(hash & (PAGE_PLACES - 1)) * words];
    }
    this.touched = touched;
  }

  private add(states: Int32Array, start: number, hash: number): boolean {
    const number = this.directory[hash >>> this.shift];
    const page = this.pages[number];
    const place = this.placeIn(page, states, start, hash);
    if (page[place] !== 0) return false;
    for (let word = 0; word < this.words; word++) page[place + word] = states[start + word];
    if (++this.counts[number] > PAGE_LIMIT) this.split(number);
    return true;
  }

  /** Where the state is in the page, or the empty place where it belongs. No state's first word is 0. */
  private placeIn(page: Int32Array, states: Int32Array, start: number, hash: number): number {
    const { words } = this;
    const first = states[start];
    for (let position = hash; ; position++) {
      const place = (position & (PAGE_PLACES - 1)) * words;
      const found = page[place];
      if (found === 0 || (found === first && sameState(page, place, states, start, words))) return place;
    }
  }

  private split(number: number): void {
    const cellsOf = (): number => this.directory.lastIndexOf(number) + 1 - this.directory.indexOf(number);
    if (cellsOf() < 8 && 32 - this.shift < MAX_DIRECTORY_BITS) {
      const coarse = this.directory;
      this.directory = new Uint16Array(2 * coarse.length).map((_, cell) => coarse[cell >> 1]);
      this.shift--;
    }
    if (cellsOf() < 2) throw new RangeError("The state store is full.");
    const first = this.directory.indexOf(number);
    this.directory.fill(this.pages.length, first, first + Math.round(cellsOf() * SPLIT_SHARE));
    const old = this.pages[number];
    this.pages[number] = this.spare?.fill(0) ?? this.newPage();
    this.pages.push(this.newPage());
    this.counts[number] = 0;
    this.counts.push(0);
    this.spare = undefined;
    this.refill(old);
    this.spare = old;
  }

  private refill(old: Int32Array): void {
    const { words } = this;
    for (let place = 0; place < old.length; place += words) {
      if (old[place] !== 0) this.add(old, place, hashOf(old, place, words));
    }
  }

  private newPage(): Int32Array {
    return new Int32Array(PAGE_PLACES * this.words);
  }
}
