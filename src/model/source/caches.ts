/**
 * Tells a cache from a table of the same shape that holds state. It is emptied before each recorded run, and must then
 * come to hold the same value for a key as it did every time before. The other runs, which confirm the recorded ones,
 * find its latest entries in it, so code that tells a hit from a miss does two different things.
 */
import { inspect } from "node:util";
import { encode } from "../../values/encode.js";
import { holdsStandIn, isProxy } from "../stand-in.js";
import { hasFields } from "./resolver.js";

type Table = Map<unknown, unknown> | Record<string, unknown>;

/** Every entry is compared after every run, so a run finds only so many. */
const MOST_LEFT = 32;

/** What each table held when it was first met, such as the base cases of a recursion. */
const seedsOf = new WeakMap<object, ReadonlyMap<unknown, unknown>>();

export function canBeEmptied(value: unknown): value is Table {
  if (!hasFields(value) || isProxy(value)) return false;
  return [null, Object.prototype, Array.prototype, Map.prototype].includes(Object.getPrototypeOf(value));
}

export class Cache {
  private readonly seeds: ReadonlyMap<unknown, unknown>;
  private readonly byKey = new Map<unknown, string>();
  private readonly byObjectKey = new WeakMap<object, string>();
  private latest = new Map<unknown, unknown>();

  constructor(private readonly table: Table) {
    this.seeds = seedsOf.get(table) ?? new Map(this.entries());
    seedsOf.set(table, this.seeds);
    this.empty();
    this.agrees(this.entries());
  }

  beforeRun(isRecorded: boolean): void {
    // A stand-in is good only for its own run.
    const fresh = this.added().filter((entry) => !this.latest.has(entry[0]) && !holdsStandIn(entry));
    if (fresh.length > 0) this.latest = new Map([...this.latest, ...fresh].slice(-MOST_LEFT));
    this.empty();
    if (!isRecorded) for (const [key, value] of this.latest) this.put(key, value);
  }

  /** Whether each key has the value that it has always had. */
  isConsistent({ withSeeds = false } = {}): boolean {
    return this.agrees(withSeeds ? this.entries() : this.added());
  }

  private agrees(entries: readonly [unknown, unknown][]): boolean {
    return entries.every(([key, value]) => {
      const known = (hasFields(key) ? this.byObjectKey : this.byKey) as Map<unknown, string>;
      const text = textOf(value);
      if (!known.has(key)) known.set(key, text);
      return known.get(key) === text;
    });
  }

  private empty(): void {
    const { table, seeds } = this;
    for (const [key] of this.added()) {
      if (table instanceof Map) table.delete(key);
      else delete table[key as string];
      if (seeds.has(key)) this.put(key, seeds.get(key));
    }
  }

  private put(key: unknown, value: unknown): void {
    if (this.table instanceof Map) this.table.set(key, value);
    else this.table[key as string] = value;
  }

  private entries(): [unknown, unknown][] {
    return this.table instanceof Map ? [...this.table] : Object.entries(this.table);
  }

  private added(): [unknown, unknown][] {
    return this.entries().filter(([key, value]) => !this.seeds.has(key) || !Object.is(value, this.seeds.get(key)));
  }
}

function textOf(value: unknown): string {
  try {
    return encode(value);
  } catch {
    return inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null, customInspect: false });
  }
}
