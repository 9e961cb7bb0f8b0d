/** The other orders in which to hand a rule the sorted containers that it lists. */
import { addExposure, DISTINCT, type Exposure, type Exposures } from "./exposure.js";
import type { Reordering } from "./lender.js";

/** This many orders are always tried in full, and so are up to `MOST_IN_FULL` while the allowance lasts. */
const ALWAYS_IN_FULL = 24;
const MOST_IN_FULL = 720;
const LARGEST_IN_FULL = 6;
const SHUFFLES = 4;
/** Runs that one search may spend beyond the least. */
const ALLOWANCE = 20_000;

type Positions = readonly number[];

export class OtherOrders {
  private allowance = ALLOWANCE;

  /** Makes a run in each order. One of them may list a container that the first did not, and `exposed` then gains it. */
  *tryEach<Result extends { readonly exposed: ReadonlyMap<string, Exposure>; readonly tally: number } | undefined>(
    exposed: Exposures,
    sortedTally: number,
    run: (reordering: Reordering) => Result,
  ): Generator<{ reordering: Reordering; result: Result }> {
    for (let hasGrown = true; hasGrown;) {
      hasGrown = false;
      const gains = new Map<Reordering, number>();
      for (const reordering of reorderingsOf(exposed, this.allowance, gains)) {
        this.allowance--;
        const result = run(reordering);
        if (result) gains.set(reordering, result.tally - sortedTally);
        for (const exposure of result?.exposed.values() ?? []) hasGrown = addExposure(exposed, exposure) || hasGrown;
        yield { reordering, result };
        // The combinations are many, and all of them are about to be tried again.
        if (hasGrown && reordering.size > 1) break;
      }
    }
  }
}

/**
 * Each container alone comes first, so that a difference is laid at the door of as few as can be. Before it asks for
 * the next, the caller enters in `gains` how much more often the predicates of quantifiers held.
 */
function* reorderingsOf(
  exposed: ReadonlyMap<string, Exposure>,
  allowance: number,
  gains: ReadonlyMap<Reordering, number>,
): Generator<Reordering> {
  const limit = Math.max(ALWAYS_IN_FULL, Math.min(MOST_IN_FULL, allowance));
  const names = [...exposed.keys()];
  const orders = Array.from(exposed.values(), ({ seen }) => ordersOf(seen, limit));
  const alone = names.map((name, at) => orders[at].slice(1).map((order) => new Map([[name, order]])));
  yield* alone.flat();
  if (names.length === 1) return;
  const isInFull = orders.reduce((product, { length }) => product * length, 1) <= limit;
  for (const combination of isInFull ? combinations(orders) : tellingCombinations(orders)) {
    const moved = [...names.keys()].filter((at) => combination[at] !== orders[at][0]);
    if (moved.length > 1) yield new Map(moved.map((at) => [names[at], combination[at]]));
  }
  if (!isInFull)
    yield* [1, -1].map((sign) => mostGaining(alone, (one) => sign * (gains.get(one) ?? 0))).filter(isJoint);
}

/** The containers of like nodes in like orders, and some shuffles. */
function tellingCombinations(orders: readonly Positions[][]): Positions[][] {
  const most = Math.max(...orders.map(({ length }) => length));
  return [
    ...upTo(most).map((rank) => orders.map((list) => list[rank % list.length])),
    orders.map(([identity]) => identity.toReversed()),
    ...upTo(SHUFFLES).map((seed) => orders.map(([{ length }], at) => shuffled(length, seed + SHUFFLES * at))),
  ];
}

/** Each container in the order that gained most alone. A count over nodes may cross its threshold only then. */
function mostGaining(alone: readonly Reordering[][], gainOf: (reordering: Reordering) => number): Reordering {
  const bestOf = (list: readonly Reordering[]): Reordering =>
    list.reduce<Reordering>((best, next) => (gainOf(next) > gainOf(best) ? next : best), new Map());
  return new Map(alone.flatMap((list) => [...bestOf(list)]));
}

function isJoint({ size }: Reordering): boolean {
  return size > 1;
}

function upTo(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** By which entries are alike. There are only a few hundred such patterns of up to six. */
const differentOrders = new Map<string, Positions[]>();

/** The identity first. */
function ordersOf(seen: readonly unknown[], limit: number): Positions[] {
  const kinds = seen.map((entry, at) => (entry === DISTINCT ? at : seen.findIndex((other) => Object.is(other, entry))));
  const different = (orders: Positions[]): Positions[] => {
    const shown = new Set<string>();
    return orders.filter((order) => shown.size < shown.add(order.map((position) => kinds[position]).join()).size);
  };
  if (seen.length <= LARGEST_IN_FULL) {
    let all = differentOrders.get(kinds.join());
    if (!all) differentOrders.set(kinds.join(), (all = different(permutations(seen.length))));
    if (all.length <= limit) return all;
  }
  return different(tellingOrders(seen.length));
}

/** The identity first. */
function permutations(size: number): Positions[] {
  if (size === 0) return [[]];
  return permutations(size - 1).flatMap((rest) =>
    upTo(size).map((back) => rest.toSpliced(size - 1 - back, 0, size - 1)),
  );
}

/** The rotations and their reversals put every entry in every position, and every three entries in all six orders. */
function tellingOrders(size: number): Positions[] {
  const rotations = upTo(size).map((by) => upTo(size).map((position) => (position + by) % size));
  return [
    ...rotations,
    ...rotations.map((order) => order.toReversed()),
    ...upTo(SHUFFLES).map((seed) => shuffled(size, seed)),
  ];
}

function combinations([first, ...rest]: readonly Positions[][]): Positions[][] {
  return first ? combinations(rest).flatMap((others) => first.map((order) => [order, ...others])) : [[]];
}

/** Fisher and Yates's shuffle, on a linear congruential generator. */
function shuffled(size: number, seed: number): Positions {
  const order = upTo(size);
  for (let last = size - 1, state = Math.imul(seed + 1, 0x9e3779b1); last > 0; last--) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    const other = (state >>> 12) % (last + 1);
    [order[last], order[other]] = [order[other], order[last]];
  }
  return order;
}
