import { exchanging, type Rename } from "../../../values/snapshot.js";

/** Exchanges two neighbours in a symmetric group. */
export interface Transposition {
  readonly index: number;
  readonly rename: Rename;
}

export function transpositionsIn(groups: readonly (readonly string[])[]): Transposition[] {
  return groups
    .flatMap((group) => group.slice(1).map((next, at) => exchanging(group[at], next)))
    .map((rename, index) => ({ index, rename }));
}

/** Something of which there is one object for each, and which remembers its image under each transposition. */
export interface HasImages<Self> {
  readonly images: Self[];
}

export function imageOf<T extends HasImages<T>>(
  item: T,
  transposition: Transposition,
  make: (item: T, rename: Rename) => T,
): T {
  const known = item.images[transposition.index];
  if (known) return known;
  const image = make(item, transposition.rename);
  image.images[transposition.index] = item;
  return (item.images[transposition.index] = image);
}
