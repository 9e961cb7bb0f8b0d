import { heartbeat } from "../../model/execute.js";
import type { Task } from "../../runtime/task.js";
import { copied } from "../../values/snapshot.js";
import type { StopReason } from "../checker.js";
import type { SearchName } from "../exploration.js";
import type { Search, SearchContext } from "../search.js";
import type { Odometer } from "./odometer.js";
import { STRATEGIES } from "./strategies.js";

/** The work of learning goes by the runs of rules, for each of which the heartbeat rises twice, and by what they copy. */
const WORK_PER_BEAT = 15;
const WORK_PER_ITEM_COPIED = 0.3;
/** A turn ends after this much learning, even where the search would not end it. */
const MOST_LEARNING_IN_TURN = 20_000;

/** One strategy in a portfolio. It is not even built before its first turn. */
export class Member {
  work = 0;
  /** Set once it has ended without ending the run. */
  isRetired = false;
  /** Whether its last turn ended where it counted its work, so that its figures are whole. */
  isBetweenSteps = false;
  private built: Search | undefined;
  private task: Task<StopReason | undefined> | undefined;

  constructor(
    readonly name: SearchName,
    private readonly shared: Omit<SearchContext, "spend">,
    private readonly odometer: Odometer,
    private readonly delay: number,
  ) {}

  get search(): Search {
    if (this.built) return this.built;
    const context: SearchContext = { ...this.shared, spend: (work) => this.spend(work) };
    return (this.built = context.keeper?.createSearch(context) ?? STRATEGIES[this.name].create(context));
  }

  /** The member for which this is least goes next. */
  get dueAt(): number {
    return this.delay + STRATEGIES[this.name].dueAt(this.work, this.shared.options);
  }

  get statesKnown(): number {
    return this.built?.statesKnown ?? 0;
  }

  /** Returns how the search ended, if it did. */
  *takeTurn(): Task<{ readonly stoppedBy: StopReason | undefined } | undefined> {
    const { search } = this;
    const task = (this.task ??= search.run());
    const workBefore = this.work;
    this.isBetweenSteps = false;
    do {
      const [beats, items] = [heartbeat[0], copied.items];
      const step = task.next();
      this.count(((heartbeat[0] - beats) | 0) * WORK_PER_BEAT + (copied.items - items) * WORK_PER_ITEM_COPIED);
      if (step.done) return { stoppedBy: step.value };
      yield;
    } while (
      !this.isBetweenSteps &&
      (search.isBuildingCounterexample || this.work < workBefore + MOST_LEARNING_IN_TURN)
    );
    return undefined;
  }

  dispose(): void {
    this.built?.dispose?.();
  }

  /** Lets go of all that it has found. Nothing may be asked of it afterward. */
  release(): void {
    this.dispose();
    this.built = this.task = undefined;
  }

  private count(work: number): void {
    this.work += work;
    this.odometer.work += work;
  }

  private *spend(work: number): Task {
    this.count(work);
    this.isBetweenSteps = true;
    yield;
  }
}
