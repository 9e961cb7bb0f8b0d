import type { Slot } from "./slots.js";
import type { Transform } from "./transform.js";

/** One thing that a run's course depended on. A learned tree has a node for each. */
export type Read = TestRead | SumRead | ForkRead;

/** A slot's value, whole or through a view. */
export interface TestRead {
  readonly kind: "test";
  readonly slot: Slot;
  readonly view: Transform | undefined;
}

/** How many of some independent conditions hold, counted up to `enough`. */
export interface SumRead {
  readonly kind: "sum";
  readonly items: readonly { readonly reads: readonly Read[]; readonly holds: boolean }[];
  readonly enough: number;
}

export interface ForkRead {
  readonly kind: "fork";
  readonly options: number;
  readonly choice: number;
}

/** Every test among the reads, those under sums included. */
export function testsIn(reads: readonly Read[]): TestRead[] {
  return reads.flatMap((read) => {
    if (read.kind === "sum") return read.items.flatMap((item) => testsIn(item.reads));
    return read.kind === "test" ? [read] : [];
  });
}

export function sameReads(left: readonly Read[], right: readonly Read[]): boolean {
  return sameLists(left, right, (one, other) => {
    if (one.kind === "test")
      return other.kind === "test" && one.slot === other.slot && one.view?.key === other.view?.key;
    if (one.kind === "fork") return other.kind === "fork" && one.options === other.options;
    return (
      other.kind === "sum" &&
      sameLists(one.items, other.items, (a, b) => a.holds === b.holds && sameReads(a.reads, b.reads))
    );
  });
}

export function sameLists<T>(left: readonly T[], right: readonly T[], same: (one: T, other: T) => boolean): boolean {
  return left.length === right.length && left.every((item, at) => same(item, right[at]));
}
