import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Label } from "../../tables/index.js";
import type { Failure } from "../checker.js";
import { vacuityOf } from "../vacuity.js";
import { EMPTY } from "./diagrams/nodes.js";
import { partition } from "./diagrams/partition.js";
import { Tally } from "./relation/images.js";
import type { Space } from "./space.js";

const nameOf = ({ action, cutBy }: Label): string => JSON.stringify([action, cutBy]);

/** How often the labels are reached in a complete space. Those of one action or bound all count toward the first. */
export function* countsOf(space: Space): Task<number[]> {
  const { labels } = space.relation;
  const names = labels.map(nameOf);
  const counts = labels.map(() => 0);
  for (const name of new Set(space.cases.leaves.map(({ label }) => names[label.index]))) {
    const guards = yield* space.relationOf(({ label, guard }) => names[label.index] === name && guard);
    const count = yield* new Tally(space.sets, space.census).of(space.reached, guards);
    counts[names.indexOf(name)] = Math.min(count, Number.MAX_VALUE);
  }
  return counts;
}

export function vacuityIn(space: Space, undecided: readonly SystemProperty[]): Task<Failure | undefined> {
  const isReached = space.relation.labels.map(() => 0);
  for (const { label } of space.cases.leaves) isReached[label.index] = 1;
  return vacuityOf(space.relation, undecided, isReached, (rules) => someStepMoves(space, new Set(rules)));
}

function* someStepMoves(space: Space, rules: ReadonlySet<number>): Task<boolean> {
  const leaves = space.cases.leaves.filter(({ label, step }) => step && rules.has(label.rule));
  if (leaves.some(({ wasSeenToMove }) => wasSeenToMove)) return true;
  for (const { step = [] } of leaves) {
    const [stays, moves, isRefused] = [0, 1, 2];
    let [unmoved, moved] = [space.reached, EMPTY];
    for (const clause of step) {
      const fateOf = (id: number): number => (!clause.admits(id) ? isRefused : clause.after(id) === id ? stays : moves);
      const ofUnmoved = yield* partition(space.sets, unmoved, clause.level, fateOf);
      const ofMoved = yield* partition(space.sets, moved, clause.level, fateOf);
      unmoved = ofUnmoved.get(stays) ?? EMPTY;
      moved = space.sets.unionOf(
        [ofUnmoved.get(moves), ofMoved.get(moves), ofMoved.get(stays)].map((it) => it ?? EMPTY),
      );
    }
    if (moved !== EMPTY) return true;
  }
  return false;
}
