/** Adds to a trace what its spec says of it, so that a report on the trace alone can tell it. */
import { isDeepStrictEqual } from "node:util";
import { describeEngine, enginesIn, expectedIn } from "../spec/spec.js";
import { defined } from "../trace/json.js";
import type { Comparison, Trace } from "../trace/trace.js";
import { isObject } from "../values/plain.js";
import type { PlannedRun } from "./plan.js";

export function annotated(trace: Trace, run: PlannedRun, simulation?: Trace["simulation"]): Trace {
  const { spec, engine, scenario } = run;
  const comparisons = trace.comparisons.map((comparison) =>
    defined({
      ...comparison,
      description: describeEngine(spec, comparison.engine),
      expected: expectationOf(comparison.engine, trace.violation.property, run),
      distance: distanceBetween(spec.engines[engine], spec.engines[comparison.engine]),
    }),
  );
  return defined({
    ...trace,
    engineDescription: describeEngine(spec, engine),
    scenarioDescription: spec.scenarios[scenario].description,
    simulation,
    comparisons,
  });
}

/** A scenario speaks only of its own parameters. One that did not foresee this violation vouches for no other engine. */
function expectationOf(other: string, property: string, run: PlannedRun): Comparison["expected"] {
  const scenario = run.spec.scenarios[run.scenario];
  if (run.prefix || Object.keys(run.overrides).length > 0) return undefined;
  if (expectedIn(scenario, other).includes(property)) return "violated";
  const isVerified = !scenario.hunt && enginesIn(run.spec, scenario).includes(other);
  return isVerified && expectedIn(scenario, run.engine).includes(property) ? "holds" : undefined;
}

/** An engine is often another with some fields replaced, and then this counts them. */
function distanceBetween(one: unknown, other: unknown): number {
  if (!isObject(one) || !isObject(other)) return 1;
  const [left, right] = [one, other].map((engine) => new Map(Object.entries(engine)));
  const names = new Set([...left.keys(), ...right.keys()]);
  return [...names].filter((name) => !isDeepStrictEqual(left.get(name), right.get(name))).length;
}
