import type { Model } from "../model/system.js";
import type { Driver } from "./driver.js";
import { checkDefinition, checkReferences } from "./validate.js";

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
}

type Ranges<P> = { readonly [Name in keyof P]?: Range<P[Name]> };

/** A listed parameter has the type of its list. A default of `true` is inferred as `true`, and must take `false` too. */
type Typed<P, R> = {
  [Name in keyof P]: R extends Record<Name, readonly (infer Listed)[]>
    ? Listed
    : P[Name] extends boolean
      ? boolean
      : P[Name];
};

export interface SpecDefinition<P, Engines, R> {
  readonly name: string;
  readonly description?: string;
  /** Parameters and their defaults. */
  readonly params?: P;
  readonly ranges?: R;
  /** Versions of the protocol logic under test. The first is the default. */
  readonly engines?: Engines;
  /** Named sets of parameters. The first is the default. */
  readonly scenarios?: NoInfer<Readonly<Record<string, Scenario<Typed<P, R>, keyof Engines & string>>>>;
  readonly model: (run: { readonly params: Typed<P, R>; readonly engine: Engines[keyof Engines] }) => Model;
  /** Loads the driver for `everyrun confirm`, and only then: `() => import("./driver.js")`. */
  readonly driver?: () => Promise<{ readonly default: Driver }>;
}

/** Registered, so that a spec built by another copy of the package is recognised. */
const SPEC = Symbol.for("everyrun.spec");

/** A spec with its types erased and its defaults filled in. */
export interface Spec {
  readonly name: string;
  readonly description?: string;
  readonly params: Params;
  readonly ranges: Readonly<Record<string, Range<ParamValue> | undefined>>;
  readonly engines: Readonly<Record<string, unknown>>;
  readonly scenarios: Readonly<Record<string, Scenario<Params, string>>>;
  readonly model: (run: { readonly params: Params; readonly engine: unknown }) => Model;
  readonly driver?: () => Promise<{ readonly default: Driver }>;
}

export function defineSpec<
  P extends { readonly [Name in keyof P]: ParamValue } = Record<never, never>,
  Engines extends object = { default: undefined },
  const R extends Ranges<P> = Ranges<P>,
>(definition: SpecDefinition<P, Engines, R>): Spec {
  checkDefinition(definition, "spec");
  const { params = {}, ranges = {}, engines = { default: undefined }, scenarios = { default: {} } } = definition;
  const spec = { ...definition, params, ranges, engines, scenarios, [SPEC]: true } as unknown as Spec;
  checkReferences(spec);
  return spec;
}

export function isSpec(value: unknown): value is Spec {
  return typeof value === "object" && value !== null && SPEC in value;
}
