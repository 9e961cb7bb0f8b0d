/** Orders the slots so that those which steps touch together lie close. The size of a diagram hangs on that. */
import type { Slot } from "../../model/slots.js";
import type { Task } from "../../runtime/task.js";
import { fractions } from "../../values/scramble.js";
import type { Effort } from "./diagrams/effort.js";
import { SlotLevels } from "./levels.js";
import type { Footprint } from "./survey.js";

const MOST_SWEEPS = 60;
/** At the first sweep, as a share of the weight that pulls at a slot. */
const HEAT = 0.3;
/** Sweeps are left out if together they would weigh more pairs than this. */
const MOST_WEIGHINGS = 30_000_000;
/** Annealing often ends with a group of slots torn apart, so it is tried again while that is cheap. */
const MOST_TRIES = 12;
const WEIGHINGS_FOR_TRIES = 5_000_000;
const WEIGHINGS_PER_WORK = 20;
/** Ghost state and monitors follow the slots that are touched with them at least this often, as a share of the most. */
const FOLLOWED_SHARE = 0.5;

interface Tie {
  readonly slot: number;
  readonly weight: number;
}

export function* levelsFor(all: readonly Slot[], met: readonly Footprint[], effort: Effort): Task<SlotLevels> {
  const real = new Set(all.filter((slot) => !isFollower(slot)).map(({ index }) => index));
  const footprints = met.map((one) => ({ ...one, slots: one.slots.filter((slot) => real.has(slot)) }));
  const ties = tiesIn(Math.max(0, ...real) + 1, footprints);
  const tied = [...real].filter((slot) => ties[slot].length > 0);
  const untied = [...real].filter((slot) => ties[slot].length === 0);
  const arrangement = yield* annealed(tied, ties, effort);
  const order = arrangement.isUpsideDown(footprints) ? arrangement.order.toReversed() : arrangement.order;
  const slots = withFollowers([...untied, ...order], all.filter(isFollower), met);
  // A system in which nothing changes still has one state.
  return new SlotLevels(slots.length > 0 ? slots : [0]);
}

/** Whether it only records what happens in other slots. */
function isFollower({ path: [root] }: Slot): boolean {
  return root === "ghost" || root === "monitor";
}

/**
 * Each footprint pulls its slots together. A wide one spans much of any order, and a slot that many steps touch costs
 * the same wherever it lies, so both pull less. A rule pulls no harder for having many different footprints.
 */
function tiesIn(slotCount: number, footprints: readonly Footprint[]): Tie[][] {
  const stepsOfRule = new Map<number, number>();
  for (const { rule, count } of footprints) stepsOfRule.set(rule, (stepsOfRule.get(rule) ?? 0) + count);
  const weights = Array.from({ length: slotCount }, () => new Map<number, number>());
  for (const { rule, slots, count } of footprints) {
    const weight = count / Math.sqrt(stepsOfRule.get(rule) ?? count) / (slots.length - 1) ** 2;
    for (const one of slots)
      for (const other of slots) if (one !== other) weights[one].set(other, (weights[one].get(other) ?? 0) + weight);
  }
  const pulls = weights.map((row) => [...row.values()].reduce((sum, weight) => sum + weight, 0));
  return weights.map((row, one) =>
    Array.from(row, ([slot, weight]) => ({ slot, weight: weight / Math.max(pulls[one], pulls[slot]) })),
  );
}

/** Simulated annealing, on the weighted logarithms of the distances. Each move slides one slot through all places. */
function* annealed(slots: readonly number[], ties: readonly (readonly Tie[])[], effort: Effort): Task<Arrangement> {
  const weighingsPerMove = 4 * ties.flat().length;
  const weighingsPerSweep = slots.length * weighingsPerMove;
  const sweeps = Math.ceil(Math.min(MOST_SWEEPS, slots.length, MOST_WEIGHINGS / weighingsPerSweep));
  const tries = Math.min(MOST_TRIES, slots.length, WEIGHINGS_FOR_TRIES / (sweeps * weighingsPerSweep));
  const pull = ties.flat().reduce((sum, { weight }) => sum + weight, 0) / slots.length;
  const fraction = fractions(1);
  let best = new Arrangement([...slots], ties);
  for (let tried = 0; tried < tries; tried++) {
    const arrangement = new Arrangement([...slots], ties);
    for (let sweep = sweeps - 1; sweep >= 0; sweep--) {
      for (const slot of [...arrangement.order]) {
        arrangement.resettle(slot, (HEAT * pull * sweep) / sweeps, fraction);
        effort.add(Math.ceil(weighingsPerMove / WEIGHINGS_PER_WORK));
        if (effort.isPauseDue) yield* effort.pause();
      }
    }
    if (arrangement.cost < best.cost) best = arrangement;
  }
  return best;
}

/**
 * Ghost state is mostly a function of the slots that it follows, so right below the last of them it adds few nodes.
 * A monitor holds history that its clients do not, and does best below the first.
 */
function withFollowers(
  order: readonly number[],
  followers: readonly Slot[],
  footprints: readonly Footprint[],
): number[] {
  const placeOf = ({ index, path: [root] }: Slot): number => {
    const together = new Map<number, number>();
    for (const { slots, count } of footprints)
      if (slots.includes(index)) for (const slot of slots) together.set(slot, (together.get(slot) ?? 0) + count);
    const least = FOLLOWED_SHARE * Math.max(...order.map((slot) => together.get(slot) ?? 0));
    const isFollowed = (slot: number): boolean => (together.get(slot) ?? 0) >= least;
    return root === "monitor" ? order.findIndex(isFollowed) : order.findLastIndex(isFollowed);
  };
  const placed = [
    ...order.map((slot, place) => ({ slot, place })),
    ...followers.map((follower) => ({ slot: follower.index, place: placeOf(follower) })),
  ];
  return placed.sort((one, other) => one.place - other.place).map(({ slot }) => slot);
}

class Arrangement {
  private readonly places: Int32Array;
  private readonly costs: Float64Array;

  constructor(
    readonly order: number[],
    private readonly ties: readonly (readonly Tie[])[],
  ) {
    this.places = new Int32Array(ties.length);
    order.forEach((slot, place) => (this.places[slot] = place));
    this.costs = Float64Array.from(ties, (_, distance) => Math.log(distance));
  }

  get cost(): number {
    const { places, costs } = this;
    let cost = 0;
    for (const one of this.order)
      for (const { slot, weight } of this.ties[one]) cost += weight * costs[Math.abs(places[one] - places[slot])];
    return cost;
  }

  /** Moves a slot to a place drawn by its cost. With no heat, that is the best one. */
  resettle(slot: number, heat: number, fraction: () => number): void {
    const { order, places } = this;
    while (places[slot] > 0) this.swap(places[slot] - 1);
    let [best, least] = [0, Infinity];
    for (let place = 0, cost = 0; place < order.length; place++) {
      if (place > 0) cost += this.costOfSwap(place - 1);
      if (place > 0) this.swap(place - 1);
      // The least of the costs with Gumbel noise is a draw from Boltzmann's distribution.
      const drawn = cost + heat * Math.log(-Math.log(fraction()));
      if (drawn < least) [best, least] = [place, drawn];
    }
    while (places[slot] > best) this.swap(places[slot] - 1);
  }

  /** Saturation does best when steps begin low. */
  isUpsideDown(footprints: readonly Footprint[]): boolean {
    let lean = 0;
    for (const { slots, count } of footprints) {
      const places = slots.map((slot) => this.places[slot]);
      if (slots.length > 1)
        lean += Math.sqrt(count) * (Math.min(...places) + Math.max(...places) - (this.order.length - 1));
    }
    return lean < 0;
  }

  private costOfSwap(place: number): number {
    return this.costOfMove(place, place + 1) + this.costOfMove(place + 1, place);
  }

  private costOfMove(from: number, to: number): number {
    const { places, costs } = this;
    let cost = 0;
    for (const { slot, weight } of this.ties[this.order[from]]) {
      const place = places[slot];
      if (place !== to) cost += weight * (costs[Math.abs(place - to)] - costs[Math.abs(place - from)]);
    }
    return cost;
  }

  private swap(place: number): void {
    const { order, places } = this;
    const lower = order[place + 1];
    order[place + 1] = order[place];
    order[place] = lower;
    places[lower]--;
    places[order[place + 1]]++;
  }
}
