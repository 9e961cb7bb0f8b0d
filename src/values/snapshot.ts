import { freeze } from "immer";
import { compare } from "./encode.js";
import { containerOf, isObject, MAX_SIZE, NotPlainData, setOwn, TooLarge } from "./plain.js";

/** Maps the strings in a value, keys included. Symmetry uses it to swap node ids. */
export type Rename = (text: string) => string;

const unchanged: Rename = (text) => text;

/** A frozen deep copy with keys and members in canonical order, sharing nothing with the original. */
export function snapshot<T>(value: T, rename: Rename = unchanged): T {
  return copy(value, rename, true, 0, { left: MAX_SIZE }) as T;
}

/** Like `snapshot`, but the copy may be changed. */
export function thaw<T>(value: T): T {
  return copy(value, unchanged, false, 0, { left: MAX_SIZE }) as T;
}

function copy(value: unknown, rename: Rename, frozen: boolean, depth: number, room: { left: number }): unknown {
  if ((room.left -= typeof value === "string" ? 1 + value.length : 1) < 0) throw new TooLarge();
  if (typeof value === "string") return rename(value);
  if (typeof value === "function" || typeof value === "symbol") throw new NotPlainData(`a ${typeof value}`);
  if (!isObject(value)) return value;
  const result = copyContainer(value, rename, depth + 1, (child, key) => {
    try {
      return copy(child, rename, frozen, depth + 1, room);
    } catch (error) {
      if (error instanceof NotPlainData && key !== undefined) error.path.unshift(String(key));
      throw error;
    }
  });
  return frozen ? freeze(result) : result;
}

function copyContainer(
  value: object,
  rename: Rename,
  depth: number,
  copyChild: (child: unknown, key?: string | number) => unknown,
): object {
  switch (containerOf(value, depth)) {
    case "array":
      return Array.from(value as unknown[], copyChild);
    case "set": {
      const members = Array.from(value as Set<unknown>, (member) => copyChild(member)).sort(compare);
      return new Set(members.filter((member, at) => at === 0 || compare(members[at - 1], member) !== 0));
    }
    case "map": {
      const entries = Array.from(value as Map<unknown, unknown>, ([key, item]) => {
        return [copyChild(key), copyChild(item)] as const;
      }).sort(([left], [right]) => compare(left, right));
      if (entries.some(([key], at) => at > 0 && compare(entries[at - 1][0], key) === 0)) {
        throw new NotPlainData("a Map with two keys of equal contents");
      }
      return new Map(entries);
    }
    case "record": {
      const source = value as Record<string, unknown>;
      if (Object.getOwnPropertySymbols(source).length > 0) throw new NotPlainData("a key that is a symbol");
      const keys = Object.keys(source).map((key) => [rename(key), key]);
      const record: Record<string, unknown> = {};
      for (const [renamed, key] of keys.sort(([left], [right]) => (left < right ? -1 : 1))) {
        setOwn(record, renamed, copyChild(source[key], key));
      }
      return record;
    }
  }
}
