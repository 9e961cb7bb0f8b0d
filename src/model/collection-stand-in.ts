import { type Collection, holdsObjects } from "../values/collections.js";
import { encode } from "../values/encode.js";
import { isObject, UNWATCHED } from "../values/plain.js";
import { DISTINCT } from "./exposure.js";
import { escape, escapes, type Key, StandIn } from "./stand-in.js";

const ORDER_BLIND = new Set<Key>(["size", "has", "get", "add", "set", "delete", "clear"]);

/** So many late escapes from one stand-in may be a loop that its wrong answers keep going. */
const MOST_LATE_ESCAPES = 1000;

/** For a `Set` or a `Map`. */
export abstract class CollectionStandIn extends StandIn {
  private lateEscapes = 0;

  /** The real collection. */
  abstract data(): Collection;
  protected abstract expose(): void;

  /** For the checker, which only reads it. */
  protected contents(): Collection {
    return this.data();
  }

  protected property(key: Key): unknown {
    // Code that asks what kind of object this is goes on to use what only a real collection has.
    const asksKind = key === Symbol.toStringTag || key === "constructor";
    if (asksKind) this.escapeLate();
    if (key === UNWATCHED) return this.contents();
    if (asksKind || !(key in this.getPrototypeOf())) return Reflect.get(this.getPrototypeOf(), key);
    const data = this.data();
    if (!ORDER_BLIND.has(key)) this.expose();
    if (key === "delete" || key === "clear") this.inOrderOf = undefined;
    const property: unknown = Reflect.get(data, key);
    if (typeof property !== "function") return property;
    return (...values: unknown[]): unknown => {
      const [visit, self] = values;
      // Its callback is handed the collection, and what it does to that must be seen too.
      if (key === "forEach" && typeof visit === "function")
        return data.forEach((item, itemKey) => visit.call(self, item, itemKey, this.proxy));
      const result: unknown = property.apply(data, values);
      return result === data ? this.proxy : result;
    };
  }

  has(_: object, key: Key): boolean {
    return key in this.getPrototypeOf();
  }

  ownKeys(): Key[] {
    this.escapeLate();
    return [];
  }

  set(): boolean {
    escape();
  }

  /**
   * Voids the probe but lets it end. Node 24 takes any throw inside `isDeepStrictEqual` for a cycle, and from then on
   * calls two maps different if they share a key that is an object.
   */
  private escapeLate(): void {
    if (++this.lateEscapes > MOST_LATE_ESCAPES) escape();
    escapes.count++;
  }
}

/** Most handlers leave most collections alone, so the copy is made when it is first needed. */
export class WatchedCollection extends CollectionStandIn {
  private copy: Collection | undefined;
  /** Keys that are objects can be changed in place, and so trade places. These are they, with their first contents. */
  private readonly objectKeys: (readonly [key: object, contents: string])[] = [];

  /** `stored` serves for the copy until then, unless that has other objects in it. */
  constructor(
    private readonly stored: Collection,
    private readonly makeCopy: () => Collection,
    protected readonly expose: () => void,
  ) {
    super(Object.getPrototypeOf(stored));
    if (!holdsObjects(stored)) return;
    this.copy = makeCopy();
    if (Object.isFrozen(this.copy)) return;
    for (const key of this.copy.keys()) if (isObject(key)) this.objectKeys.push([key, encode(key)]);
  }

  override isInOrderOf(stored: object): boolean {
    return super.isInOrderOf(stored) && this.objectKeys.every(([key, contents]) => encode(key) === contents);
  }

  data(): Collection {
    return (this.copy ??= this.makeCopy());
  }

  protected override contents(): Collection {
    return this.copy ?? this.stored;
  }
}

/** Notes in `seen` how far the entries of the stored map can be told apart. */
export class WatchedMap extends WatchedCollection {
  constructor(
    private readonly entries: Map<unknown, unknown>,
    makeCopy: () => Collection,
    expose: () => void,
    private readonly seen: unknown[],
  ) {
    super(entries, makeCopy, expose);
    let position = 0;
    for (const value of entries.values()) seen[position++] = isObject(value) ? DISTINCT : value;
  }

  protected override property(key: Key): unknown {
    const property = super.property(key);
    if (typeof property !== "function" || key === "values" || key === "get" || key === "has") return property;
    if (key !== "set" && key !== "delete") {
      this.seen.fill(DISTINCT);
      return property;
    }
    return (changed: unknown, value: unknown): unknown => {
      [...this.entries.keys()].forEach((other, position) => {
        if (isObject(other) || other === changed || Object.is(other, changed)) this.seen[position] = DISTINCT;
      });
      return property(changed, value);
    };
  }
}
