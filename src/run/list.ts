import { enginesIn, type Params, type ParamValue, type Range } from "../spec/spec.js";
import type { Strategy } from "../spec/strategy.js";
import { paramsOf } from "../spec/params.js";
import { buildModel, outline } from "./build-model.js";
import { type LoadedSpec, loadSpecs, type SpecArgument } from "./load.js";
import { problemOf } from "./problem.js";
import type { Problem, PropertyResult } from "./result.js";

export interface SpecListing {
  readonly name: string;
  readonly description?: string;
  readonly source: string;
  readonly engines: readonly string[];
  readonly engineDescriptions: Readonly<Record<string, string | undefined>>;
  readonly params: Params;
  readonly ranges: Readonly<Record<string, Range<ParamValue> | undefined>>;
  readonly scenarios: readonly {
    readonly name: string;
    readonly description?: string;
    readonly params: Params;
    readonly engines: readonly string[];
    readonly expect: Readonly<Record<string, readonly string[] | undefined>>;
    readonly slow: boolean;
    readonly hunt: boolean;
    readonly strategy: Strategy;
  }[];
  /** Those of any engine in any scenario. */
  readonly properties: readonly Pick<PropertyResult, "name" | "kind" | "description">[];
}

export async function listSpecs(given: readonly SpecArgument[]): Promise<{ specs: SpecListing[]; errors: Problem[] }> {
  const { specs: loaded, errors } = await loadSpecs(given);
  const specs: SpecListing[] = [];
  for (const one of loaded) {
    try {
      specs.push(describe(one));
    } catch (error) {
      errors.push(await problemOf(error, { file: one.from?.file, code: one.spec.model }));
    }
  }
  return { specs, errors };
}

function describe({ spec, source }: LoadedSpec): SpecListing {
  const engines = Object.keys(spec.engines);
  const scenarios = Object.entries(spec.scenarios).map(([name, scenario]) => ({
    name,
    description: scenario.description,
    params: paramsOf(spec, name),
    engines: enginesIn(spec, scenario),
    expect: scenario.expect ?? {},
    slow: scenario.slow ?? false,
    hunt: scenario.hunt ?? false,
    strategy: scenario.strategy ?? "auto",
  }));
  const declared = scenarios.flatMap(({ engines, params }) =>
    engines.flatMap((engine) => outline(spec, buildModel(spec, engine, params)).properties),
  );
  const properties = [
    ...new Map(declared.map(({ name, kind, description }) => [name, { name, kind, description }])).values(),
  ];
  const { name, description, engineDescriptions = {}, params, ranges } = spec;
  return { name, description, source, engines, engineDescriptions, params, ranges, scenarios, properties };
}
