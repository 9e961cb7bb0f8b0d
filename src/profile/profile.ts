/** Where a run's time went, and what made its space large. Plain data. */
import type { CodeCost } from "../model/meter.js";

export interface Profile {
  /** The user's functions, slowest first. Absent from the short form, which a run gives when it meets a limit. */
  readonly code?: readonly CodeCost[];
  /** Those that took more than one value, most first. */
  readonly fields: readonly FieldSpread[];
  /** By type, those that vary most over all links first. */
  readonly messages: readonly MessageSpread[];
  /** The places that keep their insertion order, so that each order of the same contents is a state of its own. */
  readonly ordered: readonly string[];
}

interface Spread {
  /** How many different values one copy took, for the copy that took most. */
  readonly values: number;
  /** Whether there were too many to read them all, so that the figures may be too low. */
  readonly sampled: boolean;
}

export interface FieldSpread extends Spread {
  /** Such as `server.term`, `ghost.acked` or `state.clocks.*`, where `*` stands for any index or node id. */
  readonly name: string;
  /** Whose it is. The checker's are budgets, crashes and partitions. */
  readonly owner: "role" | "ghost" | "machine" | "checker";
  readonly role?: string;
  /** The way to it from its owner's state. */
  readonly path: readonly string[];
  /** In how many nodes or items it varied. */
  readonly copies: number;
  /** The span of a number, or of the `length` or `size` of a collection. */
  readonly range?: { readonly of: "value" | "length" | "size"; readonly least: number; readonly most: number };
  /** For a set that is stored member by member, `values` counts its different members. */
  readonly byMember?: boolean;
}

/** A value here is all that one link holds of this type. */
export interface MessageSpread extends Spread {
  readonly type: string;
  /** How many links carried it. */
  readonly links: number;
  /** The link with the most values. */
  readonly busiest: { readonly from: string; readonly to: string };
  /** The most that were on one link at once. */
  readonly pile: number;
  /** How many different messages of this type one link carried. */
  readonly variants: number;
}

export function byValues(left: Pick<Spread, "values">, right: Pick<Spread, "values">): number {
  return right.values - left.values;
}

/** Links vary side by side, so their values multiply. */
export function byCombinations(left: MessageSpread, right: MessageSpread): number {
  return right.links * Math.log(right.values) - left.links * Math.log(left.values);
}

/** The three parts with the most values, among them a field and a type of message if there is one of each. */
export function growingIn({ fields, messages }: Profile): { part: string; values: number }[] {
  const ofFields = fields.map(({ name, values }) => ({ part: name, values }));
  const ofLinks = messages.map(({ type, busiest, values }) => ({
    part: `${type} messages on the link from ${busiest.from} to ${busiest.to}`,
    values,
  }));
  const others = [...ofFields.slice(1), ...ofLinks.slice(1)].sort(byValues);
  return [...ofFields.slice(0, 1), ...ofLinks.slice(0, 1), ...others].slice(0, 3).sort(byValues);
}
