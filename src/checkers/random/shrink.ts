import type { Move } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";

/**
 * Delta debugging: drops stretches of a failing run, long ones first, until no single move can go. `replay` gives the
 * moves that were really taken if the run still fails, which may be fewer yet.
 */
export function* shrink(moves: Move[], replay: (candidate: readonly Move[]) => Move[] | undefined): Task<Move[]> {
  let shortest = moves;
  for (let before = Infinity; shortest.length < before;) {
    before = shortest.length;
    for (let span = Math.max(1, before >> 1); span > 0; span >>= 1) {
      for (let start = 0; start < shortest.length;) {
        const shorter = replay(shortest.toSpliced(start, span));
        if (shorter) shortest = shorter;
        else start += span;
        yield;
      }
    }
  }
  return shortest;
}
