/** A walk as a trace, which `replay`, `--from` and the explorer can open. */
import { assumptionsOf, comparedWithOtherEngines, originOf, traceOf } from "../../run/perform.js";
import { type Trace, TRACE_FORMAT, TRACE_VERSION } from "../../trace/trace.js";
import { routeTo } from "../../trace/walk.js";
import type { PropertyReading } from "./readings.js";
import type { Position, RunTree } from "./run-tree.js";

/** A counterexample or a witness, checked like any other, if a property is broken or reached just there. */
export async function traceTo(tree: RunTree, position: Position, readings: readonly PropertyReading[]): Promise<Trace> {
  const here = readings.filter(({ violation, step }) => violation && step === position.number);
  const reading = here.find(({ status }) => status === "violated") ?? here.at(0);
  if (!reading) return plainTraceTo(tree, position);
  const route = { ...tree.ask(() => routeTo(tree.nodeAt(position))), loopFrom: reading.violation?.loop?.backTo };
  const trace = await traceOf(tree.run, tree.model, reading, route, { mayBeLonger: true });
  const [compared] = await comparedWithOtherEngines(tree.run, [trace]);
  return compared;
}

export function plainTraceTo(tree: RunTree, position: Position): Trace {
  const { run, system } = tree;
  return {
    format: TRACE_FORMAT,
    version: TRACE_VERSION,
    ...originOf(run),
    assumptions: [...assumptionsOf(run), ...system.premises.assumptions],
    bounds: system.premises.bounds,
    violation: { property: "the last state", kind: "sometimes", byHand: true },
    shortest: false,
    ...tree.ask(() => tree.executionTo(position)),
    comparisons: [],
  };
}
