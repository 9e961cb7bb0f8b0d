import { createDraft, current, type Draft, enableMapSet, isDraft } from "immer";
import { isObject } from "./plain.js";
import { snapshot } from "./snapshot.js";

enableMapSet();

/** A changeable stand-in for a snapshot. A primitive stands for itself. */
export function draftOf<T>(value: T): T {
  return isObject(value) ? (createDraft(value) as T) : value;
}

/** What a draft holds now: the very snapshot it came from, if nothing changed. */
export function contentsOf<T>(draft: T): T {
  try {
    return isDraft(draft) ? (current(draft as Draft<T>) as T) : draft;
  } catch {
    // On a cycle immer overflows the stack, where a snapshot says what is wrong.
    return snapshot(draft);
  }
}
