import { Meter } from "../model/meter.js";
import { withoutGuard } from "../model/purity.js";
import type { System } from "../model/system.js";
import { type Checker, type CheckerResult, type StopReason, isCutShort } from "./checker.js";

export function newMeter(): Meter {
  // Another check may be holding up the guards, which refuse the clock to a running rule.
  return new Meter((withoutGuard(performance.now) as () => number).bind(performance));
}

/** The whole profile of a metered system, and otherwise the short form if a limit ended the run. */
export async function profileOf(
  system: System,
  checker: Pick<Checker<unknown, unknown>, "coverage" | "valuesOf">,
  stoppedBy: StopReason | undefined,
): Promise<Pick<CheckerResult, "growing" | "profile">> {
  // Random runs are meant to end when their time is up.
  const isAtLimit = checker.coverage === "sampled" ? stoppedBy === "max-memory" : isCutShort(stoppedBy);
  if (!isAtLimit && !system.meter) return { growing: [] };
  const [{ spaceOf }, { growingIn }] = await Promise.all([
    import("../profile/space.js"),
    import("../profile/profile.js"),
  ]);
  const profile = { code: system.meter?.costs, ...spaceOf(system, (slot) => checker.valuesOf(slot)) };
  return { growing: isAtLimit ? growingIn(profile) : [], profile };
}
