import type { Model } from "../model/system.js";
import type { Driver } from "./driver.js";
import type { Strategy } from "./strategy.js";

export type ParamValue = string | number | boolean;
export type Params = Readonly<Record<string, ParamValue>>;

/** The values that a parameter may take: a list, or whole numbers between two ends. */
export type Range<Value> = readonly Value[] | { readonly min?: number; readonly max?: number };

export interface Scenario<P, EngineName extends string> {
  readonly description?: string;
  readonly params?: Partial<P>;
  /** The properties that each engine is expected to break here. An engine left out must break none. */
  readonly expect?: { readonly [Name in EngineName]?: readonly string[] };
  /** The engines that `verify` runs here; all by default. */
  readonly engines?: readonly EngineName[];
  /** What the scenario takes for granted, in words, for reports. */
  readonly assumptions?: readonly string[];
  /** `verify` leaves it out unless it is named or `--all` is given. */
  readonly slow?: boolean;
  /**
   * For one too large to finish. `verify` passes as soon as the expected properties are broken, and leaves out the
   * engines that are expected to break none.
   */
  readonly hunt?: boolean;
  /** How to search it, unless the command says; `auto` by default. */
  readonly strategy?: Strategy;
}

export function expectedIn({ expect = {} }: Scenario<Params, string>, engine: string): readonly string[] {
  return (Object.hasOwn(expect, engine) && expect[engine]) || [];
}

export function describeEngine({ engineDescriptions = {} }: Spec, engine: string): string | undefined {
  return Object.hasOwn(engineDescriptions, engine) ? engineDescriptions[engine] : undefined;
}

/** The engines that `verify` runs in a scenario, for the named properties or for all. */
export function enginesIn(spec: Spec, scenario: Scenario<Params, string>, properties?: readonly string[]): string[] {
  const listed = Object.keys(spec.engines).filter((engine) => scenario.engines?.includes(engine) ?? true);
  const isChosen = (name: string): boolean => properties?.includes(name) ?? true;
  return listed.filter((engine) => !scenario.hunt || expectedIn(scenario, engine).some(isChosen));
}

/** A spec with its types erased and its defaults filled in. */
export interface Spec {
  readonly name: string;
  readonly description?: string;
  readonly params: Params;
  readonly ranges: Readonly<Record<string, Range<ParamValue> | undefined>>;
  readonly engines: Readonly<Record<string, unknown>>;
  readonly engineDescriptions?: Readonly<Record<string, string | undefined>>;
  readonly scenarios: Readonly<Record<string, Scenario<Params, string>>>;
  readonly model: (run: { readonly params: Params; readonly engine: unknown }) => Model;
  readonly driver?: () => Promise<{ readonly default: Driver }>;
}
