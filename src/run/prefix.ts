/** `--from` and `--at`: the steps of a saved trace with which every run of a search begins. */
import type { Route } from "../model/concrete.js";
import type { Model } from "../model/system.js";
import { locateSpec, readTrace } from "../trace/file.js";
import { routesAlong } from "../trace/follow.js";
import { lengthOf } from "../trace/trace.js";
import { guarded, secondsToRetrace } from "./guarded.js";
import type { SpecArgument } from "./load.js";
import type { CommandOptions } from "./options.js";
import type { Prefix } from "./plan.js";
import { UsageError } from "./problem.js";

export async function readPrefix({ from, at }: Pick<CommandOptions, "from" | "at">): Promise<Prefix> {
  if (from === undefined) throw new UsageError("--at names a step of a trace. Give the trace with --from.");
  const trace = typeof from === "string" ? await readTrace(from) : from;
  const step = at ?? lengthOf(trace);
  if (step > lengthOf(trace))
    throw new UsageError(`The trace has no step ${step}. Give --at a step from 0 to ${lengthOf(trace)}.`);
  return { trace, step, file: typeof from === "string" ? from : undefined };
}

export function specOf({ trace, file = "." }: Prefix): SpecArgument {
  return locateSpec(trace, file);
}

export function routesOf({ trace, step }: Prefix, model: Model): Route[] {
  const way = guarded("Following the trace", secondsToRetrace("always"), () => routesAlong(trace, model, step));
  if (!("reason" in way)) return way;
  const remedy = way.step > 0 ? `Give --at a step before it; "everyrun replay"` : '"everyrun replay"';
  throw new UsageError(`Step ${way.step} of the trace cannot happen here: ${way.reason}. ${remedy} shows more.`);
}
