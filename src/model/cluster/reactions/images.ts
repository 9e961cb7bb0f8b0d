import { exchanging, type Rename } from "../../../values/snapshot.js";

/** Exchanges two neighbours in a symmetric group. */
export interface Exchange {
  readonly index: number;
  readonly rename: Rename;
}

export function exchangesIn(groups: readonly (readonly string[])[]): Exchange[] {
  return groups
    .flatMap((group) => group.slice(1).map((next, at) => exchanging(group[at], next)))
    .map((rename, index) => ({ index, rename }));
}

/** Something of which there is one object for each, and which remembers its image under each exchange. */
export interface HasImages<Self> {
  readonly images: Self[];
}

export function imageOf<T extends HasImages<T>>(item: T, exchange: Exchange, make: (item: T, rename: Rename) => T): T {
  const known = item.images[exchange.index];
  if (known) return known;
  const image = make(item, exchange.rename);
  image.images[exchange.index] = item;
  return (item.images[exchange.index] = image);
}
