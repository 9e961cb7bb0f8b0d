import { isObject, NotPlainData } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";

const COLLECTIONS: readonly unknown[] = [Array.prototype, Map.prototype, Set.prototype];

/**
 * Refuses what a snapshot would silently flatten: a getter would keep its first value for ever, and a subclass of
 * `Map` would lose its methods. This is too slow for every step, and initial values are where people write them.
 */
export function checkInitial(value: unknown): void {
  snapshot(value);
  visit(value, []);
}

function visit(value: unknown, path: readonly string[]): void {
  if (!isObject(value)) return;
  const refuse = (found: string, ...keys: string[]): never => {
    const error = new NotPlainData(found);
    error.path.push(...path, ...keys);
    throw error;
  };
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
    if (!COLLECTIONS.includes(Object.getPrototypeOf(value))) refuse(`an instance of ${value.constructor.name}`);
    for (const item of value) visit(item, path);
    return;
  }
  for (const [key, property] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    if (!("value" in property)) refuse("a getter", key);
    visit(property.value, [...path, key]);
  }
}
