import type { DriverRun, DriverStep, Moment } from "../spec/driver.js";
import { statesOf } from "../trace/changes.js";
import { journeysOf, messageIn } from "../trace/messages.js";
import type { Execution } from "../trace/trace.js";

/** Spells out an execution for a driver: each step with the whole state before and after it. */
export function driverRunOf(execution: Execution, { engine, params }: Pick<DriverRun, "engine" | "params">): DriverRun {
  const journeys = journeysOf(execution);
  const moments = statesOf(execution).map(({ nodes, down, partition, ghost, state }, at): Moment => ({
    nodes: execution.nodes.map(({ id, role }) => ({ id, role, up: !down?.includes(id), state: nodes?.[id] })),
    inFlight: execution.steps[at].inFlight.map((id) => messageIn(journeys, id)),
    partition,
    ghost,
    state,
  }));
  const steps = execution.steps
    .slice(1)
    .map((step, index): DriverStep => ({ ...step, before: moments[index], after: moments[index + 1] }));
  return { engine, params, initial: moments[0], steps };
}
