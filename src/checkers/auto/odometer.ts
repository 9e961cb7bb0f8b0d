/** Breadth-first search is far from done if the states that are known to exist would take this many times its work so far. */
export const OUTRUN_AT = 8;

const WORK = 0;
const WORK_PER_STATE = 1;

/** A search's counted work over all its attempts, in memory that another thread can read. */
export class Odometer {
  private readonly cells: Float64Array;

  constructor(readonly buffer = new SharedArrayBuffer(2 * Float64Array.BYTES_PER_ELEMENT)) {
    this.cells = new Float64Array(buffer);
  }

  get work(): number {
    return this.cells[WORK];
  }

  set work(work: number) {
    this.cells[WORK] = work;
  }

  /** The least that finishing takes, for each state that exists. Symmetry can make it far less than one. */
  get workPerState(): number {
    return this.cells[WORK_PER_STATE];
  }

  set workPerState(work: number) {
    this.cells[WORK_PER_STATE] = work;
  }
}
