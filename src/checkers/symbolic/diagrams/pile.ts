import { EMPTY } from "./nodes.js";
import type { Sets } from "./sets.js";

/** A set that grows by many small additions. It is kept in parts, so that each addition does not copy the whole. */
export class Pile {
  /** As in a binary counter: part n holds 2^n additions, or is empty. */
  private readonly parts: number[] = [];

  constructor(private readonly sets: Sets) {}

  /** Returns the members that are new. If it is broken off, the pile stays as it was. */
  add(set: number): number {
    const { sets, parts } = this;
    const fresh = parts.reduce((rest, part) => sets.without(rest, part), set);
    if (fresh === EMPTY) return EMPTY;
    let [carry, place] = [fresh, 0];
    for (; (parts[place] ?? EMPTY) !== EMPTY; place++) carry = sets.union(carry, parts[place]);
    parts.fill(EMPTY, 0, place)[place] = carry;
    return fresh;
  }

  whole(): number {
    return this.parts.reduce((all, part) => this.sets.union(all, part), EMPTY);
  }
}
