/** Turns a route from the search into a counterexample, by running it again on the user's handlers. */
import { type Route, START, take } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System } from "../model/system.js";
import { violationAtEnd } from "./violation.js";
import { replayTrace } from "./replay.js";
import { defined } from "./json.js";
import {
  type Comparison,
  type Origin,
  type Execution,
  isWitness,
  type Trace,
  TRACE_FORMAT,
  TRACE_VERSION,
} from "./trace.js";
import { advance, type TraceNode, executionOf } from "./walk.js";

/** A step takes about 3 kB of the heap while its reports are made. */
const MAX_STEPS = 250_000;
/** How many states of a resting place are checked again, if it may have more than any search could list. */
const MOST_UNLISTED_REST_STATES = 2000;

export interface Counterexample {
  readonly origin: Origin;
  readonly model: Model;
  readonly property: string;
  readonly route: Route;
  /** False if there may be a shorter route. */
  readonly shortest?: boolean;
  /** See `Finding`. */
  readonly isRestUnlisted?: boolean;
  /** The scenario's. */
  readonly assumptions?: readonly string[];
}

/** Throws if the route does not break the property: what the search found is then no counterexample. */
export function buildTrace(counterexample: Counterexample): Trace {
  const { origin, model, property, route, shortest = true, assumptions } = counterexample;
  if (route.moves.length > MAX_STEPS) {
    throw new SpecError(
      `Property "${property}" breaks after ${route.moves.length} steps, and a counterexample may have at most ${MAX_STEPS}. Use smaller parameters.`,
    );
  }
  const system = model.lower({ properties: [property] });
  const trail = [...follow(system, route)];
  const maxRestStates = counterexample.isRestUnlisted ? MOST_UNLISTED_REST_STATES : Infinity;
  const violation =
    trail.length === route.moves.length + 1
      ? violationAtEnd(system, system.properties[0], trail, {
          backTo: route.loopFrom,
          maxRestStates,
          isRestKnown: true,
        })
      : `step ${trail.length} cannot happen`;
  if (typeof violation === "string") {
    throw new Error(
      `The search found a run that breaks "${property}", but on the spec's own handlers ${violation}. ` +
        "Either a handler or property depends on something outside its arguments, or this is a bug in everyrun.",
    );
  }
  const { spec, source, engine, scenario, params, overrides, after } = origin;
  return {
    format: TRACE_FORMAT,
    version: TRACE_VERSION,
    spec,
    source,
    engine,
    scenario,
    params,
    overrides,
    ...defined({ after }),
    assumptions: [...(assumptions ?? []), ...system.premises.assumptions],
    bounds: system.premises.bounds,
    violation,
    shortest: (shortest || route.moves.length === 0) && !violation.loop,
    ...executionOf(system, trail),
    comparisons: [],
  };
}

/** As much of the way to a mistake in the spec as can be shown. The step that fails has no effects, and is left out. */
export function executionToFailure(model: Model, route: Route): Execution | undefined {
  if (route.moves.length > MAX_STEPS) return undefined;
  const trail: TraceNode[] = [];
  let system: System | undefined;
  try {
    system = model.lower({ properties: [] });
    for (const traceNode of follow(system, route)) trail.push(traceNode);
  } catch {
    // The spec is known to be broken, and its first mistake is the one to report.
  }
  return system && trail.length > 0 ? executionOf(system, trail) : undefined;
}

/** Ends early at a move that is no step. */
function* follow(system: System, route: Route): Generator<TraceNode> {
  let traceNode: TraceNode | undefined;
  for (const move of [{ rule: START, choices: route.start }, ...route.moves]) {
    const successor = take(system, traceNode?.state ?? [], move);
    if (successor.error) throw successor.error;
    const isAsPlanned = successor.transaction.forks.every((fork) => fork.choice < fork.options);
    if (!successor.step || !isAsPlanned) return;
    yield (traceNode = advance(system, traceNode, successor));
  }
}

/** Tries a counterexample's steps on another engine, to show where it parts ways. */
export function comparedWith(trace: Trace, engine: string, build: () => Model): Trace {
  return isWitness(trace) ? trace : { ...trace, comparisons: [...trace.comparisons, compare(trace, engine, build)] };
}

/** A mistake in another engine is for that engine's own run to report. */
function compare(trace: Trace, engine: string, build: () => Model): Comparison {
  try {
    const { outcome, differences, obstacle, remark } = replayTrace(trace, build(), { isComparison: true });
    return defined({ engine, outcome, differences, obstacle, remark });
  } catch {
    return { engine, outcome: "error", differences: [] };
  }
}
