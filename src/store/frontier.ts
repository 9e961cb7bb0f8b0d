import { type Layout, repack } from "../tables/layout.js";
import { SLEEP_HIGH, SLEEP_LOW } from "../tables/records.js";

const CHUNK_BITS = 15;
const CHUNK = 1 << CHUNK_BITS;

/** States `from` to `to` of one chunk. */
export interface Stretch {
  readonly states: Int32Array;
  readonly sleepSets: Int32Array;
  readonly from: number;
  readonly to: number;
}

/** For states whose sleep sets are not known. */
export const EMPTY_SLEEP_SETS = new Int32Array(2 * CHUNK);

/** Packed states in the order they were found, level after level, off the JS heap. A state's position is its number. */
export class Frontier {
  length = 0;
  /** The first states, which another thread found before this one joined. They belong to no level. */
  inherited = 0;
  private readonly chunks: Int32Array[] = [];
  /** Each state's sleep set, kept only until the state is expanded. */
  private readonly sleepChunks: Int32Array[] = [];
  private readonly spareSleepChunks: Int32Array[] = [];
  private released = 0;
  private readonly levelEnds: number[] = [];

  constructor(
    public words: number,
    private readonly keepsSleepSets: boolean,
  ) {}

  push(records: Int32Array, start: number): void {
    const { words } = this;
    const chunk = this.length >>> CHUNK_BITS;
    const index = this.length++ & (CHUNK - 1);
    if (index === 0) this.addChunk();
    const states = this.chunks[chunk];
    for (let word = 0; word < words; word++) states[index * words + word] = records[start + word];
    if (!this.keepsSleepSets) return;
    const sleepSets = this.sleepChunks[chunk];
    sleepSets[2 * index] = records[start + words + SLEEP_LOW];
    sleepSets[2 * index + 1] = records[start + words + SLEEP_HIGH];
  }

  /** Whether the state with this number is the one at `start`. */
  holds(number: number, records: Int32Array, start: number): boolean {
    const { words } = this;
    const states = this.chunks[number >>> CHUNK_BITS];
    const first = (number & (CHUNK - 1)) * words;
    for (let word = 0; word < words; word++) if (states[first + word] !== records[start + word]) return false;
    return true;
  }

  /** The first call for a level closes it. */
  levelEnd(depth: number): number {
    while (this.levelEnds.length <= depth) this.levelEnds.push(this.length);
    return depth < 0 ? this.inherited : this.levelEnds[depth];
  }

  /** As many states from `start` toward `end` as lie in one chunk. */
  stretch(start: number, end: number): Stretch {
    const chunk = start >>> CHUNK_BITS;
    const from = start & (CHUNK - 1);
    const to = Math.min(CHUNK, from + end - start);
    return { states: this.chunks[chunk], sleepSets: this.sleepChunks[chunk], from, to };
  }

  /** The states from `start` to `end`, as views of the chunks. */
  views(start: number, end: number): Int32Array[] {
    const views: Int32Array[] = [];
    for (let position = start; position < end;) {
      const { states, from, to } = this.stretch(position, end);
      views.push(states.subarray(from * this.words, to * this.words));
      position += to - from;
    }
    return views;
  }

  level(depth: number): Int32Array[] {
    return this.views(this.levelEnd(depth - 1), this.levelEnd(depth));
  }

  releaseSleepSetsBefore(position: number): void {
    for (; this.keepsSleepSets && (this.released + 1) * CHUNK <= position; this.released++) {
      this.spareSleepChunks.push(this.sleepChunks[this.released]);
      this.sleepChunks[this.released] = EMPTY_SLEEP_SETS;
    }
  }

  /** Repacks one chunk, and returns false once there is no such chunk. The log is unusable from first to last. */
  repackChunk(chunk: number, from: Layout, to: Layout): boolean {
    this.words = to.words;
    const old = this.chunks[chunk];
    if (!old) return false;
    this.chunks[chunk] = to.words === from.words ? old : new Int32Array(CHUNK * to.words);
    repack(from, to, old, this.chunks[chunk], Math.min(CHUNK, this.length - chunk * CHUNK), 0);
    return true;
  }

  private addChunk(): void {
    this.chunks.push(new Int32Array(CHUNK * this.words));
    this.sleepChunks.push(
      this.keepsSleepSets ? (this.spareSleepChunks.pop() ?? new Int32Array(2 * CHUNK)) : EMPTY_SLEEP_SETS,
    );
  }
}
