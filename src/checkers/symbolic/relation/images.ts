/** What a trie does to whole sets. None of it relies on saturation, so it can also check what saturation found. */
import type { Task } from "../../../runtime/task.js";
import type { Census } from "../diagrams/census.js";
import { NodeMemo, MISSING } from "../diagrams/memo.js";
import { HEADER, EMPTY } from "../diagrams/nodes.js";
import type { Sets } from "../diagrams/sets.js";
import type { Relation, Trie } from "./relation.js";
import { BOTTOM } from "./support.js";

/** How many pairs there are of a member of a set and a cube that holds it. */
export class Tally {
  private readonly places = new NodeMemo();
  private readonly totals: number[] = [];

  constructor(
    private readonly sets: Sets,
    private readonly census: Census,
  ) {}

  *of(set: number, { whole }: Relation): Task<number> {
    return yield* this.sets.paced(() => this.count(0, set, whole));
  }

  private count(level: number, node: number, trie: Trie): number {
    if (trie.level === BOTTOM) return trie.weight * this.census.sizeOf(node);
    const place = this.places.get(node, trie.serial);
    if (place !== MISSING) return this.totals[place];
    const { sets } = this;
    const { words } = sets;
    const rest = trie.past(level);
    let total = 0;
    for (let at = node + HEADER, end = sets.endOf(node); at < end; at += 2) {
      for (const { clause, next } of trie.arcsFor(level, words[at]))
        if (next && clause.admits(words[at])) total += this.count(level + 1, words[at + 1], next);
      if (rest) total += this.count(level + 1, words[at + 1], rest);
    }
    this.places.set(node, trie.serial, 0, this.totals.push(total) - 1);
    sets.effort.add(2 + words[node]);
    return total;
  }
}

/** Whether every step from a member of the set leads to a member. It builds no node and shares no memo. */
export function* isClosedUnder(sets: Sets, set: number, steps: Relation): Task<boolean> {
  const verified = new NodeMemo();
  const leadsInto = (level: number, source: number, target: number, trie: Trie): boolean => {
    const hasEnded = trie.level === BOTTOM;
    if (hasEnded && (source === target || target === EMPTY)) return source === target;
    const serial = hasEnded ? -1 : trie.serial;
    if (verified.get(source, target, serial) !== MISSING) return true;
    const { words } = sets;
    const rest = hasEnded ? trie : trie.past(level);
    for (let at = source + HEADER, end = sets.endOf(source); at < end; at += 2) {
      const id = words[at];
      for (const { clause, next } of trie.arcsFor(level, id)) {
        if (!next || !clause.admits(id)) continue;
        if (!leadsInto(level + 1, words[at + 1], sets.childOf(target, clause.afterIfTaken(id)), next)) return false;
      }
      if (rest && !leadsInto(level + 1, words[at + 1], sets.childOf(target, id), rest)) return false;
    }
    verified.set(source, target, serial, 1);
    sets.effort.add(2 + words[source]);
    return true;
  };
  return yield* sets.paced(() => leadsInto(0, set, set, steps.whole));
}
