import type { MemberSlots, Slot } from "../../model/slots.js";
import type { Transform } from "../../model/transform.js";
import type { Read, TestRead } from "../../model/transaction.js";
import type { Label } from "./labels.js";

/** What one run of a rule did to one slot of the state that it ran on. */
export interface Write {
  readonly slot: Slot;
  readonly id: number;
  /** Present when the new id is a function of the old one, and not a constant. */
  readonly change?: Transform;
}

/** One run of a rule, in ids: a way from the root of the rule's tree to a leaf. */
export interface Path {
  readonly reads: readonly Read[];
  /** The spread sets whose members it listed. */
  listed: readonly MemberSlots[];
  /** The user's function to point at if the run turns out to be at fault. */
  readonly code: unknown;
  readonly label: Label | undefined;
  readonly writes: readonly Write[];
  /** Under symmetry: what the rule's images read besides. The leaf is known to be symmetric only where these agree too. */
  extraReads?: readonly TestRead[];
}

/** Every test among the reads, those under sums included. */
export function testsIn(reads: readonly Read[]): TestRead[] {
  return reads.flatMap((read) => {
    if (read.kind === "sum") return read.items.flatMap((item) => testsIn(item.reads));
    return read.kind === "test" ? [read] : [];
  });
}

export function samePaths(left: readonly Path[], right: readonly Path[]): boolean {
  return sameLists(
    left,
    right,
    (one, other) =>
      (one.label === other.label || Boolean(one.label?.error && other.label?.error)) &&
      sameReads(one.reads, other.reads) &&
      sameLists(
        one.writes,
        other.writes,
        (a, b) => a.slot === b.slot && a.id === b.id && a.change?.key === b.change?.key,
      ),
  );
}

function sameReads(left: readonly Read[], right: readonly Read[]): boolean {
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

function sameLists<T>(left: readonly T[], right: readonly T[], same: (one: T, other: T) => boolean): boolean {
  return left.length === right.length && left.every((item, at) => same(item, right[at]));
}
