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
      return native.call(this, keyIn(this, key), value);
    };
  return Object.fromEntries(
    names.map((name) => [name, { value: wrap(Reflect.get(prototype, name)), configurable: true }]),
  );
}

/** The key with the same contents, if there is one. */
function keyIn(collection: Collection, wanted: unknown): unknown {
  if (!isObject(wanted) || (collection instanceof Set ? Set : Map).prototype.has.call(collection, wanted))
    return wanted;
  const contents = encode(wanted);
  for (const key of collection.keys()) if (isObject(key) && encode(key) === contents) return key;
  return wanted;
}

const SET_LOOK_UPS = byContents(Set.prototype, "has", "delete");
const MAP_LOOK_UPS = byContents(Map.prototype, "has", "get", "set", "delete");

/** Each own method costs time, and a collection of plain keys needs the others only once it gets an object. */
function untilObject(prototype: Collection, name: string): PropertyDescriptor {
  const native: (key: unknown, value: unknown) => unknown = Reflect.get(prototype, name);
  function insert(this: Collection, key: unknown, value: unknown): unknown {
    if (isObject(key) && !Object.hasOwn(this, "has")) findingByContents(this);
    // A bound `set` comes here even after the map has another.
    return native.call(this, this instanceof Map ? keyIn(this, key) : key, value);
  }
  return { value: insert, configurable: true };
}

const ADD = untilObject(Set.prototype, "add");
const SET = untilObject(Map.prototype, "set");

function findingByContents<T extends Collection>(collection: T): T {
  return Object.defineProperties(collection, collection instanceof Set ? SET_LOOK_UPS : MAP_LOOK_UPS);
}

function hasObjectKey(collection: Collection): boolean {
  for (const key of collection.keys()) if (isObject(key)) return true;
  return false;
}

export function holdsObjects(collection: Collection): boolean {
  if (collection instanceof Map) for (const item of collection.values()) if (isObject(item)) return true;
  return hasObjectKey(collection);
}

export function changeable<T extends Collection>(collection: T): T {
  if (hasObjectKey(collection)) return findingByContents(collection);
  return collection instanceof Set
    ? Object.defineProperty(collection, "add", ADD)
    : Object.defineProperty(collection, "set", SET);
}

/** `Object.freeze` would not stop a collection from changing; immer's `freeze` does. */
export function readOnly<T extends Collection>(collection: T): T {
  return freeze(hasObjectKey(collection) ? findingByContents(collection) : collection);
}
