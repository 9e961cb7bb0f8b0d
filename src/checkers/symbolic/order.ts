/** Orders the slots so that those which steps touch together lie close. The size of a diagram hangs on that. */
import type { Task } from "../../runtime/task.js";
import { fractions } from "../../values/scramble.js";
import type { Effort } from "./diagrams/effort.js";
import { SlotLevels } from "./levels.js";
import type { Footprint } from "./survey.js";

const MOST_SWEEPS = 60;
/** At the first sweep, as a share of the weight that pulls at a slot. */
const HEAT = 0.15;
/** Sweeps are left out if together they would weigh more pairs than this. */
const MOST_WEIGHINGS = 30_000_000;
const WEIGHINGS_PER_WORK = 20;
/** Of the way from the middle of the order to an end. */
const CLEARLY_ASIDE = 1 / 3;

interface Tie {
  readonly slot: number;
  readonly weight: number;
}

/** Simulated annealing, on the weighted logarithms of the distances. Each move slides one slot through all places. */
export function* levelsFor(
  all: readonly number[],
  met: readonly Footprint[],
  isGhost: (slot: number) => boolean,
  effort: Effort,
): Task<SlotLevels> {
  const isVariable = new Set(all);
  const footprints = met.map((one) => ({ ...one, slots: one.slots.filter((slot) => isVariable.has(slot)) }));
  const ties = tiesIn(Math.max(0, ...all) + 1, footprints);
  const arrangement = new Arrangement(
    all.filter((slot) => ties[slot].length > 0),
    ties,
  );
  const { order } = arrangement;
  const tieCount = ties.flat().length;
  const sweeps = Math.ceil(Math.min(MOST_SWEEPS, order.length, MOST_WEIGHINGS / (4 * order.length * tieCount)));
  const pull = ties.flat().reduce((sum, { weight }) => sum + weight, 0) / order.length;
  const fraction = fractions(1);
  for (let sweep = sweeps - 1; sweep >= 0; sweep--) {
    for (const slot of [...order]) {
      arrangement.resettle(slot, (HEAT * pull * sweep) / sweeps, fraction);
      effort.add(Math.ceil((4 * tieCount) / WEIGHINGS_PER_WORK));
      if (effort.isPauseDue) yield* effort.pause();
    }
  }
  if (arrangement.isUpsideDown(footprints, isGhost)) order.reverse();
  const slots = [...all.filter((slot) => ties[slot].length === 0), ...order];
  // A system in which nothing changes still has one state.
  return new SlotLevels(slots.length > 0 ? slots : [0]);
}

/** Each footprint pulls its slots together. A slot that many steps touch costs the same wherever it lies, so it pulls less. */
function tiesIn(slotCount: number, footprints: readonly Footprint[]): Tie[][] {
  const weights = Array.from({ length: slotCount }, () => new Map<number, number>());
  for (const { slots, count } of footprints) {
    const weight = Math.sqrt(count) / (slots.length - 1);
    for (const one of slots)
      for (const other of slots) if (one !== other) weights[one].set(other, (weights[one].get(other) ?? 0) + weight);
  }
  const pulls = weights.map((row) => [...row.values()].reduce((sum, weight) => sum + weight, 0));
  return weights.map((row, one) =>
    Array.from(row, ([slot, weight]) => ({ slot, weight: weight / Math.sqrt(pulls[one] * pulls[slot]) })),
  );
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

  /** Saturation does best when steps begin low, and above all when ghost state lies below the state that it follows. */
  isUpsideDown(footprints: readonly Footprint[], isGhost: (slot: number) => boolean): boolean {
    const ghosts = this.order.filter(isGhost);
    const middle = (this.order.length - 1) / 2;
    const offset = ghosts.reduce((sum, slot) => sum + this.places[slot] - middle, 0);
    if (Math.abs(offset) > CLEARLY_ASIDE * middle * ghosts.length) return offset < 0;
    let lean = 0;
    for (const { slots, count } of footprints) {
      const places = slots.map((slot) => this.places[slot]);
      if (slots.length > 1) lean += Math.sqrt(count) * (Math.min(...places) + Math.max(...places) - 2 * middle);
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
