/**
 * The sets and maps of a state. An object has no identity from one step to the next, so these find a key by its
 * contents. They are real collections, with methods of their own that nothing lists.
 */
import { freeze } from "immer";
import { encode } from "./encode.js";
import { isObject } from "./plain.js";

export type Collection = Set<unknown> | Map<unknown, unknown>;

function byContents(prototype: Collection, ...names: string[]): PropertyDescriptorMap {
  const wrap = (native: (key: unknown, value: unknown) => unknown) =>
    function (this: Collection, key: unknown, value: unknown): unknown {
      return native.call(this, isObject(key) && !prototype.has.call(this, key) ? equalKeyIn(this, key) : key, value);
    };
  return Object.fromEntries(
    names.map((name) => [name, { value: wrap(Reflect.get(prototype, name)), configurable: true }]),
  );
}

function equalKeyIn(collection: Collection, wanted: object): unknown {
  const contents = encode(wanted);
  for (const key of collection.keys()) if (isObject(key) && encode(key) === contents) return key;
  return wanted;
}

const SET_LOOK_UPS = byContents(Set.prototype, "has", "delete");
const MAP_LOOK_UPS = byContents(Map.prototype, "has", "get", "set", "delete");

export function changeable<T extends Collection>(collection: T): T {
  return Object.defineProperties(collection, collection instanceof Set ? SET_LOOK_UPS : MAP_LOOK_UPS);
}

/** `Object.freeze` would not stop a collection from changing; immer's `freeze` does. */
export function readOnly<T extends Collection>(collection: T): T {
  for (const key of collection.keys()) if (isObject(key)) return freeze(changeable(collection));
  return freeze(collection);
}
