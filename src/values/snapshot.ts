import { freeze } from "immer";
import { compare } from "./encode.js";
import { containerOf, isObject, MAX_SIZE, NotPlainData, setOwn, sortedKeys, TooLarge } from "./plain.js";

/** Maps the strings in a value, keys included. Symmetry uses it to swap node ids. */
export type Rename = (text: string) => string;

/** A frozen deep copy with keys and members in canonical order, sharing nothing with the original. */
export function snapshot<T>(value: T, rename?: Rename): T {
  return new Copier(rename, true).copy(value, 0) as T;
}

/** Like `snapshot`, but the copy may be changed. */
export function thaw<T>(value: T): T {
  return new Copier(undefined, false).copy(value, 0) as T;
}

/** One deep copy under way. */
class Copier {
  private room = MAX_SIZE;

  constructor(
    private readonly rename: Rename | undefined,
    private readonly freezes: boolean,
  ) {}

  copy(value: unknown, depth: number): unknown {
    if ((this.room -= typeof value === "string" ? 1 + value.length : 1) < 0) throw new TooLarge();
    if (typeof value === "string") return this.rename ? this.rename(value) : value;
    if (typeof value === "function" || typeof value === "symbol") throw new NotPlainData(`a ${typeof value}`);
    if (!isObject(value)) return value;
    const container = containerOf(value, depth + 1);
    const copy = this[container](value as never, depth + 1);
    if (!this.freezes) return copy;
    // Only immer's way of freezing stops a Set or a Map from changing.
    return container === "set" || container === "map" ? freeze(copy) : Object.freeze(copy);
  }

  private array(items: readonly unknown[], depth: number): object {
    const copy: unknown[] = [];
    for (let index = 0; index < items.length; index++) copy.push(this.part(index, items[index], depth));
    return copy;
  }

  private record(source: Record<string, unknown>, depth: number): object {
    if (Object.getOwnPropertySymbols(source).length > 0) throw new NotPlainData("a key that is a symbol");
    const { rename } = this;
    const keys = rename ? Object.keys(source).sort((a, b) => compare(rename(a), rename(b))) : sortedKeys(source);
    const copy: Record<string, unknown> = {};
    for (const key of keys) setOwn(copy, rename ? rename(key) : key, this.part(key, source[key], depth));
    return copy;
  }

  private set(source: ReadonlySet<unknown>, depth: number): object {
    const members = [...source].map((member) => this.copy(member, depth)).sort(compare);
    return new Set(members.filter((member, at) => at === 0 || compare(members[at - 1], member) !== 0));
  }

  private map(source: ReadonlyMap<unknown, unknown>, depth: number): object {
    const entries = [...source].map(([key, item]) => [this.copy(key, depth), this.copy(item, depth)] as const);
    entries.sort(([left], [right]) => compare(left, right));
    if (entries.some(([key], at) => at > 0 && compare(entries[at - 1][0], key) === 0)) {
      throw new NotPlainData("a Map with two keys of equal contents");
    }
    return new Map(entries);
  }

  private part(key: string | number, value: unknown, depth: number): unknown {
    try {
      return this.copy(value, depth);
    } catch (error) {
      if (error instanceof NotPlainData) error.path.unshift(String(key));
      throw error;
    }
  }
}
