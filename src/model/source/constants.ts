/** All that a model's code can read outside the state, as plain data, so that two loads of a spec can be compared. */
import { types } from "node:util";
import { contentsOf } from "./outside-state.js";
import type { Reach } from "./reach.js";
import { hasFields, ownValue, scopeWith } from "./resolver.js";
import { isCode } from "./syntax.js";

/** By the name under which it is read. A primitive stands for itself, and a list for anything else. */
export type Constant = readonly [name: string, value: unknown];

export function constantsIn(reach: Reach): Constant[] {
  const numbers = new Map([...reach.objects.keys(), ...reach.functions.keys()].map((one, at) => [one, at]));
  const plain = (value: unknown): unknown => {
    if (typeof value === "symbol" || types.isRegExp(value)) return [String(value)];
    return hasFields(value) ? [numbers.get(value) ?? (isCode(value) ? ownValue(value, "name") : "object")] : value;
  };
  return [
    ...reach.variables.flatMap(({ name, reader, variable }): Constant[] => {
      const scope = scopeWith(variable, reach.resolver.internalsOf(reader));
      return scope ? [[name, plain(ownValue(scope.object, variable))]] : [];
    }),
    ...reach.fields.map(({ name, owner, key }): Constant => [name, plain(ownValue(owner, key))]),
    ...Array.from(reach.objects, ([object, { name }]): Constant => [name, contentsOf(object).map(plain)]),
    ...Array.from(reach.functions.keys(), (code): Constant => {
      return [`the function ${code.name}`.trim(), [Function.prototype.toString.call(code)]];
    }),
  ];
}
