import { suggest } from "../../../values/nearest.js";
import { isObject } from "../../../values/plain.js";
import { anything, fields, optional, that } from "../../settings.js";
import { SpecError } from "../../spec-error.js";
import type { TimerChange, TimerKey } from "../../step.js";
import type { TimerLength, Timers } from "../role.js";
import type { ClusterNode } from "../topology.js";
import type { Scale } from "./scale.js";

const aKey = optional(that((key) => typeof key === "string" || Number.isFinite(key), "a string or a number"));
const aRange = fields({ min: anything, max: anything }, ["min", "max"]);

/** `setTimer` and `clearTimer` for a node's code. They check what they are given, and pass it on. */
export function timerCalls(node: ClusterNode, scale: Scale | undefined, pass: (change: TimerChange) => void): Timers {
  return {
    setTimer: (name, length, key) => pass({ ...timerOf(node, name, key), length: rangeOf(node, name, length, scale) }),
    clearTimer: (name, key) => pass(timerOf(node, name, key)),
  };
}

function timerOf({ id, role, roleName }: ClusterNode, name: string, key: TimerKey | undefined): TimerChange {
  const names = Object.keys(role.timers ?? {});
  if (!names.includes(name)) {
    const others = names.length > 0 ? ` ${suggest(name, names)}` : "";
    throw new SpecError(
      `the role ${roleName} has no timer "${String(name)}". Add its handler under "timers".${others}`,
    );
  }
  aKey(key, `the key of timer "${name}"`);
  return { node: id, name, key };
}

function rangeOf(
  { role }: ClusterNode,
  name: string,
  length: TimerLength,
  scale: Scale | undefined,
): TimerChange["length"] {
  const where = `the length of timer "${name}"`;
  if (isObject(length)) aRange(length, where);
  const { min, max } = isObject(length) ? length : { min: length, max: length };
  for (const end of [min, max]) scale?.expectLength(end, where);
  if (min > max) throw new SpecError(`${where} has a min of ${min} and a max of only ${max}. Swap them.`);
  // A live node's timer is set to 0 only when it has let another go first, which ends that one.
  if (!role.machinery) scale?.expectLimit(max, where, "Give it { min: 0, max: 1 }");
  // Adding 0 turns -0 into 0.
  return { min: min + 0, max: max + 0 };
}
