/** How a route ends, once it has reached the state in which a search met a violation or an error. */
import { meets, type Route } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { SystemProperty } from "../model/system.js";
import type { TransitionRelation } from "../tables/index.js";
import type { Failure } from "./checker.js";
import type { RouteBuilder } from "./route-builder.js";

export function endInViolation(walk: RouteBuilder, { conditions: [{ mark, judge }] }: SystemProperty): Route {
  if (!judge) walk.takeFirst(({ step, transaction }) => step !== undefined && transaction.marks.includes(mark));
  return walk.route;
}

/**
 * Prefers the error that the route's own last state gives to the one that was met, since it names the route's nodes.
 * `judged` is absent if a step threw.
 */
export function endInError(
  relation: TransitionRelation,
  walk: RouteBuilder,
  met: SpecError,
  judged: readonly SystemProperty[] | undefined,
): Failure {
  try {
    const thrown = judged ? undefined : walk.takeFirst(({ error }) => error !== undefined)?.error;
    for (const { conditions } of judged ?? [])
      if (conditions[0].judge) meets(relation.system, walk.state, conditions[0]);
    return { error: thrown ?? unrepeated(relation, met), route: walk.route };
  } catch (thrown) {
    if (thrown instanceof SpecError) return { error: thrown, route: walk.route };
    throw thrown;
  }
}

/** Code that threw in a representative, and not in the state that the route reaches, tells the two apart. */
function unrepeated(relation: TransitionRelation, met: SpecError): SpecError {
  if (!relation.isSymmetric || met.cause === undefined || met.cause instanceof SpecError) return met;
  const message = `The spec is not symmetric: this state is fine, but with its nodes permuted ${met.message}`;
  return new SpecError(message, { cause: met.cause, code: met.code });
}
