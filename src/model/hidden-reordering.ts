import { holdsObjects, readOnly } from "../values/collections.js";
import { encode, equal } from "../values/encode.js";
import type { Place } from "../values/places.js";
import { emptyLike, isObject, isWhole, setOwn, unwatched } from "../values/plain.js";
import { holdsSorted, sortedSize } from "./lender.js";
import { type Fields, handlerOf } from "./stand-in.js";

/**
 * A container that a step may have put in another order with the same contents, as by deleting a key and adding it
 * again. Once it is stored sorted, nothing shows that it changed.
 */
export interface HiddenReordering {
  readonly place: Place;
  /** The way to it from the value of its slot. The keys of a `Set` or a `Map` are encoded. */
  readonly keys: readonly string[];
}

export function hiddenReorderings(given: unknown, old: unknown, place: Place, keys: string[] = []): HiddenReordering[] {
  if (!isObject(given) || !isObject(old) || given === old || unwatched(given) === old || isWhole(old)) return [];
  const isHidden = sortedSize(old, place) > 1 && !handlerOf(given)?.isInOrderOf(old) && equal(given, old);
  const found: HiddenReordering[] = isHidden ? [{ place, keys }] : [];
  const data = unwatched(given);
  if (old instanceof Set || old instanceof Map) {
    if (Object.getPrototypeOf(data) !== Object.getPrototypeOf(old)) return [];
    if (!holdsObjects(old)) return found;
    const entries = [...(data as typeof old).entries()];
    for (const [key, oldItem] of old.entries()) {
      if (!isObject(oldItem) && !holdsSorted(key, place.keys)) continue;
      const [givenKey, item] = entries.find(([other]) => equal(other, key)) ?? [];
      if (old instanceof Map) found.push(...hiddenReorderings(givenKey, key, place.keys, [...keys, wayInto(key)]));
      found.push(...hiddenReorderings(item, oldItem, place.items, [...keys, encode(key)]));
    }
    return found;
  }
  for (const key in old) {
    const oldPart = (old as Fields)[key];
    if (!isObject(oldPart)) continue;
    found.push(...hiddenReorderings((data as Fields)[key], oldPart, place.field(key), [...keys, key]));
  }
  return found;
}

/** The step to a key of a `Map`, and not to its value. */
function wayInto(key: unknown): string {
  return `key ${encode(key)}`;
}

/** A snapshot as a reordering would leave it: each container on the way is a new object, and all others are not. */
export function copiedAlong(value: unknown, [next, ...rest]: readonly string[]): unknown {
  if (!isObject(value)) return value;
  const partAt = (key: string, part: unknown): unknown => (key === next ? copiedAlong(part, rest) : part);
  if (value instanceof Set) return readOnly(new Set(Array.from(value, (member) => partAt(encode(member), member))));
  if (value instanceof Map) {
    return readOnly(
      new Map(Array.from(value, ([key, item]) => [partAt(wayInto(key), key), partAt(encode(key), item)])),
    );
  }
  if (Array.isArray(value)) return Object.freeze(value.map((item, index) => partAt(String(index), item)));
  const record = emptyLike(value);
  for (const [key, part] of Object.entries(value)) setOwn(record, key, partAt(key, part));
  return Object.freeze(record);
}
