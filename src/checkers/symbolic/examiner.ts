import type { SpecError } from "../../model/spec-error.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { StopReason } from "../checker.js";
import type { SearchContext } from "../search.js";
import { isMarked } from "../verdicts.js";
import { Judge } from "./judge.js";
import { failureAt, routeToViolation } from "./routes.js";
import { checkWitness } from "./self-check.js";
import type { Space } from "./space.js";

/** Turns what the states so far show into verdicts, each violation or error with its route. */
export class SetExaminer {
  /** True while a violation or an error is known and its route is not. */
  isBusy = false;

  constructor(
    private readonly space: Space,
    private readonly context: Pick<SearchContext, "verdicts" | "options">,
  ) {}

  /** The errors and the conditions on steps that learning has met. All that it meets is reachable. */
  *readNews(): Task<StopReason | undefined> {
    const news = this.space.cases.news.splice(0);
    for (const { label, ids } of news) {
      for (const property of this.context.verdicts.open) if (isMarked(label, property)) yield* this.meet(property, ids);
    }
    for (const { label, ids } of news) if (label.error) return yield* this.fail(ids, label.error);
    return this.reasonToStop;
  }

  *judgeStates(): Task<StopReason | undefined> {
    for (const property of this.context.verdicts.open) {
      const fault = yield* this.judge(property, false);
      if (fault) return yield* this.fail(fault.ids, fault.error, property);
    }
    return this.reasonToStop;
  }

  private get reasonToStop(): StopReason | undefined {
    const { verdicts, options } = this.context;
    return verdicts.isBroken && !options.keepGoing ? "violation" : undefined;
  }

  private *judge(property: SystemProperty, goesOnAfterErrors: boolean): Task<Judge["fault"]> {
    const [condition] = property.conditions;
    if (!condition.judge || !this.context.verdicts.undecided.includes(property)) return undefined;
    const judge = new Judge(this.space, condition, this.space.reached, goesOnAfterErrors);
    yield* judge.run();
    if (judge.isMet) yield* this.meet(property, judge.example());
    return judge.fault;
  }

  /** A state, or a step from it, meets the property's condition. */
  private *meet(property: SystemProperty, ids: Int32Array): Task {
    const { space } = this;
    const { verdicts } = this.context;
    // Another search may have got there during a pause.
    if (!verdicts.undecided.includes(property)) return;
    if (property.kind !== "sometimes")
      return verdicts.refuteProvisionally(property, yield* this.retracing(routeToViolation(space, ids, property)));
    checkWitness(space, property.conditions[0], ids);
    verdicts.decide(property, { verdict: "holds" });
  }

  /** Code often throws only because a property was broken before. As in breadth-first search, the nearer one is told. */
  private *fail(ids: Int32Array, error: SpecError, judged?: SystemProperty): Task<StopReason> {
    const { space } = this;
    const { verdicts, options } = this.context;
    const failure = yield* this.retracing(failureAt(space, ids, error, judged));
    // An error that the code did not throw itself says that its trees cannot be trusted.
    if (error.cause !== undefined) for (const property of verdicts.open) yield* this.judge(property, true);
    const isNearer = verdicts.findings.some(
      ({ route }) => route && route.moves.length < (failure.route?.moves.length ?? 0),
    );
    if (isNearer && !options.keepGoing) return "violation";
    verdicts.failure = failure;
    return "error";
  }

  private *retracing<Result>(task: Task<Result>): Task<Result> {
    const { effort } = this.space.sets;
    this.isBusy = effort.keepsTurn = true;
    this.space.look();
    const result = yield* task;
    this.isBusy = effort.keepsTurn = false;
    return result;
  }
}
