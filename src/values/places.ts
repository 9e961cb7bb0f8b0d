/**
 * Where in a model's state insertion order is kept. Keeping it everywhere would multiply the states, so sets and maps
 * are stored sorted, and so are records once the same keys have come in two orders. Where a rule turns out to depend
 * on an order that sorting has lost (see model/prober.ts), that place keeps its order from then on.
 */
import { type Arrangement, SORTED } from "./arrangement.js";
import { sameItems } from "./plain.js";

const ANY_ITEM = "*";
const ANY_KEY = "(key)";

/** A place that has changed its ways, by the way there from its root: a field's name, 0 for the items, 1 for the keys. */
export interface OrderLesson {
  readonly root: string;
  readonly path: readonly (string | 0 | 1)[];
  readonly order: "sorted" | "kept";
}

/** What has been learned about order in one model. It outlasts the restarts of a search, and serves its traces. */
export class Orders {
  /** Rises when a place changes its ways. Whatever was stored before is then out of date. */
  revision = 0;
  /** The places whose order shows, such as `state.seen`. */
  readonly kept: string[] = [];
  /** Keys that share one place, as the items of an array do, so that renaming them moves nothing to another. */
  readonly pooledKeys = new Set<string>();
  private readonly roots = new Map<string, Place>();

  root(name: string): Place {
    let place = this.roots.get(name);
    if (!place) this.roots.set(name, (place = new Place(this, name)));
    return place;
  }

  get lessons(): OrderLesson[] {
    return [...this.roots].flatMap(([root, place]) => place.lessons(root, []));
  }

  teach({ root, path, order }: OrderLesson): void {
    let place = this.root(root);
    for (const step of path) place = step === 0 ? place.items : step === 1 ? place.keys : place.field(step);
    if (order === "kept") place.keep();
    else if (!place.isKept) place.sortKeys();
  }
}

/** All the containers at one path, such as the `votes` of every server. */
export class Place implements Arrangement {
  sortsKeys = false;
  sortsMembers = true;
  private readonly fields = new Map<string, Place>();
  private itemPlace: Place | undefined;
  private keyPlace: Place | undefined;
  private lastKeys: readonly string[] = [];
  /** Each order of keys met so far, and each set of keys. */
  private readonly keyOrders = new Set<string>();
  private readonly keySets = new Set<string>();

  constructor(
    private readonly orders: Orders,
    readonly name: string,
  ) {}

  get isKept(): boolean {
    return !this.sortsMembers;
  }

  get items(): Place {
    return (this.itemPlace ??= this.child(ANY_ITEM));
  }

  get keys(): Place {
    return (this.keyPlace ??= this.child(ANY_KEY));
  }

  /** Whether this place, or one inside it, keeps its order. */
  get keepsAny(): boolean {
    return this.isKept || [this.itemPlace, this.keyPlace, ...this.fields.values()].some((inner) => inner?.keepsAny);
  }

  /** For traces: sorted, but for the order that shows. */
  get forDisplay(): Arrangement {
    return this.orders.kept.length > 0 ? new Displayed(this) : SORTED;
  }

  field(name: string): Place {
    let place = this.fields.get(name);
    if (place) return place;
    if (Number.isInteger(Number(name))) return this.items;
    place = this.orders.pooledKeys.has(name) ? this.items : this.child(name);
    this.fields.set(name, place);
    return place;
  }

  meet(keys: readonly string[]): void {
    if (keys.length < 2 || this.isKept || sameItems(keys, this.lastKeys)) return;
    this.lastKeys = keys;
    const known = this.keyOrders.size;
    if (this.keyOrders.add(keys.join("\0")).size === known) return;
    if (this.keySets.add(keys.toSorted().join("\0")).size === this.keyOrders.size) return;
    this.sortKeys();
  }

  sortKeys(): void {
    this.sortsKeys = true;
    this.orders.revision++;
  }

  lessons(root: string, path: OrderLesson["path"]): OrderLesson[] {
    const fields = [...this.fields].filter(([, place]) => place !== this.itemPlace);
    const inner = [[0, this.itemPlace] as const, [1, this.keyPlace] as const, ...fields];
    const below = inner.flatMap(([step, place]) => place?.lessons(root, [...path, step]) ?? []);
    return this.isKept || this.sortsKeys ? [{ root, path, order: this.isKept ? "kept" : "sorted" }, ...below] : below;
  }

  keep(): void {
    if (this.isKept) return;
    this.sortsKeys = this.sortsMembers = false;
    this.orders.kept.push(this.name);
    this.orders.revision++;
  }

  private child(name: string): Place {
    return new Place(this.orders, `${this.name}.${name}`);
  }
}

class Displayed implements Arrangement {
  readonly sortsKeys: boolean;
  readonly sortsMembers: boolean;

  constructor(private readonly place: Place) {
    this.sortsKeys = this.sortsMembers = !place.isKept;
  }

  get items(): Arrangement {
    return new Displayed(this.place.items);
  }

  get keys(): Arrangement {
    return new Displayed(this.place.keys);
  }

  field(name: string): Arrangement {
    return new Displayed(this.place.field(name));
  }
}
