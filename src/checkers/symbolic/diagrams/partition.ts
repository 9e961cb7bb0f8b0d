import type { Task } from "../../../runtime/task.js";
import { HEADER } from "./nodes.js";
import type { Sets } from "./sets.js";

/** Splits a set by what `outcomeOf` makes of the id at one level. No part is empty. */
export function* partition(
  sets: Sets,
  set: number,
  level: number,
  outcomeOf: (id: number) => number,
): Task<ReadonlyMap<number, number>> {
  const known = new Map<number, Map<number, number>>();
  const split = (node: number, levelsToGo: number): Map<number, number> => {
    let parts = known.get(node);
    if (parts) return parts;
    const edges = new Map<number, number[]>();
    const add = (outcome: number, id: number, child: number): unknown =>
      edges.get(outcome)?.push(id, child) ?? edges.set(outcome, [id, child]);
    const { words } = sets;
    for (let at = node + HEADER, end = sets.endOf(node); at < end; at += 2) {
      if (levelsToGo === 0) add(outcomeOf(words[at]), words[at], words[at + 1]);
      else for (const [outcome, child] of split(words[at + 1], levelsToGo - 1)) add(outcome, words[at], child);
    }
    known.set(node, (parts = new Map()));
    let work = 0;
    for (const [outcome, pairs] of edges) {
      const { top } = sets;
      for (let at = 0; at < pairs.length; at += 2) sets.push(pairs[at], pairs[at + 1]);
      parts.set(outcome, sets.make(top));
      work += 4 + pairs.length / 2;
    }
    sets.effort.add(work);
    return parts;
  };
  return yield* sets.paced(() => split(set, level));
}
