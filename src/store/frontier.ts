const CHUNK_BITS = 15;
const CHUNK = 1 << CHUNK_BITS;

/** States `from` to `to` of one chunk. */
export interface StateBatch {
  readonly states: Int32Array;
  readonly sleepSets: Int32Array;
  readonly from: number;
  readonly to: number;
}

/** Copies `count` states into a new layout. `target` may be `source`. */
export type Repacker = (source: Int32Array, target: Int32Array, count: number) => void;

const RELEASED = new Int32Array(0);

/**
 * The queue of a breadth-first search, off the JS heap. Levels stay in it once they are expanded, so a state's position
 * is its number.
 */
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
    readonly sleepSetWords: number,
  ) {}

  push(records: Int32Array, start: number): void {
    const { words, sleepSetWords } = this;
    const chunk = this.length >>> CHUNK_BITS;
    const index = this.length++ & (CHUNK - 1);
    if (index === 0) this.addChunk();
    const states = this.chunks[chunk];
    for (let word = 0; word < words; word++) states[index * words + word] = records[start + word];
    const sleepSets = this.sleepChunks[chunk];
    for (let word = 0; word < sleepSetWords; word++)
      sleepSets[index * sleepSetWords + word] = records[start + words + word];
  }

  /** For a state that has not been expanded, and has come again as the record at `start`. */
  addToSleepSet(number: number, records: Int32Array, start: number): void {
    const { words, sleepSetWords } = this;
    const sleepSets = this.sleepChunks[number >>> CHUNK_BITS];
    const first = (number & (CHUNK - 1)) * sleepSetWords;
    for (let word = 0; word < sleepSetWords; word++) sleepSets[first + word] |= records[start + words + word];
  }

  firstWordOf(number: number): number {
    return this.chunks[number >>> CHUNK_BITS][(number & (CHUNK - 1)) * this.words];
  }

  /** Whether the state with this number is the one at `start`. */
  holds(number: number, records: Int32Array, start: number): boolean {
    const { words } = this;
    const states = this.chunks[number >>> CHUNK_BITS];
    const first = (number & (CHUNK - 1)) * words;
    for (let word = 0; word < words; word++) if (states[first + word] !== records[start + word]) return false;
    return true;
  }

  /** The states from this number on belong to the level that is being found. */
  get openLevelStart(): number {
    return this.levelEnd(this.levelEnds.length - 1);
  }

  /** The first call for a level closes it. */
  levelEnd(depth: number): number {
    while (this.levelEnds.length <= depth) this.levelEnds.push(this.length);
    return depth < 0 ? this.inherited : this.levelEnds[depth];
  }

  /** As many states from `start` toward `end` as lie in one chunk. */
  batch(start: number, end: number): StateBatch {
    const chunk = start >>> CHUNK_BITS;
    const from = start & (CHUNK - 1);
    const to = Math.min(CHUNK, from + end - start);
    return { states: this.chunks[chunk], sleepSets: this.sleepChunks[chunk], from, to };
  }

  /** The states from `start` to `end`, as views of the chunks. */
  views(start: number, end: number): Int32Array[] {
    const views: Int32Array[] = [];
    for (let position = start; position < end;) {
      const { states, from, to } = this.batch(position, end);
      views.push(states.subarray(from * this.words, to * this.words));
      position += to - from;
    }
    return views;
  }

  releaseSleepSetsBefore(position: number): void {
    for (; (this.released + 1) * CHUNK <= position; this.released++) {
      this.spareSleepChunks.push(this.sleepChunks[this.released]);
      this.sleepChunks[this.released] = RELEASED;
    }
  }

  /** Repacks one chunk, and returns false once there is no such chunk. The states are unusable from first to last. */
  repackChunk(chunk: number, words: number, repack: Repacker): boolean {
    this.words = words;
    const old = this.chunks[chunk];
    if (!old) return false;
    if (old.length !== CHUNK * words) this.chunks[chunk] = new Int32Array(CHUNK * words);
    repack(old, this.chunks[chunk], Math.min(CHUNK, this.length - chunk * CHUNK));
    return true;
  }

  private addChunk(): void {
    this.chunks.push(new Int32Array(CHUNK * this.words));
    this.sleepChunks.push(this.spareSleepChunks.pop() ?? new Int32Array(CHUNK * this.sleepSetWords));
  }
}
