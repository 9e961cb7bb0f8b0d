/** Checks the objects that a spec hands over. The loader does not check types, and a mistyped key must not be ignored. */
import { inspect, types } from "node:util";
import { suggest } from "../values/nearest.js";
import { isObject } from "../values/plain.js";
import { SpecError } from "./spec-error.js";

/** Throws if `value` is wrong. `where` is its path, such as `network.order`. */
export type Check = (value: unknown, where: string) => void;

export function refuse(value: unknown, where: string, remedy: string): never {
  const shown = inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 4, breakLength: Infinity });
  throw new SpecError(`${where} is ${shown}. ${remedy}`);
}

export function that(isRight: (value: unknown) => boolean, wanted: string): Check {
  return (value, where) => void (isRight(value) || refuse(value, where, `It must be ${wanted}.`));
}

export const anything: Check = () => undefined;
export const aFunction = that(
  (value) => typeof value === "function" && !types.isGeneratorFunction(value),
  "an ordinary function",
);
export const aBoolean = that((value) => typeof value === "boolean", "true or false");
export const aString = that((value) => typeof value === "string", "a string");
export const aName = that((value) => typeof value === "string" && value.trim() !== "", "a string that is not empty");
export const anArray = that(Array.isArray, "an array");
export const anObject = that((value) => isObject(value) && !Array.isArray(value), "an object");

export function wholeNumber(least: number): Check {
  return that((value) => Number.isSafeInteger(value) && (value as number) >= least, `a whole number, ${least} or more`);
}

export function oneOf(names: readonly string[]): Check {
  return (value, where) => void (names.includes(value as string) || refuse(value, where, suggest(value, names)));
}

export function listOf(check: Check): Check {
  return (value, where) => {
    anArray(value, where);
    (value as unknown[]).forEach((item, index) => check(item, `${where}[${index}]`));
  };
}

/** An object with any keys, or with keys among `names`. */
export function recordOf(check: Check, names?: readonly string[]): Check {
  return (value, where) => {
    anObject(value, where);
    for (const [key, item] of Object.entries(value as object)) {
      if (names && !names.includes(key)) {
        throw new SpecError(`${where} has an unknown key "${key}". ${suggest(key, names)}`);
      }
      check(item, `${where}.${key}`);
    }
  };
}

export function notEmpty(check: Check): Check {
  return (value, where) => {
    check(value, where);
    if (Object.keys(value as object).length === 0) throw new SpecError(`${where} is empty. It needs at least one.`);
  };
}

export function optional(check: Check): Check {
  return (value, where) => void (value === undefined || check(value, where));
}

/** An object with these keys and no others. */
export function fields(checks: Readonly<Record<string, Check>>, required: readonly string[] = []): Check {
  const hasKnownKeys = recordOf(anything, Object.keys(checks));
  return (value, where) => {
    hasKnownKeys(value, where);
    for (const [key, check] of Object.entries(checks)) {
      const item = (value as Record<string, unknown>)[key];
      if (item !== undefined) check(item, `${where}.${key}`);
      else if (required.includes(key)) throw new SpecError(`${where} has no "${key}". Add it.`);
    }
  };
}
