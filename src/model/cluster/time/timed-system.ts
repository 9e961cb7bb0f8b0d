/** What the rest of the checker may ask of a cluster that keeps time. */
import assert from "node:assert";
import { format } from "../../../values/format.js";
import type { Declarations } from "../../declarations.js";
import { isAboutRest, isLiveness } from "../../properties.js";
import type { LowerOptions, System, Timing } from "../../system.js";
import type { Countdown } from "./countdown.js";
import { signsOf } from "./rounds.js";
import { firstAhead, includesClass, type StateClass } from "./state-class.js";
import type { Timekeeper } from "./timekeeper.js";

/** Rounds multiply the classes, so they are kept only for the properties that ask whether a run goes on. */
export function needsRounds({ properties }: Declarations, options: LowerOptions): boolean {
  return Object.entries(properties).some(
    ([name, { kind }]) => (options.properties?.includes(name) ?? true) && (isLiveness(kind) || isAboutRest(kind)),
  );
}

/** An assumption that forbids a timer does more than it says: nothing that is due later happens either. */
export function assumptionsWith(time: Timekeeper, { assumptions }: Declarations): readonly string[] {
  if (Object.keys(assumptions).length === 0) return time.assumptions;
  return [...time.assumptions, "time goes no further where an assumption forbids a step that is due"];
}

export function timed(system: System, time: Timekeeper): System {
  const timing: Timing = {
    slot: time.slot,
    includes: includesClass,
    signsOf: ({ round }: StateClass) =>
      signsOf(round ?? assert.fail("Rounds are kept for a property that needs them.")),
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
