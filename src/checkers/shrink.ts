import type { Task } from "../runtime/task.js";

/** Gives the moves that were really taken if the run still fails, which may be fewer than it was given. */
type Replay<Move> = (candidate: readonly Move[]) => readonly Move[] | undefined;

/** Delta debugging: drops stretches of a failing run, long ones first, until no single move can go. */
export function* shrink<Move>(
  moves: readonly Move[],
  replay: Replay<Move>,
  isWorthIt = (): boolean => true,
): Task<readonly Move[]> {
  let shortest = moves;
  for (let before = Infinity; shortest.length < before;) {
    before = shortest.length;
    for (let span = Math.max(1, before >> 1); span > 0; span >>= 1) {
      for (let start = 0; start < shortest.length && isWorthIt();) {
        const shorter = replay(shortest.toSpliced(start, span));
        if (shorter) shortest = shorter;
        else start += span;
        yield;
      }
    }
  }
  return shortest;
}
