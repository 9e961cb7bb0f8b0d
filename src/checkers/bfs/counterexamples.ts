import type { Route } from "../../model/concrete.js";
import { SpecError } from "../../model/spec-error.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Label, TransitionRelation } from "../../tables/index.js";
import type { Failure } from "../checker.js";
import { endInError, endInViolation } from "../route-ends.js";
import { isMarked } from "../verdicts.js";
import { PathReconstruction, type StatesAt } from "./path-reconstruction.js";
import { isDeadEnd, type RouteBuilder } from "../route-builder.js";
import type { Pass } from "./searcher.js";

/** Finds the routes to what one pass has met. */
export class Counterexamples {
  /** In a pass that `isPartial`, the first state that shows a thing must do. */
  constructor(
    private readonly relation: TransitionRelation,
    private readonly statesAt: StatesAt,
    private readonly pass: Pass,
    private readonly isPartial: boolean,
  ) {}

  *toViolation(property: SystemProperty): Task<Route> {
    return endInViolation(yield* this.walkTo((label) => isMarked(label, property)), property);
  }

  *toError(met: SpecError, judged: readonly SystemProperty[]): Task<Failure> {
    try {
      const walk = yield* this.walkTo((label) => label.error !== undefined);
      return endInError(this.relation, walk, met, this.pass.expands ? undefined : judged);
    } catch (thrown) {
      if (thrown instanceof SpecError) return { error: thrown };
      if (isDeadEnd(thrown)) return { error: met };
      throw thrown;
    }
  }

  *toState(state: Int32Array): Task<Route> {
    const reconstruction = new PathReconstruction(this.relation, this.statesAt, this.pass.depth);
    reconstruction.addTarget(state, 0);
    return (yield* reconstruction.walk()).route;
  }

  private *walkTo(isWanted: (label: Label) => boolean): Task<RouteBuilder> {
    const reconstruction = new PathReconstruction(this.relation, this.statesAt, this.pass.depth);
    yield* reconstruction.addTargetsReaching(this.pass.roots, isWanted, this.isPartial);
    return yield* reconstruction.walk();
  }
}
