/** A token takes the place of a string in plain data. It can be copied and compared by identity; any other use trips it. */
import assert from "node:assert/strict";

interface Entry {
  readonly label: string;
  readonly trip: () => never;
}

const tokens = new WeakMap<object, Entry>();

/** It is a function, so that no code takes it for a container. */
export function opaqueToken(label: string, trip: () => never): string {
  const token = new Proxy(() => undefined, new Proxy({}, { get: trip }));
  tokens.set(token, { label, trip });
  return token as unknown as string;
}

export function isOpaque(value: unknown): value is object {
  return typeof value === "function" && tokens.has(value);
}

/** A text that tells tokens apart. */
export function labelOfToken(token: object): string {
  return entryOf(token).label;
}

/** For code that sorts: it would have gone by the string. */
export function tripToken(token: object): never {
  return entryOf(token).trip();
}

function entryOf(token: object): Entry {
  const entry = tokens.get(token);
  assert.ok(entry);
  return entry;
}
