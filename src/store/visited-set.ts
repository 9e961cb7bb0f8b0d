import type { Frontier } from "./frontier.js";

const FIRST_BITS = 12;
const MOST_BITS = 30;
/** The share of places in use at which an index should grow: later if the search is on the wane, and may yet fit. */
export const CROWDED = 0.8;
export const CROWDED_ON_THE_WANE = 0.94;
/** The share at which it grows without waiting to be told. */
const FULL = 0.96;
/** Enough lookups for their cache misses to overlap, and few enough for their lines to stay cached. */
const BATCH = 256;
const ABSENT = -1;

/** One thread's index has no room for more. */
export const MAX_STATES_PER_THREAD = CROWDED * 2 ** MOST_BITS;

function hashOf(states: Int32Array, start: number, words: number): number {
  let hash = 1;
  for (let word = 0; word < words; word++) {
    hash = Math.imul(hash ^ states[start + word], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, 0x85ebca6b);
}

/** The first place from this one on that is empty, or whose tag is that of the hash. */
function nextStop(places: Int32Array, bits: number, hash: number, from: number): number {
  const mask = (1 << bits) - 1;
  const tag = hash << bits;
  let place = from;
  while (places[place] !== 0 && (places[place] & ~mask) !== tag) place = (place + 1) & mask;
  return place;
}

/** For each record of the batch at hand: its hash, its place, and its number or `ABSENT`. The runtime reads constant arrays fastest. */
const hashes = new Int32Array(BATCH);
const stops = new Int32Array(BATCH);
const numbers = new Int32Array(BATCH);
const listed = new Int32Array(BATCH);

/** Lists the records whose numbers lie from `from` to `to`, and counts them. A branch here could not be predicted. */
function listNumbers(count: number, from: number, to: number): number {
  let length = 0;
  for (let index = 0; index < count; index++) {
    listed[length] = index;
    length += (~(numbers[index] - from) & (numbers[index] - to)) >>> 31;
  }
  return length;
}

/**
 * An exact set, by linear probing: a hash table of the states' numbers. The high bits of a state's hash pick its
 * place, and the other bits stand beside its number, so that the frontier is consulted almost only for a true match.
 * Whole states are compared, so no collision can hide one.
 */
export class VisitedSet {
  /** Keeps the loads that warm the cache from being optimised away. */
  touched = 0;
  private bits = FIRST_BITS;
  private places = new Int32Array(1 << FIRST_BITS);
  /** The states below this number are in the table. */
  private indexed = 0;

  constructor(private readonly frontier: Frontier) {}

  /** The share of places in use; 0 once it cannot grow. */
  get load(): number {
    return this.bits < MOST_BITS ? this.frontier.length / this.places.length : 0;
  }

  /** Empties the table, at a size that leaves the frontier room to grow by `growth`. `catchUp` fills it again. */
  reset(growth: number): void {
    const { bits } = this;
    while ((this.frontier.length + BATCH) * growth > CROWDED * 2 ** this.bits && this.bits < MOST_BITS) this.bits++;
    // Filling a new array too makes each page fault once, and not for a read and again for a write.
    this.places = (bits === this.bits ? this.places : new Int32Array(1 << this.bits)).fill(0);
    this.indexed = 0;
  }

  /** Indexes up to `most` more of the frontier's states, and returns whether that is all of them. */
  catchUp(most: number): boolean {
    const { frontier } = this;
    const end = Math.min(frontier.length, this.indexed + most);
    while (this.indexed < end) {
      const { states, from, to } = frontier.batch(this.indexed, Math.min(end, this.indexed + BATCH));
      this.prefetch(states, from * frontier.words, to - from, frontier.words);
      this.placeBatch(to - from);
    }
    return this.indexed === frontier.length;
  }

  /** Adds to the frontier each record whose state is new. */
  addAll(records: Int32Array, start: number, end: number, stride: number): void {
    for (let first = start; first < end; first += BATCH * stride) {
      if (this.frontier.length + BATCH > FULL * this.places.length) {
        this.reset(2);
        this.catchUp(Infinity);
      }
      const count = Math.min(BATCH, (end - first) / stride);
      this.lookUp(records, first, count, stride);
      this.addMissing(records, first, count, stride);
      if (this.frontier.sleepSetWords > 0) this.uniteSleepSets(records, first, count, stride);
    }
  }

  /** The number of the state at `start`, or -1. */
  numberOf(states: Int32Array, start: number): number {
    this.lookUp(states, start, 1, 0);
    return numbers[0];
  }

  /** `numberOf` for `count` records at once. */
  numbersOf(records: Int32Array, count: number, stride: number, found: Int32Array): void {
    for (let first = 0; first < count; first += BATCH) {
      const size = Math.min(BATCH, count - first);
      this.lookUp(records, first * stride, size, stride);
      found.set(numbers.subarray(0, size), first);
    }
  }

  /**
   * Fills `hashes`, `stops` and `numbers` for a batch. A branch that waits for memory is dear, so each stage first touches
   * all that it will read.
   */
  private lookUp(records: Int32Array, first: number, count: number, stride: number): void {
    const { places, bits, frontier } = this;
    this.prefetch(records, first, count, stride);
    for (let index = 0; index < count; index++) {
      stops[index] = nextStop(places, bits, hashes[index], hashes[index] >>> (32 - bits));
      numbers[index] = this.numberAt(stops[index]);
    }
    const suspects = listNumbers(count, 0, frontier.length);
    let touched = 0;
    for (let suspect = 0; suspect < suspects; suspect++) touched ^= frontier.firstWordOf(numbers[listed[suspect]]);
    this.touched = touched;
    for (let suspect = 0; suspect < suspects; suspect++) {
      const index = listed[suspect];
      const record = first + index * stride;
      if (frontier.holds(numbers[index], records, record)) continue;
      stops[index] = this.placeOf(records, record, hashes[index], stops[index]);
      numbers[index] = this.numberAt(stops[index]);
    }
  }

  /** Adds those of a batch that `lookUp` did not find. One that comes twice is found the second time. */
  private addMissing(records: Int32Array, first: number, count: number, stride: number): void {
    const { places, bits, frontier } = this;
    for (let at = 0, missing = listNumbers(count, ABSENT, 0); at < missing; at++) {
      const index = listed[at];
      const record = first + index * stride;
      const place =
        places[stops[index]] === 0 ? stops[index] : this.placeOf(records, record, hashes[index], stops[index]);
      if (places[place] !== 0) numbers[index] = this.numberAt(place);
      else {
        frontier.push(records, record);
        places[place] = (hashes[index] << bits) | frontier.length;
      }
    }
    this.indexed = frontier.length;
  }

  /** Each way to a state of the open level tells of more steps that could have been its last. */
  private uniteSleepSets(records: Int32Array, first: number, count: number, stride: number): void {
    const { frontier } = this;
    for (let at = 0, again = listNumbers(count, frontier.openLevelStart, frontier.length); at < again; at++) {
      frontier.addToSleepSet(numbers[listed[at]], records, first + listed[at] * stride);
    }
  }

  /** For states that are known to differ from all in the table. */
  private placeBatch(count: number): void {
    const { places, bits } = this;
    const mask = places.length - 1;
    for (let index = 0; index < count; index++) {
      let place = hashes[index] >>> (32 - bits);
      while (places[place] !== 0) place = (place + 1) & mask;
      places[place] = (hashes[index] << bits) | (this.indexed + index + 1);
    }
    this.indexed += count;
  }

  /** From `from` on: where the state's number is, or the empty place where it belongs. A place holds the number plus one. */
  private placeOf(states: Int32Array, start: number, hash: number, from: number): number {
    const { places, bits } = this;
    const mask = (1 << bits) - 1;
    for (let place = from; ; place = (place + 1) & mask) {
      const found = places[(place = nextStop(places, bits, hash, place))];
      if (found === 0 || this.frontier.holds((found & mask) - 1, states, start)) return place;
    }
  }

  private numberAt(place: number): number {
    return (this.places[place] & ((1 << this.bits) - 1)) - 1;
  }

  /** Hashes a batch, then touches its places in a loop so short that the processor waits for many at once. */
  private prefetch(records: Int32Array, first: number, count: number, stride: number): void {
    const { places } = this;
    const { words } = this.frontier;
    const shift = 32 - this.bits;
    for (let index = 0; index < count; index++) hashes[index] = hashOf(records, first + index * stride, words);
    let touched = 0;
    for (let index = 0; index < count; index += 4) {
      touched ^=
        places[hashes[index] >>> shift] ^
        places[hashes[index + 1] >>> shift] ^
        places[hashes[index + 2] >>> shift] ^
        places[hashes[index + 3] >>> shift];
    }
    this.touched = touched;
  }
}
