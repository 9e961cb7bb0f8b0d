import type { Place } from "../values/places.js";

/** In an exposure: an entry that the run may have told from every other. */
export const DISTINCT = Symbol("distinct");

/** A container that is stored sorted, and whose order a run may have seen. */
export interface Exposure {
  /** Alike in every run on the same state. */
  readonly name: string;
  readonly place: Place;
  /** What was seen of each entry. Of a `Map` whose values alone were listed, those with one value can trade places. */
  readonly seen: readonly unknown[];
}

export type Exposures = Map<string, Exposure>;

/** Returns whether that tells entries apart which were not before. */
export function addExposure(exposures: Exposures, added: Exposure): boolean {
  const known = exposures.get(added.name);
  const seen = added.seen.map((entry, at) => (!known || Object.is(entry, known.seen[at]) ? entry : DISTINCT));
  exposures.set(added.name, { ...added, seen });
  return !known || seen.some((entry, at) => !Object.is(entry, known.seen[at]));
}
