/** Decides which runs a command is made of. */
import type { Constants } from "../checkers/partitioned/format/schema.js";
import { enginesIn, type Params, type Spec } from "../spec/spec.js";
import { paramsOf, readOverrides } from "../spec/params.js";
import type { Trace } from "../trace/trace.js";
import { suggest } from "../values/nearest.js";
import { buildModel, outline } from "./build-model.js";
import type { LoadedSpec } from "./load.js";
import type { CommandOptions } from "./options.js";
import type { CommandResult, Problem } from "./result.js";

export interface PlannedRun extends LoadedSpec {
  readonly engine: string;
  readonly scenario: string;
  readonly params: Params;
  readonly overrides: Params;
  readonly hunt?: true;
  readonly prefix?: Prefix;
  /** With a checkpoint or a queue: of each file and package that the spec is made of. */
  readonly digests?: Readonly<Record<string, string>>;
  /** Likewise, of what its model got from elsewhere, such as the environment. */
  readonly constants?: Constants;
}

/** Every run of the search begins with the steps of this trace, up to `step`. */
export interface Prefix {
  readonly trace: Trace;
  readonly step: number;
  readonly file?: string;
}

export interface Plan {
  readonly runs: PlannedRun[];
  readonly skipped: { spec: string; scenario: string }[];
  readonly errors: Problem[];
}

export function planRuns(
  command: CommandResult["command"],
  specs: readonly LoadedSpec[],
  options: CommandOptions,
  prefix?: Prefix,
): Plan {
  const plan = command === "verify" ? planMatrix(specs, options) : planChosen(specs, options, prefix);
  const wanted = options.properties ?? [];
  return wanted.length > 0 && plan.runs.length > 0 ? withProperties(plan, wanted) : plan;
}

/** Each spec on the named engines and scenarios, or on a prefix's, or on its first. Every spec must have what is named. */
function planChosen(specs: readonly LoadedSpec[], options: CommandOptions, prefix?: Prefix): Plan {
  const plan: Plan = { runs: [], skipped: [], errors: [] };
  for (const loaded of specs) {
    const { spec } = loaded;
    const trace = prefix?.trace;
    const scenarios = named(options.scenario) ?? [trace?.scenario ?? Object.keys(spec.scenarios)[0]];
    const engines = named(options.engine) ?? [trace?.engine ?? Object.keys(spec.engines)[0]];
    const mistakes =
      trace && trace.spec !== spec.name
        ? [{ message: `The trace is of the spec "${trace.spec}", and not of "${spec.name}".` }]
        : unknownNames([spec], { scenario: scenarios, engine: engines });
    let set: Params = {};
    try {
      const saved = trace && mistakes.length === 0 && !named(options.scenario) ? paramsFor(trace, spec) : {};
      set = { ...saved, ...readOverrides(spec, options.set ?? {}) };
    } catch (error) {
      mistakes.push({ message: (error as Error).message });
    }
    plan.errors.push(...mistakes);
    if (mistakes.length > 0) continue;
    for (const scenario of scenarios) {
      for (const engine of engines) {
        const usual = paramsOf(spec, scenario);
        const overrides = Object.fromEntries(Object.entries(set).filter(([name, value]) => value !== usual[name]));
        plan.runs.push({ ...loaded, engine, scenario, params: { ...usual, ...set }, overrides, prefix });
      }
    }
  }
  return plan;
}

/** Every engine in every scenario, narrowed to the named ones. Some spec must have each name. */
function planMatrix(specs: readonly LoadedSpec[], options: CommandOptions): Plan {
  const errors =
    specs.length > 0
      ? unknownNames(
          specs.map(({ spec }) => spec),
          options,
        )
      : [];
  const plan: Plan = { runs: [], skipped: [], errors };
  if (errors.length > 0) return plan;
  const [engines, scenarios] = [named(options.engine), named(options.scenario)];
  for (const loaded of specs) {
    const { spec } = loaded;
    for (const [scenario, settings] of Object.entries(spec.scenarios)) {
      const { slow } = settings;
      const hunt = settings.hunt || undefined;
      const chosen = enginesIn(spec, settings, named(options.properties)).filter((engine) => allows(engines, engine));
      if (!allows(scenarios, scenario) || chosen.length === 0) continue;
      const params = paramsOf(spec, scenario);
      if (slow && !scenarios && !options.all) plan.skipped.push({ spec: spec.name, scenario });
      else plan.runs.push(...chosen.map((engine) => ({ ...loaded, engine, scenario, params, overrides: {}, hunt })));
    }
  }
  return plan;
}

/** Keeps the runs that have one of the properties. A model that cannot be built stays, to report its own error. */
function withProperties(plan: Plan, wanted: readonly string[]): Plan {
  const declared = plan.runs.map(({ spec, engine, params }) => {
    try {
      return outline(spec, buildModel(spec, engine, params)).properties.map(({ name }) => name);
    } catch {
      return undefined;
    }
  });
  const known = declared.flatMap((names) => names ?? []);
  const owner = ownerOf(plan.runs.map(({ spec }) => spec));
  const mistakes = unknown("property", wanted, known, owner);
  if (mistakes.length === 0) {
    const runs = plan.runs.filter((_, index) => declared[index]?.some((name) => wanted.includes(name)) ?? true);
    return { ...plan, runs };
  }
  const broken = plan.runs.filter((_, index) => !declared[index]);
  return { ...plan, runs: broken, errors: [...plan.errors, ...(broken.length > 0 ? [] : mistakes)] };
}

/** The spec may have gained or lost parameters, or the scenario, since the trace was saved. */
export function paramsFor(trace: Trace, spec: Spec): Params {
  const usual = Object.hasOwn(spec.scenarios, trace.scenario) ? paramsOf(spec, trace.scenario) : spec.params;
  const saved = Object.entries(trace.params).filter(
    ([name, value]) => Object.hasOwn(usual, name) && value !== usual[name],
  );
  return { ...usual, ...readOverrides(spec, Object.fromEntries(saved)) };
}

export function unknownNames(specs: readonly Spec[], options: Pick<CommandOptions, "engine" | "scenario">): Problem[] {
  return (["engine", "scenario"] as const).flatMap((kind) => {
    const known = specs.flatMap((spec) => Object.keys(spec[`${kind}s`]));
    return unknown(kind, named(options[kind]) ?? [], known, ownerOf(specs));
  });
}

function unknown(kind: string, names: readonly string[], known: readonly string[], owner: string): Problem[] {
  return names
    .filter((name) => !known.includes(name))
    .map((name) => ({ message: `There is no ${kind} "${name}" in ${owner}. ${suggest(name, known)}` }));
}

function ownerOf(specs: readonly Spec[]): string {
  return new Set(specs).size === 1 ? specs[0].name : "these specs";
}

function named(names: string | readonly string[] | undefined): string[] | undefined {
  const list = [...new Set([names ?? []].flat())];
  return list.length > 0 ? list : undefined;
}

function allows(list: readonly string[] | undefined, name: string): boolean {
  return list?.includes(name) ?? true;
}
