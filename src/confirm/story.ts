import type { DriverRun, DriverStep, Moment, NumberedMessage } from "../spec/driver.js";
import { statesOf } from "../trace/changes.js";
import type { Story } from "../trace/trace.js";

/** Spells out a story for a driver: each step with the whole state before and after it. */
export function driverRunOf(story: Story, { engine, params }: Pick<DriverRun, "engine" | "params">): DriverRun {
  const messages = new Map(story.steps.flatMap(({ sent }) => sent.map((message) => [message.id, message])));
  const moments = statesOf(story).map(({ nodes, down, partition, ghost, state }, at): Moment => ({
    nodes: story.nodes.map(({ id, role }) => ({ id, role, up: !down?.includes(id), state: nodes?.[id] })),
    inFlight: story.steps[at].inFlight.map((id) => messages.get(id) as NumberedMessage),
    ...{ partition, ghost, state },
  }));
  const steps = story.steps
    .slice(1)
    .map((step, index): DriverStep => ({ ...step, before: moments[index], after: moments[index + 1] }));
  return { engine, params, initial: moments[0], steps };
}
