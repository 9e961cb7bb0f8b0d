/** Ways to tell states apart without writing out the same part again and again. */
import { frozen, isSame, type Rename, text } from "./values.js";

/** Keeps one frozen copy of each value that a place of the state has held. */
export class Shelf {
  private readonly places = new Map<string, Map<number, object[]>>();

  /** `old` is what the place held before. */
  keep(place: string, value, old?: unknown) {
    if (typeof value !== "object" || value === null) return value;
    if (isSame(value, old)) return old;
    if (!this.places.has(place)) this.places.set(place, new Map());
    const [buckets, hash] = [this.places.get(place), hashOf(value)];
    const known = buckets.get(hash)?.find((other) => isSame(other, value));
    if (known) return known;
    const stored = frozen(value);
    // Members of a Set may have merged.
    if (!isSame(stored, value)) return this.keep(place, stored, old);
    buckets.set(hash, [...(buckets.get(hash) ?? []), stored]);
    return stored;
  }

  /** Whether some place has held the same contents in two orders. */
  get hasReorderings(): boolean {
    const lists = [...this.places.values()].map((buckets) => [...buckets.values()].flat());
    return lists.some((values) => new Set(values.map((value) => text(value))).size < values.length);
  }
}

const mix = (sum: number, number: number) => (Math.imul(sum, 31) + number) & 0x3fffffff;

function hashOf(value, sum = 7): number {
  if (typeof value === "string") return mix(sum, value.charCodeAt(0) * 7 + (value.charCodeAt(value.length - 1) || 0));
  if (typeof value !== "object" || value === null) return mix(sum, Number(value) || 0);
  if (Symbol.iterator in value) for (const item of value) sum = hashOf(item, sum);
  else for (const key in value) sum = hashOf(value[key], hashOf(key, sum));
  return mix(sum, 1);
}

/** Gives values that never change a short name, which is equal for two exactly when their `text` is. */
export class Lens {
  private readonly known = new Map<unknown, string>();

  constructor(
    readonly inOrder: boolean,
    readonly rename?: Rename,
    private readonly names = new Map<string, string>(),
  ) {}

  readonly name = (value): string => {
    // A Map takes -0 for 0.
    if (value === 0) return Object.is(value, 0) ? "0" : "-0";
    let name = this.known.get(value);
    if (name === undefined) {
      const whole = text(value, this.rename, this.inOrder);
      if (!this.names.has(whole)) this.names.set(whole, String(this.names.size + 1));
      this.known.set(value, (name = this.names.get(whole)));
    }
    return name;
  };

  /** A lens that shows each value as this one shows its renaming. */
  renaming(rename: Rename): Lens {
    return new Lens(this.inOrder, rename, this.names);
  }
}
