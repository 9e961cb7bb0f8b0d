/** The threads that no run is using, counted in memory that every thread sees. */
export class SpareThreads {
  private readonly count: Int32Array;

  constructor(readonly buffer = new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) {
    this.count = new Int32Array(buffer);
  }

  release(threads: number): void {
    Atomics.add(this.count, 0, threads);
  }

  /** Lends `work` a function that claims all the spare threads and says how many it has, its own included. */
  async lend<T>(work: (claim: () => number) => Promise<T>): Promise<T> {
    let claimed = 0;
    try {
      return await work(() => 1 + (claimed += Atomics.exchange(this.count, 0, 0)));
    } finally {
      this.release(claimed);
    }
  }
}
