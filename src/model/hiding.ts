/** Fields of the ghost state, or of a machine's, that only properties need and that a trace leaves out. */
import { isObject } from "../values/plain.js";
import { listOf, oneOf } from "./settings.js";
import { SpecError } from "./spec-error.js";
import type { System } from "./system.js";

export function hiddenFields(names: readonly string[], initial: unknown, what: string): Record<string, true> {
  if (!isObject(initial) || Object.getPrototypeOf(initial) !== Object.prototype)
    throw new SpecError(`hide takes names of fields, and ${what} has none. Leave it out.`);
  listOf(oneOf(Object.keys(initial)))(names, "the fields of hide");
  return Object.fromEntries(names.map((name) => [name, true]));
}

export function hiding(names: readonly string[], pictureOf: System["picture"]): System["picture"] {
  if (names.length === 0) return pictureOf;
  return (valueOf) => {
    const picture = pictureOf(valueOf);
    const owner = picture.ghost === undefined ? "state" : "ghost";
    const fields = Object.entries(picture[owner] ?? {});
    const those = (areHidden: boolean): Record<string, unknown> =>
      Object.fromEntries(fields.filter(([name]) => names.includes(name) === areHidden));
    return { ...picture, [owner]: those(false), hidden: those(true) };
  };
}
