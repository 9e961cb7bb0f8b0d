/** What the rest of the checker may ask of a cluster that keeps time, and what it may not. */
import { format } from "../../../values/format.js";
import type { PropertyKind } from "../../properties.js";
import { SpecError } from "../../spec-error.js";
import type { System, Timing } from "../../system.js";
import type { Countdown } from "./countdown.js";
import { firstAhead, includesClass, type StateClass } from "./state-class.js";
import type { Timekeeper } from "./timekeeper.js";

/**
 * Every path through the classes is a run, and every run is a path. But a cycle of classes may take no time at all, and a
 * way out of a class need not be open to every state in it.
 */
const DECIDED_ON_CLASSES: readonly PropertyKind[] = ["always", "everyStep", "sometimes", "noDeadlock"];

export function timed(system: System, time: Timekeeper): System {
  const refused = system.properties.find(({ kind }) => !DECIDED_ON_CLASSES.includes(kind));
  if (refused) {
    throw new SpecError(
      `Property "${refused.name}" (${refused.kind}) cannot be judged in a cluster that keeps time. ` +
        "Give it a deadline: set a timer, and say with everyStep what must be true when that fires.",
    );
  }
  const timing: Timing = {
    slot: time.slot,
    includes: includesClass,
    timesOf: (steps) => time.timesOf(steps),
    obstacleTo({ node, name, subject }, valueOf) {
      const stateClass = valueOf(time.slot) as StateClass;
      const { running } = stateClass;
      const position = running.findIndex(
        (one) => one.kind === "timer" && one.node === node && one.name === name && one.key === subject,
      );
      if (position < 0) return "that timer is not running";
      const ahead = running[firstAhead(stateClass, position)];
      return ahead && `${endOf(ahead)} first`;
    },
  };
  return { ...system, timing };
}

function endOf(countdown: Countdown): string {
  const { node } = countdown;
  if (countdown.kind === "pause") return `${node} must resume`;
  if (countdown.kind === "message") return `a message from ${countdown.from} must reach ${node}`;
  const key = countdown.key === undefined ? "" : `(${format(countdown.key)})`;
  return `the timer ${countdown.name}${key} of ${node} must run out`;
}
