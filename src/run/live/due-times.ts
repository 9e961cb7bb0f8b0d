/**
 * All that is known of when a node's timers are due, as a difference-bound matrix (Dill, 1989). Row and column 0 stand
 * for the present, which may be any time later than it was, and the others for the timers in order.
 */
export class DueTimes {
  /** The most by which the time of a row can lie after that of a column. Always as tight as the rest allows. */
  bounds: number[][] = [[0]];

  letTimePass(): void {
    this.bounds[0].fill(Infinity, 1);
  }

  add(delay: number): void {
    for (const row of this.bounds) row.push(row[0] - delay);
    this.bounds.push(this.bounds[0].map((bound) => bound + delay));
  }

  remove(timer: number): void {
    this.bounds = this.bounds.toSpliced(timer + 1, 1).map((row) => row.toSpliced(timer + 1, 1));
  }

  /** A timer that is sure to be due before this one; -1 if this one can be the first. */
  earlierThan(timer: number): number {
    return this.bounds.slice(1).findIndex((row) => row[timer + 1] < 0);
  }

  /** From now on it was the first to be due, and that time has come. */
  assumeFirst(timer: number): void {
    const first = timer + 1;
    const least = this.bounds.map((_, column) => Math.min(...this.bounds.map((row) => row[column])));
    this.bounds = this.bounds.map((row) => row.map((bound, column) => Math.min(bound, row[first] + least[column])));
  }
}
