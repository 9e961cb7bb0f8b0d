import { equal } from "../values/encode.js";
import type { Place } from "../values/places.js";
import { isObject, unwatched } from "../values/plain.js";
import { sortedSize } from "./lender.js";
import { type Fields, handlerOf } from "./stand-in.js";

/**
 * The place of a container that a step may have put in another order with the same contents, as by deleting a key and
 * adding it again. Once it is stored sorted, nothing shows that it changed.
 */
export function hiddenReordering(given: unknown, old: unknown, place: Place): Place | undefined {
  if (!isObject(given) || !isObject(old) || given === old) return undefined;
  if (sortedSize(old, place) > 1 && handlerOf(given)?.inOrderOf !== old && equal(given, old)) return place;
  const data = unwatched(given);
  if (old instanceof Set || old instanceof Map) {
    if (Object.getPrototypeOf(data) !== Object.getPrototypeOf(old)) return undefined;
    const entries = [...(data as typeof old).entries()];
    for (const [key, oldItem] of old.entries()) {
      const found =
        isObject(oldItem) && hiddenReordering(entries.find(([other]) => equal(other, key))?.[1], oldItem, place.items);
      if (found) return found;
    }
    return undefined;
  }
  for (const [key, oldPart] of Object.entries(old)) {
    const found = isObject(oldPart) && hiddenReordering((data as Fields)[key], oldPart, place.field(key));
    if (found) return found;
  }
  return undefined;
}
