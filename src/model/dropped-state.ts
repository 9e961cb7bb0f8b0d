/** A handler changes its state in place. One that returns a new state instead would do nothing, and every check would pass. */
import { equal } from "../values/encode.js";
import { isObject, NotPlainData } from "../values/plain.js";
import { SpecError } from "./spec-error.js";
import type { Transaction } from "./transaction.js";

type Fields = Record<string, unknown>;
type Sides = readonly [before: unknown, after: unknown];

/** A part of the state counts as wrapped only under one of these keys; the whole state, under any. */
const STATE_KEY = /^(me|ghost|next|patch|updates?|changes?|state|(new|next)State)$/;
const WRAPPING_DEPTH = 2;

/** A probe leaves the check to the run on plain values that follows it, where looking at the state is no read. */
export function isCheckedForDrops(result: unknown, transaction: Transaction): boolean {
  if (!isObject(result)) return false;
  transaction.needsConfirming = true;
  return !transaction.lender.usesStandIns;
}

/**
 * Refuses a result that is shaped like the state, or like a part of it, and says something that the state never held.
 * So an item taken out of the state, or a reply that quotes it, may be returned. The states are read only when the
 * result has their shape.
 */
export function expectNoDroppedState(result: unknown, before: unknown, after: unknown): void {
  if (!dropsState(result, [before, after], [before, after])) return;
  throw new SpecError(
    "it returned a new state, which nothing keeps. Change the state in place, as with Object.assign(state, next).",
  );
}

/** The same for an environment action, which may quote any node or the ghost state. */
export function expectNoDroppedNodeState(result: unknown, nodes: readonly Sides[], ghost: Sides): void {
  const known = [...nodes, ghost].flat();
  if (!nodes.some((sides) => dropsState(result, sides, known))) return;
  throw new SpecError(
    "it returned a new state for a node, which nothing keeps. Change a node with call(role, id, (me) => { ... }).",
  );
}

function dropsState(result: unknown, [before, after]: Sides, known: readonly unknown[]): boolean {
  if (!isObject(before) || !isObject(after)) return false;
  const isDropped = (value: unknown, mayBePart: boolean, depth: number): boolean => {
    if (!isObject(value) || known.includes(value)) return false;
    const isNews = isNewState(value, before, after, mayBePart);
    if (!isNews && (depth === WRAPPING_DEPTH || value instanceof Set || value instanceof Map)) return false;
    if (!isNews && !Object.entries(value).some(([key, part]) => isDropped(part, STATE_KEY.test(key), depth + 1))) {
      return false;
    }
    return !known.some((state) => holds(state, value));
  };
  return isDropped(result, true, 0);
}

function isNewState(value: object, before: object, after: object, mayBePart: boolean): boolean {
  const kind = collectionKind(after);
  if (kind !== collectionKind(value)) return false;
  // A method that changes an array, such as splice, may return another.
  if (kind === Array) return mayBePart && isSame(before, after);
  if (kind) return mayBePart;
  const fields = Object.keys(after);
  const keys = Object.keys(value);
  const shared = keys.filter((key) => fields.includes(key));
  const isWhole = shared.length === fields.length;
  const isPart = mayBePart && shared.length === keys.length;
  if (shared.length === 0 || !(isWhole || isPart)) return false;
  const differsFrom = (state: object, key: string): boolean => !isSame((value as Fields)[key], (state as Fields)[key]);
  if (shared.some((key) => differsFrom(after, key) && differsFrom(before, key))) return true;
  // It sets a field that the state does not have yet.
  return shared.length < keys.length && fields.length > 1 && isSame(before, after);
}

function collectionKind(value: object): unknown {
  return [Array, Set, Map].find((kind) => value instanceof kind);
}

function holds(whole: unknown, part: object): boolean {
  if (!isObject(whole)) return false;
  const inside = whole instanceof Set || whole instanceof Map ? [...whole] : Object.values(whole);
  return isSame(whole, part) || inside.some((item) => holds(item, part));
}

function isSame(one: unknown, other: unknown): boolean {
  try {
    return equal(one, other);
  } catch (error) {
    if (error instanceof NotPlainData) return false;
    throw error;
  }
}
