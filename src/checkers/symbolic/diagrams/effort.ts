import type { Task } from "../../../runtime/task.js";

/** Work is counted in edges visited. These many take about a microsecond. */
const EDGES_PER_MICROSECOND = 6;
/** What it costs to ask user code, and to add a case to the relation. */
const LESSON = 1500;
export const CASE = 150;

const PAUSE = Object.freeze({ reason: "an operation on diagrams gives way" });

/** Counts the work of a symbolic search, and shares the thread by it. */
export class Effort {
  done = 0;
  /** The part of it that went into asking user code. */
  onLessons = 0;
  /** While it is set, a pause lets no other search have a turn, until the work has doubled. */
  keepsTurn = false;
  private lastSharedAt = 0;
  private spent = 0;
  private pausedAt = 0;
  private pauseAt = Infinity;

  constructor(
    private readonly spend: (microseconds: number) => Task,
    private readonly stretch: number,
  ) {}

  get isPauseDue(): boolean {
    return this.done >= this.pausedAt + this.stretch;
  }

  add(work: number): void {
    if ((this.done += work) > this.pauseAt) throw PAUSE;
  }

  addLessons(count: number): void {
    this.done += LESSON * count;
    this.onLessons += LESSON * count;
  }

  *pause(): Task {
    // Whoever shares out the turns counts the runs of user code for itself.
    const work = this.done - this.onLessons - this.spent;
    this.spent += work;
    this.pausedAt = this.done;
    if (!this.keepsTurn) this.lastSharedAt = this.done;
    if (this.keepsTurn && this.done <= 2 * this.lastSharedAt) yield;
    else yield* this.spend(work / EDGES_PER_MICROSECOND);
  }

  /**
   * Runs a recursive operation with pauses. It is broken off and begun again, and finds in its memo what it has done.
   * Each stretch is a little longer, so the way back to where it was can never take all of one.
   */
  *paced<Result>(operation: () => Result): Task<Result> {
    for (let stretch = this.stretch; ; stretch += Math.ceil(this.stretch / 16)) {
      if (this.isPauseDue) yield* this.pause();
      this.pauseAt = this.done + stretch;
      try {
        return operation();
      } catch (thrown) {
        if (thrown !== PAUSE) throw thrown;
      } finally {
        this.pauseAt = Infinity;
      }
    }
  }
}
