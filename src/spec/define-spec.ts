import { callSites } from "../model/call-sites.js";
import type { Model } from "../model/system.js";
import type { Driver } from "./driver.js";
import type { ParamValue, Range, Scenario, Spec } from "./spec.js";
import { checkDefinition, checkReferences } from "./validate.js";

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
  /** What each engine stands for, in one line, for `list` and for reports. */
  readonly engineDescriptions?: NoInfer<{ readonly [Name in keyof Engines]?: string }>;
  /** Named sets of parameters. The first is the default. */
  readonly scenarios?: NoInfer<Readonly<Record<string, Scenario<Typed<P, R>, keyof Engines & string>>>>;
  readonly model: (run: { readonly params: Typed<P, R>; readonly engine: Engines[keyof Engines] }) => Model;
  /** Loads the driver for `everyrun confirm`, and only then: `() => import("./driver.js")`. */
  readonly driver?: () => Promise<{ readonly default: Driver }>;
}

/** Registered, so that a spec built by another copy of the package is recognised. */
const SPEC = Symbol.for("everyrun.spec");
const definingFiles = new WeakMap<Spec, string | undefined>();

export function defineSpec<
  P extends { readonly [Name in keyof P]: ParamValue } = Record<never, never>,
  Engines extends object = { default: undefined },
  const R extends Ranges<P> = Ranges<P>,
>(definition: SpecDefinition<P, Engines, R>): Spec {
  checkDefinition(definition, "spec");
  const { params = {}, ranges = {}, engines = { default: undefined }, scenarios = { default: {} } } = definition;
  const spec = { ...definition, params, ranges, engines, scenarios, [SPEC]: true } as unknown as Spec;
  checkReferences(spec);
  // The top level of a module has no name, and a helper that makes specs has.
  const caller = callSites(defineSpec).find((site) => !site.getFunctionName());
  definingFiles.set(spec, caller?.getFileName() ?? undefined);
  return spec;
}

export function definingFileOf(spec: Spec): string | undefined {
  return definingFiles.get(spec);
}

export function isSpec(value: unknown): value is Spec {
  return typeof value === "object" && value !== null && SPEC in value;
}
