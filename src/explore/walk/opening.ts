/** Where a walk begins: a spec or a trace, and the run that the options choose. */
import { fileURLToPath } from "node:url";
import { isSpec } from "../../spec/define-spec.js";
import { type LoadedSpec, loadSpecs, type SpecArgument } from "../../run/load.js";
import type { WalkOptions } from "../../run/options.js";
import { type PlannedRun, planRuns, type Prefix } from "../../run/plan.js";
import { UsageError } from "../../run/problem.js";
import type { Problem } from "../../run/result.js";
import type { Trace } from "../../trace/trace.js";

export interface Opening<Argument = SpecArgument> extends Pick<WalkOptions, "engine" | "scenario" | "set"> {
  readonly spec: Argument;
  readonly prefix?: Prefix;
}

/** A spec did not load. */
export class LoadFailure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** Reads the trace, if it is one. None of the user's code runs. */
export async function openingOf(given: SpecArgument | Trace, options: WalkOptions): Promise<Opening> {
  const { engine, scenario, set, at } = options;
  const source = given instanceof URL ? fileURLToPath(given) : given;
  if (isSpec(source) || (typeof source === "string" && !source.endsWith(".json"))) {
    if (at !== undefined)
      throw new UsageError(
        "Only a trace can be opened at a step, and this is a spec. Give a trace's .json file, or no step.",
      );
    if (options.spec)
      throw new UsageError("Only a trace needs to be told where its spec is, and this is a spec. Name one spec.");
    return { spec: source, engine, scenario, set };
  }
  const { readPrefix, specOf } = await import("../../run/prefix.js");
  const prefix = await readPrefix({ from: source, at });
  return { spec: options.spec ?? specOf(prefix), prefix, engine, scenario, set };
}

export async function loadOne({ spec: argument, prefix }: Opening): Promise<LoadedSpec> {
  const { specs, errors } = await loadSpecs([argument]);
  const loaded = specs.length === 1 ? specs[0] : specs.find(({ spec }) => spec.name === prefix?.trace.spec);
  if (errors.length > 0 && !(loaded && prefix)) throw new LoadFailure(errors[0]);
  if (loaded) return loaded;
  const sources = specs.map(({ source }) => source).join(", ");
  throw new UsageError(`There are ${specs.length} specs in ${String(argument)}. Name one of them: ${sources}.`);
}

export function chosenRun(loaded: LoadedSpec, { engine, scenario, set, prefix }: Omit<Opening, "spec">): PlannedRun {
  const { runs, errors } = planRuns("check", [loaded], { engine, scenario, set }, prefix);
  if (errors.length > 0) throw new UsageError(errors.map(({ message }) => message).join("\n"));
  return { ...runs[0], prefix: undefined };
}
