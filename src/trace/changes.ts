/** The differences between two states, and the states that a list of differences leads to. */
import { compare, encode, equal, equalInOrder } from "../values/encode.js";
import { containerOf, isObject, isWhole } from "../values/plain.js";
import type { Change, Execution, TraceState } from "./trace.js";

/** A field with more changes than this is recorded as one change. */
const MAX_CHANGES = 64;

type Entry = readonly [key: unknown, value: unknown];

/** The parts of a record, a map or an array. Anything else, a set too, changes as a whole. */
export function partsOf(value: unknown): Entry[] | undefined {
  if (!isObject(value) || value instanceof Set || isWhole(value)) return undefined;
  return value instanceof Map || Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

function entryFor(parts: readonly Entry[] | undefined, key: unknown): Entry | undefined {
  return parts?.find(([other]) => Object.is(other, key) || (isObject(key) && equal(other, key)));
}

/** The parts of two values of one kind, side by side. Undefined if they can only be compared whole. */
export function pairUp(left: unknown, right: unknown): { key: unknown; left?: Entry; right?: Entry }[] | undefined {
  const [leftParts, rightParts] = [partsOf(left), partsOf(right)];
  if (!leftParts || !rightParts || containerOf(left as object, 0) !== containerOf(right as object, 0)) return undefined;
  if (Array.isArray(left)) {
    if (leftParts.length !== rightParts.length) return undefined;
    return leftParts.map((part, key) => ({ key, left: part, right: rightParts[key] }));
  }
  const unpaired = new Map(rightParts.map((part) => [encode(part[0]), part]));
  const pairs = leftParts.map((part) => {
    const name = encode(part[0]);
    const pair = { key: part[0], left: part, right: unpaired.get(name) };
    unpaired.delete(name);
    return pair;
  });
  return [...pairs, ...Array.from(unpaired.values(), (part) => ({ key: part[0], right: part }))];
}

export function changesBetween(before: unknown, after: unknown, path: readonly unknown[] = []): Change[] {
  if (Object.is(before, after)) return [];
  const pairs = pairUp(before, after);
  // Applying changes leaves keys sorted, so a value in an order that matters changes as a whole.
  const changesAsOne =
    !pairs ||
    (path.length > (path[0] === "nodes" || path[0] === "figures" ? 1 : 0) && !(isSorted(before) && isSorted(after)));
  if (changesAsOne) return equalInOrder(before, after) ? [] : [{ path, from: before, to: after }];
  const changes = pairs.flatMap(({ key, left, right }) =>
    left && right
      ? changesBetween(left[1], right[1], [...path, key])
      : [{ path: [...path, key], ...(left ? { from: left[1] } : { to: right?.[1] }) }],
  );
  return changes.length > MAX_CHANGES && path.length > (path[0] === "nodes" ? 2 : 1)
    ? [{ path, from: before, to: after }]
    : changes;
}

function isSorted(value: unknown): boolean {
  // A record lists its whole-number keys first, whatever order they came in.
  const keys = value instanceof Map ? [...value.keys()] : Object.keys(value ?? {}).filter((key) => !/^\d+$/.test(key));
  return keys.every((key, at) => at === 0 || compare(keys[at - 1], key) <= 0);
}

/** The value at a path, boxed so that a missing one differs from `undefined`. */
export function valueAt(root: unknown, path: readonly unknown[]): { value: unknown } | undefined {
  if (path.length === 0) return { value: root };
  const entry = entryFor(partsOf(root), path[0]);
  return entry && valueAt(entry[1], path.slice(1));
}

/** The whole state after each step, from the start on. Throws a `RangeError` if a change has no place in it. */
export function statesOf(execution: Execution): TraceState[] {
  let state = execution.initial;
  return execution.steps.map(
    ({ changes }) => (state = changes.reduce((before, change) => applied(before, change, 0) as TraceState, state)),
  );
}

function applied(value: unknown, change: Change, depth: number): unknown {
  if (depth === change.path.length) return change.to;
  const parts = partsOf(value);
  if (!parts) throw new RangeError("a change names a part that the state does not have");
  const key = change.path[depth];
  const old = entryFor(parts, key);
  const isDeleted = depth === change.path.length - 1 && !("to" in change);
  const changed: Entry[] = isDeleted ? [] : [[key, applied(old?.[1], change, depth + 1)]];
  const entries = old
    ? parts.toSpliced(parts.indexOf(old), 1, ...changed)
    : [...parts, ...changed].sort(([left], [right]) => compare(left, right));
  if (value instanceof Map) return new Map(entries);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
