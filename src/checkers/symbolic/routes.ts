import assert from "node:assert";
import type { Route } from "../../model/concrete.js";
import type { SpecError } from "../../model/spec-error.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Failure } from "../checker.js";
import { isDeadEnd, RouteBuilder } from "../route-builder.js";
import { endInError, endInViolation } from "../route-ends.js";
import { shortenFailure, shortenViolation } from "../shorten.js";
import { EMPTY } from "./diagrams/nodes.js";
import { Pile } from "./diagrams/pile.js";
import { Preimages } from "./relation/preimages.js";
import type { Space } from "./space.js";

/** Searches backward from some reached states to an initial one, then takes that way on the user's handlers. */
export function* walkTo(space: Space, targets: number): Task<RouteBuilder> {
  const { sets, trees } = space;
  const preimages = new Preimages(sets, space.cases.steps);
  const layers = [targets];
  const seen = new Pile(sets);
  for (let layer = seen.add(targets); sets.intersection(space.initial, layer) === EMPTY; layers.push(layer)) {
    const before = yield* preimages.before(layer, space.reached);
    layer = yield* sets.paced(() => seen.add(before));
    assert(layer !== EMPTY, "Every state that was reached has a way to it.");
  }
  const walk = new RouteBuilder(space.relation.system, { packed: (state) => trees.idsOf(state) });
  for (const layer of layers.reverse()) {
    walk.advance((ids) => space.has(layer, ids));
    yield;
  }
  return walk;
}

/** To a state, and then by a step that breaks the property if it is one of steps. */
export function* routeToViolation(space: Space, ids: Int32Array, property: SystemProperty): Task<Route> {
  const route = endInViolation(yield* walkTo(space, space.setOf(ids)), property);
  return yield* shortenViolation(space.relation.system, route, property);
}

/** To a state where a step gives an error, or else the predicate of this property does. */
export function* failureAt(space: Space, ids: Int32Array, met: SpecError, property?: SystemProperty): Task<Failure> {
  const { relation } = space;
  const judged = property && [property];
  try {
    const failure = endInError(relation, yield* walkTo(space, space.setOf(ids)), met, judged);
    return yield* shortenFailure(relation.system, failure, judged);
  } catch (thrown) {
    if (isDeadEnd(thrown)) return { error: met };
    throw thrown;
  }
}
