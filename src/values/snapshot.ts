import assert from "node:assert";
import { type Arrangement, AS_INSERTED, SORTED } from "./arrangement.js";
import { boxed, type BuiltIn, frozenBuiltIn, unboxed } from "./built-in.js";
import { type Collection, readOnly } from "./collections.js";
import { compare, encode, encodeInOrder, equalInOrder } from "./encode.js";
import { isOpaque } from "./opaque.js";
import {
  containerOf,
  emptyLike,
  isBare,
  isObject,
  MAX_SIZE,
  NotPlainData,
  sameItems,
  setOwn,
  TooLarge,
  unwatched,
} from "./plain.js";

/** Maps the strings in a value, keys included. Symmetry uses it to swap node ids. */
export type Rename = (text: string) => string;

export function exchanging(one: string, other: string): Rename {
  return (text) => (text === one ? other : text === other ? one : text);
}

/** A frozen deep copy, sharing nothing with the original. Its keys and members are sorted, unless arranged otherwise. */
export function snapshot<T>(value: T, rename?: Rename, arrangement: Arrangement = SORTED): T {
  return new Copier(rename).copyWhole(value, arrangement, undefined) as T;
}

/** A snapshot that shares with an earlier one each part that is the same in both. If all are, it is the earlier one. */
export function snapshotAfter<T>(earlier: T, value: T, arrangement: Arrangement): T {
  return new Copier(undefined).copyWhole(value, arrangement, earlier) as T;
}

/** How much has been copied so far: a measure of work that needs no clock. */
export const copied = { items: 0 };

type Fields = Record<string, unknown>;

const getterOf: (this: object, key: string) => unknown = Reflect.get(Object.prototype, "__lookupGetter__");

/** One deep copy under way. `earlier` is what stood at the same place in an earlier snapshot. */
class Copier {
  private room = MAX_SIZE;

  constructor(private readonly rename: Rename | undefined) {}

  copyWhole(value: unknown, arrangement: Arrangement, earlier: unknown): unknown {
    const copy = this.copy(value, arrangement, earlier, 0);
    copied.items += MAX_SIZE - this.room;
    return copy;
  }

  private copy(value: unknown, arrangement: Arrangement, earlier: unknown, depth: number): unknown {
    if ((this.room -= typeof value === "string" ? 1 + value.length : 1) < 0) throw new TooLarge();
    if (typeof value === "string") return this.rename ? this.rename(value) : value;
    if ((typeof value === "function" && !isOpaque(value)) || typeof value === "symbol") {
      throw new NotPlainData(`a ${typeof value}`);
    }
    if (!isObject(value)) return value;
    const container = containerOf(value, depth + 1);
    const alike = isObject(earlier) && containerOf(earlier, 0) === container ? earlier : undefined;
    return this[container](value as never, arrangement, alike as never, depth + 1);
  }

  private array(
    items: unknown[],
    { items: inner }: Arrangement,
    earlier: unknown[] | undefined,
    depth: number,
  ): object {
    const copy: unknown[] = [];
    let isSame = earlier?.length === items.length;
    let holes = 0;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      if (item !== undefined || index in items) copy.push(this.part(index, item, inner, earlier?.[index], depth));
      else if (++holes > MAX_SIZE) throw new TooLarge();
      else copy.length++;
      isSame &&= Object.is(copy[index], earlier?.[index]) && index in copy === index in (earlier ?? copy);
    }
    if (Object.keys(items).length + holes !== items.length) throw new NotPlainData("an array with a named property");
    if (earlier && isSame) return earlier;
    if (earlier && earlier.length !== copy.length) reuseMoved(copy, earlier);
    return Object.freeze(copy);
  }

  private record(given: Fields, arrangement: Arrangement, earlier: Fields | undefined, depth: number): object {
    const { rename } = this;
    const source = arrangement.sortsKeys ? unwatched(given) : given;
    const keys = Object.keys(source);
    if (Object.getOwnPropertyNames(source).length + Object.getOwnPropertySymbols(source).length > keys.length)
      throw new NotPlainData("a key that is a symbol or is not enumerable");
    if (arrangement.sortsKeys) keys.sort(rename && ((left, right) => compare(rename(left), rename(right))));
    else arrangement.meet?.(rename ? keys.map(rename) : keys);
    const copy = emptyLike(source);
    let isSame = earlier !== undefined && isBare(earlier) === isBare(copy);
    for (const key of keys) {
      if (getterOf.call(source, key)) throw at(key, new NotPlainData("a getter"));
      const old = earlier && Object.hasOwn(earlier, key) ? earlier[key] : undefined;
      const part = this.part(key, source[key], arrangement.field(key), old, depth);
      setOwn(copy, rename ? rename(key) : key, part);
      isSame &&= Object.is(part, old);
    }
    return earlier && isSame && sameItems(Object.keys(copy), Object.keys(earlier)) ? earlier : Object.freeze(copy);
  }

  private set(
    source: Set<unknown>,
    arrangement: Arrangement,
    earlier: Set<unknown> | undefined,
    depth: number,
  ): object {
    expectNoProperty(source, "Set");
    if (earlier && isLeftAlone(source, earlier, arrangement)) return earlier;
    let members: unknown[] = [];
    for (const member of arrangement.sortsMembers ? unwatched(source) : source) {
      members.push(this.copy(member, arrangement.items, undefined, depth));
    }
    if (members.some(isObject)) members = distinct(members);
    if (arrangement.sortsMembers) members.sort(compare);
    if (!earlier) return readOnly(new Set(members));
    const old = [...earlier];
    reuseMoved(members, old);
    return sameItems(members, old) ? earlier : readOnly(new Set(members));
  }

  private map(
    source: Map<unknown, unknown>,
    arrangement: Arrangement,
    earlier: Map<unknown, unknown> | undefined,
    depth: number,
  ): object {
    expectNoProperty(source, "Map");
    if (earlier && isLeftAlone(source, earlier, arrangement)) return earlier;
    const entries: [unknown, unknown][] = [];
    for (const [key, item] of arrangement.sortsMembers ? unwatched(source) : source) {
      const keyCopy = this.copy(key, arrangement.keys, undefined, depth);
      entries.push([keyCopy, this.copy(item, arrangement.items, earlier?.get(keyCopy), depth)]);
    }
    if (arrangement.sortsMembers) entries.sort(([left], [right]) => compare(left, right));
    const keys = entries.map(([key]) => key);
    if (keys.some(isObject) && new Set(keys.map(encodeInOrder)).size < keys.length) {
      throw new NotPlainData("a Map with two keys of equal contents");
    }
    if (earlier) {
      const oldKeys = [...earlier.keys()];
      reuseMoved(keys, oldKeys);
      if (sameItems(keys, oldKeys) && entries.every(([, item], at) => Object.is(item, earlier.get(keys[at]))))
        return earlier;
    }
    return readOnly(new Map(entries.map(([, item], at) => [keys[at], item])));
  }

  /** What an error holds always keeps its order. Digits are no names, so bytes are not renamed. */
  private builtIn(source: BuiltIn, _: Arrangement, earlier: BuiltIn | undefined, depth: number): object {
    const [kind, contents] = unboxed(source);
    if (typeof contents === "string" && (this.room -= contents.length / 2) < 0) throw new TooLarge();
    const copy = boxed(kind, kind === "error" ? this.copy(contents, AS_INSERTED, undefined, depth) : contents);
    assert(copy, "What was taken apart can be put together");
    return earlier && equalInOrder(copy, earlier) ? earlier : frozenBuiltIn(copy);
  }

  private part(
    key: string | number,
    value: unknown,
    arrangement: Arrangement,
    earlier: unknown,
    depth: number,
  ): unknown {
    try {
      return this.copy(value, arrangement, earlier, depth);
    } catch (error) {
      throw error instanceof NotPlainData ? at(key, error) : error;
    }
  }
}

function isLeftAlone(source: Collection, earlier: Collection, { sortsMembers }: Arrangement): boolean {
  return earlier.size === 0 ? unwatched(source).size === 0 : sortsMembers && unwatched(source) === earlier;
}

/** As after `map[key] = value`, written for `map.set(key, value)`. */
function expectNoProperty(collection: object, kind: string): void {
  for (const key in unwatched(collection)) throw at(key, new NotPlainData(`a ${kind} with a named property`));
}

function at(key: string | number, error: NotPlainData): NotPlainData {
  error.path.unshift(String(key));
  return error;
}

/** The first of each group with equal contents. */
function distinct(members: readonly unknown[]): unknown[] {
  const seen = new Set<string>();
  return members.filter((member) => seen.size < seen.add(encode(member)).size);
}

/** Replaces each new object among the items with an equal earlier one that is not in use, wherever that stood. */
function reuseMoved(items: unknown[], earlier: readonly unknown[]): void {
  if (!earlier.some(isObject)) return;
  const [inUse, old] = [new Set(items), new Set(earlier)];
  const spare = new Map<string, unknown[]>();
  for (const item of earlier) {
    if (!isObject(item) || inUse.has(item)) continue;
    const contents = encodeInOrder(item);
    spare.set(contents, [...(spare.get(contents) ?? []), item]);
  }
  if (spare.size === 0) return;
  items.forEach((item, index) => {
    if (isObject(item) && !old.has(item)) items[index] = spare.get(encodeInOrder(item))?.shift() ?? item;
  });
}
