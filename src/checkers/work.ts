/** What expanding a state counts for, where strategies share by counted work. */
import type { TransitionRelation } from "../tables/index.js";

/** A state is about this many times more work under symmetry. */
export const SYMMETRY_COST = 4;
/** With many nodes to sort, it is more. */
const COST_PER_NODE = 0.8;

export function stateWorkIn({ isSymmetric, system }: TransitionRelation): number {
  return isSymmetric ? Math.max(SYMMETRY_COST, Math.floor(COST_PER_NODE * system.symmetric.flat().length)) : 1;
}

/** Under symmetry one expansion stands for at most a state for each permutation. */
export function leastWorkPerState(relation: TransitionRelation): number {
  const groups = relation.isSymmetric ? relation.system.symmetric : [];
  const factors = groups.flatMap((group) => group.map((_, at) => at + 1));
  return factors.reduce((work, factor) => work / factor, stateWorkIn(relation));
}
