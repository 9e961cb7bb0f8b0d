/** What a cluster says about time. */
import { inProse } from "../../premises.js";
import type { Link } from "../../step.js";
import type { ClusterPlan, PauseFault } from "../config.js";
import type { AnyRole } from "../role.js";

/** Whether the cluster keeps time. One that does not has no slot for it, and any step may take any time. */
export function isTimed(plan: ClusterPlan): boolean {
  const hasTimers = Object.values(plan.roles).some((role) => Object.keys((role as AnyRole).timers ?? {}).length > 0);
  return hasTimers || (plan.time ?? plan.network?.maxDelay ?? pausesOf(plan)) !== undefined;
}

export function pausesOf({ faults: { pauses = 0 } = {} }: Pick<ClusterPlan, "faults">): PauseFault | undefined {
  const fault = typeof pauses === "number" ? { budget: pauses } : pauses;
  return fault.budget > 0 ? fault : undefined;
}

export function maxDelayOn({ network: { maxDelay } = {} }: ClusterPlan, link: Link): number | undefined {
  return typeof maxDelay === "function" ? maxDelay(link) : maxDelay;
}

export function assumptionsAbout({ time }: ClusterPlan, maxDelays: readonly number[], links: number): string[] {
  const drift = time?.driftPercent ? `clocks drift by at most ${time.driftPercent}%` : "clocks do not drift";
  const limits = [...new Set(maxDelays)].sort((left, right) => left - right).map(String);
  const where = maxDelays.length < links ? " on some links" : limits.length > 1 ? ", by link" : "";
  return limits.length > 0 ? [drift, `a message takes at most ${inProse(limits, "or")}${where}`] : [drift];
}
