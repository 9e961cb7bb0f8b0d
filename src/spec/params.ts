import { anything, type Check, oneOf, that } from "../model/settings.js";
import { SpecError } from "../model/spec-error.js";
import { suggest } from "../values/nearest.js";
import type { Params, ParamValue, Range, Spec } from "./spec.js";

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Checks a value against the type of the parameter's default, and against its range. */
export function paramCheck(spec: Spec, name: string): Check {
  const initial = spec.params[name];
  const range = spec.ranges[name];
  const type = typeof initial;
  const hasType = that(
    (value) => typeof value === type && !Number.isNaN(value),
    type === "boolean" ? "true or false" : `a ${type}`,
  );
  const isInRange = range ? rangeCheck(range) : type === "number" ? countCheck(initial as number) : anything;
  return (value, where) => {
    hasType(value, where);
    isInRange(value, where);
  };
}

function rangeCheck(range: Range<ParamValue>): Check {
  if (isList(range)) {
    if (range.every((value) => typeof value === "string")) return oneOf(range);
    return that((value) => range.includes(value as ParamValue), describeRange(range));
  }
  const { min = -Infinity, max = Infinity } = range;
  const isWithin = (value: number): boolean => Number.isSafeInteger(value) && value >= min && value <= max;
  return that((value) => isWithin(value as number), describeRange(range));
}

/** With no range, a parameter whose default is a count stays one: `nodes=2.5` or `nodes=-1` would check nonsense. */
function countCheck(initial: number): Check {
  if (!Number.isInteger(initial) || initial < 0) return anything;
  return that(
    (value) => value === Infinity || (Number.isSafeInteger(value) && (value as number) >= 0),
    'a whole number, 0 or more, like its default, unless the spec\'s "ranges" allow others',
  );
}

function isList(range: Range<ParamValue>): range is readonly ParamValue[] {
  return Array.isArray(range);
}

export function describeRange(range: Range<ParamValue>): string {
  if (isList(range)) return `one of ${range.join(", ")}`;
  const { min, max } = range;
  if (max === undefined) return min === undefined ? "a whole number" : `a whole number, ${min} or more`;
  return min === undefined ? `a whole number, at most ${max}` : `a whole number from ${min} to ${max}`;
}

/** Checks values given from outside the spec. Text, as a command line gives it, is read as the parameter's type. */
export function readOverrides(spec: Spec, given: Params): Params {
  const entries = Object.entries(given).map(([name, typed]): [string, ParamValue] => {
    if (!Object.hasOwn(spec.params, name)) {
      throw new SpecError(`${spec.name} has no parameter "${name}". ${suggest(name, Object.keys(spec.params))}`);
    }
    const value = typeof typed === "string" ? fromText(typed, spec.params[name]) : typed;
    paramCheck(spec, name)(value, `The parameter "${name}" of ${spec.name}`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

function fromText(text: string, like: ParamValue): ParamValue {
  if (typeof like === "number" && (DECIMAL.test(text) || text === "Infinity")) return Number(text);
  if (typeof like === "boolean" && (text === "true" || text === "false")) return text === "true";
  return text;
}

/** The spec's defaults under a scenario's values. */
export function paramsOf(spec: Spec, scenario: string): Params {
  const given = Object.entries(spec.scenarios[scenario].params ?? {}).filter(([, value]) => value !== undefined);
  return { ...spec.params, ...(Object.fromEntries(given) as Params) };
}
