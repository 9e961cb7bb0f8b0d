import {
  aBoolean,
  aFunction,
  aName,
  anObject,
  anything,
  aString,
  type Check,
  fields,
  listOf,
  notEmpty,
  oneOf,
  optional,
  recordOf,
  that,
} from "../model/settings.js";
import { SpecError } from "../model/spec-error.js";
import { expectedIn, type Spec } from "./spec.js";
import { expectDistinctNames } from "./names.js";
import { paramCheck } from "./params.js";
import { STRATEGY_NAMES } from "./strategy.js";

const aNumber = that((value) => typeof value === "number", "a number");
const aParamValue = that(
  (value) => ["string", "number", "boolean"].includes(typeof value),
  "a string, a number or a boolean",
);
const aRange: Check = (value, where) =>
  (Array.isArray(value) ? listOf(aParamValue) : fields({ min: aNumber, max: aNumber }))(value, where);

export const checkDefinition = fields(
  {
    name: aName,
    description: aString,
    params: recordOf(aParamValue),
    ranges: anObject,
    engines: notEmpty(anObject),
    engineDescriptions: anObject,
    scenarios: notEmpty(anObject),
    model: aFunction,
    driver: aFunction,
  },
  ["name", "model"],
);

/** Checks that every name in a spec's ranges and scenarios stands for something. */
export function checkReferences(spec: Spec): void {
  const params = Object.keys(spec.params);
  const engines = Object.keys(spec.engines);
  expectDistinctNames("engines", engines);
  expectDistinctNames("scenarios", Object.keys(spec.scenarios));
  recordOf(optional(aString), engines)(spec.engineDescriptions ?? {}, "spec.engineDescriptions");
  recordOf(optional(aRange), params)(spec.ranges, "spec.ranges");
  const values = fields(
    Object.fromEntries(params.map((name) => [name, spec.ranges[name] ? paramCheck(spec, name) : sameType(spec, name)])),
  );
  values(spec.params, "spec.params");
  const scenario = fields({
    description: aString,
    params: values,
    expect: recordOf(optional(listOf(aString)), engines),
    engines: notEmpty(listOf(oneOf(engines))),
    assumptions: listOf(aString),
    slow: aBoolean,
    hunt: aBoolean,
    strategy: oneOf(STRATEGY_NAMES),
  });
  recordOf(scenario)(spec.scenarios, "spec.scenarios");
  for (const [name, { expect = {}, engines: chosen, hunt }] of Object.entries(spec.scenarios)) {
    const where = `spec.scenarios.${name}`;
    if (chosen) recordOf(anything, chosen)(expect, `${where}.expect, given the scenario's own "engines",`);
    const quarry = (engine: string): boolean => expectedIn({ expect }, engine).length > 0;
    if (hunt && !(chosen ? chosen.every(quarry) : engines.some(quarry))) {
      const whom = chosen?.find((engine) => !quarry(engine)) ?? "any engine";
      throw new SpecError(
        `${where} hunts, but does not expect ${whom} to break anything. Name a property in "expect".`,
      );
    }
  }
}

function sameType(spec: Spec, name: string): Check {
  const type = typeof spec.params[name];
  return that((value) => typeof value === type, `a ${type}, like its default`);
}
