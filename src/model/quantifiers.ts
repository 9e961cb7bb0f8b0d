/**
 * Loops that keep the learned tables small. A plain loop over n nodes needs a leaf for every combination of their
 * values; these learn the predicate for each item apart. That is right only for a predicate without side effects,
 * so any other runs as a plain loop. They never stop early.
 */
import { equal } from "../values/encode.js";
import { unwatched } from "../values/plain.js";
import { running } from "./execute.js";
import { isKnownPure } from "./side-effects.js";
import { type Candidate, flatSetOf } from "./flat-set.js";
import { trust } from "./source/origin.js";
import { expectBoolean } from "./spec-error.js";

type Predicate<T> = (item: T) => boolean;

/** How many items satisfy the predicate. */
export function count<T>(items: Iterable<T>, predicate: Predicate<T>): number {
  return countUpTo(Infinity, items, predicate, true);
}

export function some<T>(items: Iterable<T>, predicate: Predicate<T>): boolean {
  return countUpTo(1, items, predicate, true) > 0;
}

export function every<T>(items: Iterable<T>, predicate: Predicate<T>): boolean {
  return countUpTo(1, items, predicate, false) === 0;
}

/** The items that satisfy the predicate. On a `Set` in a machine, the result does not depend on the other members. */
export function filter<T, Narrow extends T>(items: Iterable<T>, predicate: (item: T) => item is Narrow): Narrow[];
export function filter<T>(items: Iterable<T>, predicate: Predicate<T>): T[];
export function filter<T>(items: Iterable<T>, predicate: Predicate<T>): T[] {
  const candidates = candidatesIn(items, predicate);
  const test = tester(predicate, true);
  const members = candidates?.filter((candidate) => isMemberThat(candidate, test));
  return (members && flatSetOf(items)?.lend(members)) ?? [...items].filter(test);
}

/** Whether an item with equal contents is among the items. `Array.includes` compares objects by identity. */
export function contains<T>(items: Iterable<T>, item: T): boolean {
  return flatSetOf(items)?.includes(item) ?? [...unwatched(items)].some((other) => equal(other, item));
}

trust(count, some, every, filter, contains, equal);

function countUpTo<T>(enough: number, items: Iterable<T>, predicate: Predicate<T>, wanted: boolean): number {
  const candidates = candidatesIn(items, predicate);
  const test = tester(predicate, wanted);
  const sum = <Item>(list: readonly Item[], holds: Predicate<Item>): number =>
    running.transaction?.learnsItemsApart && isKnownPure(predicate, candidates ? [] : list)
      ? running.transaction.sumApart(list, holds, enough)
      : Math.min(enough, list.filter(holds).length);
  if (candidates) return sum(candidates, (candidate) => isMemberThat(candidate, test));
  // A predicate without side effects cannot tell in what order it meets the items.
  const isOrderBlind = running.transaction?.lender.usesStandIns && isKnownPure(predicate);
  return sum([...(isOrderBlind ? unwatched(items) : items)], test);
}

/** What a flat set could hold. A predicate with side effects must meet the real members only, in their order. */
function candidatesIn<T>(items: Iterable<T>, predicate: Predicate<T>): Candidate<T>[] | undefined {
  const set = flatSetOf(items);
  return set && isKnownPure(predicate) ? (set.candidates() as Candidate<T>[] | undefined) : undefined;
}

function tester<T>(predicate: Predicate<T>, wanted: boolean): Predicate<T> {
  return (item) => {
    const holds = expectBoolean(predicate(item), "a quantifier's predicate");
    if (holds && running.transaction) running.transaction.tally++;
    return holds === wanted;
  };
}

/** Tests the predicate first, so that the result does not depend on members that would fail it anyway. */
function isMemberThat<T>(candidate: Candidate<T>, test: Predicate<T>): boolean {
  try {
    return test(candidate.member) && candidate.isPresent();
  } catch (error) {
    if (candidate.isPresent()) throw error;
    return false;
  }
}
