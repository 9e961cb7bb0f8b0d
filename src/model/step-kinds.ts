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
