const CHUNK_BITS = 14;
const CHUNK = 1 << CHUNK_BITS;

/** A number for each state, off the JS heap. It grows without copying. */
export class Column {
  private readonly chunks: Int32Array[] = [];

  get(state: number): number {
    return this.chunks[state >>> CHUNK_BITS][state & (CHUNK - 1)];
  }

  set(state: number, value: number): void {
    while (this.chunks.length <= state >>> CHUNK_BITS) this.chunks.push(new Int32Array(CHUNK));
    this.chunks[state >>> CHUNK_BITS][state & (CHUNK - 1)] = value;
  }
}
