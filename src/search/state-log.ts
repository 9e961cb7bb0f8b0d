import { type Layout, repack } from "../tables/layout.js";
import { RECENT_HIGH, RECENT_LOW } from "../tables/records.js";

const CHUNK = 1 << 15;

/** States `from` to `to` of one chunk. */
export interface Stretch {
  readonly states: Int32Array;
  readonly recent: Int32Array;
  readonly from: number;
  readonly to: number;
}

/** For states whose recent steps are not known. */
export const NONE_RECENT = new Int32Array(2 * CHUNK);

/** One thread's states in the order it found them, level after level. Traces are rebuilt from it. */
export class StateLog {
  length = 0;
  private readonly chunks: Int32Array[] = [];
  /** Each state's recent steps, kept only until the state is expanded. */
  private readonly recentChunks: Int32Array[] = [];
  private readonly spareRecentChunks: Int32Array[] = [];
  private released = 0;
  private readonly levelEnds: number[] = [];

  constructor(private words: number) {}

  append(records: Int32Array, start: number, end: number, stride: number): void {
    const { words } = this;
    for (let record = start; record < end;) {
      const chunk = Math.floor(this.length / CHUNK);
      const states = (this.chunks[chunk] ??= new Int32Array(CHUNK * words));
      const recent = (this.recentChunks[chunk] ??= this.spareRecentChunks.pop() ?? new Int32Array(2 * CHUNK));
      let index = this.length - chunk * CHUNK;
      for (; index < CHUNK && record < end; index++, record += stride) {
        for (let word = 0; word < words; word++) states[index * words + word] = records[record + word];
        recent[2 * index] = records[record + words + RECENT_LOW];
        recent[2 * index + 1] = records[record + words + RECENT_HIGH];
      }
      this.length = chunk * CHUNK + index;
    }
  }

  /** Where a level starts and ends. The first call for a level closes it. */
  level(depth: number): [start: number, end: number] {
    while (this.levelEnds.length <= depth) this.levelEnds.push(this.length);
    return [depth === 0 ? 0 : this.levelEnds[depth - 1], this.levelEnds[depth]];
  }

  /** As many states from `start` toward `end` as lie in one chunk. */
  stretch(start: number, end: number): Stretch {
    const chunk = Math.floor(start / CHUNK);
    const from = start - chunk * CHUNK;
    return {
      states: this.chunks[chunk],
      recent: this.recentChunks[chunk],
      from,
      to: Math.min(CHUNK, from + end - start),
    };
  }

  /** The states of a level, as views of the chunks. */
  statesOf(depth: number): Int32Array[] {
    const views: Int32Array[] = [];
    const [start, end] = this.level(depth);
    for (let position = start; position < end;) {
      const { states, from, to } = this.stretch(position, end);
      views.push(states.subarray(from * this.words, to * this.words));
      position += to - from;
    }
    return views;
  }

  releaseRecentBefore(position: number): void {
    for (; (this.released + 1) * CHUNK <= position; this.released++) {
      this.spareRecentChunks.push(this.recentChunks[this.released]);
      this.recentChunks[this.released] = NONE_RECENT;
    }
  }

  get chunkCount(): number {
    return this.chunks.length;
  }

  /** Repacks one chunk. The log is unusable from the first chunk until the last is done. */
  repackChunk(chunk: number, from: Layout, to: Layout): void {
    const old = this.chunks[chunk];
    this.chunks[chunk] = to.words === from.words ? old : new Int32Array(CHUNK * to.words);
    repack(from, to, old, this.chunks[chunk], Math.min(CHUNK, this.length - chunk * CHUNK), 0);
  }

  resize(words: number): void {
    this.words = words;
  }
}
