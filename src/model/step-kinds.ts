import type { StepKind } from "./step.js";

/** Every kind of step. A fault is something that goes wrong, and so is never owed to a run. */
export const IS_FAULT: Readonly<Record<StepKind, boolean>> = {
  start: false,
  action: false,
  deliver: false,
  timer: false,
  environment: false,
  restart: false,
  heal: false,
  overdue: false,
  resume: false,
  lose: true,
  reset: true,
  crash: true,
  partition: true,
  pause: true,
};

/** Whether such a step waits for something to come due. Any other is open to every timing in a state class. */
export function dependsOnTiming(kind: string): boolean {
  return kind === "timer" || kind === "overdue";
}
