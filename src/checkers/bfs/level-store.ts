import type { Task } from "../../runtime/task.js";
import type { Pass } from "./searcher.js";

/** Where a breadth-first search keeps its levels, and what walks them: threads in memory, or jobs on disk. */
export interface LevelStore {
  readonly states: number;
  /** How often each label was reached. */
  readonly counts: Float64Array;
  readonly threads: number;
  readonly isFull: boolean;
  /** While this is so, the levels cannot be read. */
  readonly isRebuilding: boolean;
  readonly hasNext: boolean;
  /** Of every level so far. */
  readonly widths: readonly number[];
  /** The work of expanding one state. */
  readonly stateWork: number;
  /** Stores the initial states, or takes up the levels of an earlier search. */
  seed(): Task;
  /** Makes a level of the states found since the last one. All that the earlier levels show has been decided. */
  openNext(): Task;
  /** The same, when there is no next level. */
  close?(): Task;
  /** Walks some trees over a whole level. Gives up, and returns false, once more than `maxStates` are stored. */
  run(pass: Pass, maxStates: number): Task<boolean>;
  statesAt(depth: number): Task<Iterable<Int32Array>>;
  dispose(): void;
}
