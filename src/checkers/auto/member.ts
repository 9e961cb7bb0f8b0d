import type { Task } from "../../runtime/task.js";
import type { StopReason } from "../checker.js";
import type { SearchName } from "../exploration.js";
import type { Search, SearchContext } from "../search.js";
import { STRATEGIES } from "./strategies.js";

/** One strategy in a portfolio. It is not even built before its first turn. */
export class Member {
  work = 0;
  private built: Search | undefined;
  private task: Task<StopReason | undefined> | undefined;
  private isTurnOver = false;

  constructor(
    readonly name: SearchName,
    private readonly shared: Omit<SearchContext, "spend">,
    private readonly delay: number,
  ) {}

  get search(): Search {
    return (this.built ??= STRATEGIES[this.name].create({ ...this.shared, spend: (work) => this.spend(work) }));
  }

  /** The member for which this is least goes next. */
  get dueAt(): number {
    return this.delay + STRATEGIES[this.name].dueAt(this.work);
  }

  /** Runs the search until it next counts its work, or to its end. */
  *takeTurn(): Task<{ readonly stoppedBy: StopReason | undefined } | undefined> {
    const task = (this.task ??= this.search.run());
    for (this.isTurnOver = false; !this.isTurnOver;) {
      const step = task.next();
      if (step.done) return { stoppedBy: step.value };
      yield;
    }
    return undefined;
  }

  dispose(): void {
    this.built?.dispose?.();
  }

  private *spend(work: number): Task {
    this.work += work;
    this.isTurnOver = true;
    yield;
  }
}
