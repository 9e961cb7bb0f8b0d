import { changeable, type Collection, holdsObjects, readOnly } from "../values/collections.js";
import type { Place } from "../values/places.js";
import { fromJson, toJson } from "../values/json.js";
import { emptyLike, isObject, isWhole, setOwn } from "../values/plain.js";
import { DISTINCT, type Exposure } from "./exposure.js";
import { WatchedCollection, WatchedMap } from "./collection-stand-in.js";
import { type Fields, RecordStandIn, type StandIn, withGetters } from "./stand-in.js";

/** For some exposed containers, by name: the positions to take their entries from. */
export type Reordering = ReadonlyMap<string, readonly number[]>;

export interface LendingOptions {
  readonly usesStandIns: boolean;
  readonly watchesOrder: boolean;
  readonly reordering?: Reordering;
}

/** Hands snapshots to the user code of one run. `where` names a value, alike in every run on the same state. */
export class Lender {
  readonly usesStandIns: boolean;
  /** Without stand-ins, every sorted container that was handed over. */
  exposed: Set<Exposure> | undefined;
  private views: Map<object, object> | undefined;

  constructor(private readonly options: LendingOptions) {
    this.usesStandIns = options.usesStandIns;
  }

  /** The value, to be read. One snapshot always gives one object. */
  view<T>(value: T, place: Place, where: string): T {
    if (!this.options.watchesOrder || !holdsSorted(value, place)) return value;
    let view = (this.views ??= new Map()).get(value);
    if (!view) this.views.set(value, (view = this.rebuild(value, place, where, undefined)));
    return view as T;
  }

  /** A copy that may be changed. A part that is among `copied` is not copied again. */
  copy<T>(value: T, place: Place, where: string, copied: ReadonlyMap<unknown, unknown> = NONE_COPIED): T {
    return (isObject(value) ? (copied.get(value) ?? this.rebuild(value, place, where, copied)) : value) as T;
  }

  /** A read-only record whose `UNREAD` fields are read on demand, such as the world. `mistakes` are keys that it may be asked for and lacks. */
  onDemand<T>(fields: Fields, read: (key: string) => unknown, strictName: string, mistakes: readonly string[] = []): T {
    if (this.usesStandIns) return new RecordStandIn(fields, { read, strictName }).proxy as T;
    return withGetters(fields, read, strictName, mistakes) as T;
  }

  /** A record of the checker's own, in which reading a field that it lacks is a mistake. */
  strict<T extends object>(record: T, strictName: string): T {
    return this.usesStandIns ? (new RecordStandIn(record as Fields, { strictName }).proxy as T) : record;
  }

  /** Some members of a sorted set, for code that will see their order. */
  exposing<T>(members: T[], place: Place, where: string): T[] {
    if (members.length < 2) return members;
    this.expose(exposureOf(place, where, members.length));
    return this.reordered(members, where);
  }

  private rebuild(
    value: object,
    place: Place,
    where: string,
    copied: ReadonlyMap<unknown, unknown> | undefined,
  ): object {
    const lend = (part: unknown, inner: Place, key: string | number): unknown => {
      if (!isObject(part)) return part;
      return copied ? this.copy(part, inner, `${where}.${key}`, copied) : this.view(part, inner, `${where}.${key}`);
    };
    if (Array.isArray(value)) {
      const items = value.map((item, index) => lend(item, place.items, index));
      return copied ? items : Object.freeze(items);
    }
    if (isWhole(value)) return copied ? (fromJson(toJson(value)) as object) : value;
    const size = this.options.watchesOrder ? sortedSize(value, place) : 0;
    const exposure = size > 1 ? exposureOf(place, where, size) : undefined;
    const expose = exposure && ((): void => this.expose(exposure));
    const watch = this.usesStandIns ? expose : expose?.();
    if (value instanceof Set || value instanceof Map) {
      if (value.size === 0 && copied) return changeable(value instanceof Set ? new Set() : new Map());
      const inOrder = <T>(entries: T[]): T[] => (expose ? this.reordered(entries, where) : entries);
      const makeCopy = (): Collection => {
        if (!copied && !this.options.reordering && !holdsObjects(value)) return value;
        const collection =
          value instanceof Set
            ? new Set(inOrder([...value].map((member, at) => lend(member, place.items, at))))
            : new Map(
                inOrder([...value].map(([key, item], at) => [lend(key, place.keys, ~at), lend(item, place.items, at)])),
              );
        return copied ? changeable(collection) : readOnly(collection);
      };
      if (!watch || !exposure) return makeCopy();
      const standIn =
        value instanceof Map
          ? new WatchedMap(value, makeCopy, watch, exposure.seen)
          : new WatchedCollection(value, makeCopy, watch);
      return copyOf(value, standIn);
    }
    const record = emptyLike(value);
    for (const key of expose ? this.reordered(Object.keys(value), where) : Object.keys(value)) {
      const part = (value as Fields)[key];
      setOwn(record, key, isObject(part) ? lend(part, place.field(key), key) : part);
    }
    if (watch) return copyOf(value, new RecordStandIn(record, { expose: watch, isWritable: copied !== undefined }));
    return copied ? record : Object.freeze(record);
  }

  private expose(exposure: Exposure): void {
    (this.exposed ??= new Set()).add(exposure);
  }

  private reordered<T>(entries: T[], where: string): T[] {
    return this.options.reordering?.get(`${where}#${entries.length}`)?.map((position) => entries[position]) ?? entries;
  }
}

function exposureOf(place: Place, where: string, size: number): Exposure & { seen: unknown[] } {
  return { name: `${where}#${size}`, place, seen: new Array(size).fill(DISTINCT) };
}

function copyOf(original: object, standIn: StandIn): object {
  standIn.inOrderOf = original;
  return standIn.proxy;
}

const NONE_COPIED: ReadonlyMap<unknown, unknown> = new Map();

/** How many entries of a set, map or record have lost their order; 0 if it has not. */
export function sortedSize(value: object, place: Place): number {
  if (value instanceof Set || value instanceof Map) return place.sortsMembers ? value.size : 0;
  return place.sortsKeys && !isWhole(value) ? Object.keys(value).length : 0;
}

export function holdsSorted(value: unknown, place: Place): value is object {
  if (!isObject(value)) return false;
  if (Array.isArray(value)) return value.some((item) => holdsSorted(item, place.items));
  if (sortedSize(value, place) > 1) return true;
  if (value instanceof Set || value instanceof Map) {
    for (const item of value.values()) if (holdsSorted(item, place.items)) return true;
    return value instanceof Map && [...value.keys()].some((key) => holdsSorted(key, place.keys));
  }
  if (isWhole(value)) return false;
  for (const key in value) {
    const part = (value as Fields)[key];
    if (isObject(part) && holdsSorted(part, place.field(key))) return true;
  }
  return false;
}
