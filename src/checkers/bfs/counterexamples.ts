import { meets, type Route } from "../../model/concrete.js";
import { SpecError } from "../../model/spec-error.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { type Label, type TransitionRelation, Unexplored } from "../../tables/index.js";
import type { Failure } from "../checker.js";
import { isMarked } from "../verdicts.js";
import { PathReconstruction, type StatesAt } from "./path-reconstruction.js";
import { LostWay, type RouteBuilder } from "../route-builder.js";
import type { Pass } from "./searcher.js";

/** A way that cannot be found again: the level was left unfinished, or the spec does not repeat itself. */
export function isDeadEnd(error: unknown): boolean {
  return error instanceof LostWay || error instanceof Unexplored;
}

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
    const walk = yield* this.walkTo((label) => isMarked(label, property));
    const [{ mark }] = property.conditions;
    if (this.pass.expands)
      walk.takeFirst(({ step, transaction }) => step !== undefined && transaction.marks.includes(mark));
    return walk.route;
  }

  /** Prefers the error that the route's own last state gives to the one that was met, since it names the route's nodes. */
  *toError(met: SpecError, judged: readonly SystemProperty[]): Task<Failure> {
    let route: Route | undefined;
    try {
      const walk = yield* this.walkTo((label) => label.error !== undefined);
      if (this.pass.expands)
        return {
          error: walk.takeFirst(({ error }) => error !== undefined)?.error ?? this.unrepeated(met),
          route: walk.route,
        };
      route = walk.route;
      for (const { conditions } of judged)
        if (conditions[0].judge) meets(this.relation.system, walk.state, conditions[0]);
      return { error: this.unrepeated(met), route };
    } catch (thrown) {
      if (thrown instanceof SpecError) return { error: thrown, route };
      if (isDeadEnd(thrown)) return { error: met };
      throw thrown;
    }
  }

  *toState(state: Int32Array): Task<Route> {
    const reconstruction = new PathReconstruction(this.relation, this.statesAt, this.pass.depth);
    reconstruction.addTarget(state, 0);
    return (yield* reconstruction.walk()).route;
  }

  /** Code that threw in a representative, and not in the state that the route reaches, tells the two apart. */
  private unrepeated(met: SpecError): SpecError {
    if (!this.relation.isSymmetric || met.cause === undefined || met.cause instanceof SpecError) return met;
    const message = `The spec is not symmetric: this state is fine, but with its nodes permuted ${met.message}`;
    return new SpecError(message, { cause: met.cause, code: met.code });
  }

  private *walkTo(isWanted: (label: Label) => boolean): Task<RouteBuilder> {
    const reconstruction = new PathReconstruction(this.relation, this.statesAt, this.pass.depth);
    yield* reconstruction.addTargetsReaching(this.pass.roots, isWanted, this.isPartial);
    return yield* reconstruction.walk();
  }
}
