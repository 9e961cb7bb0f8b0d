/** When a check has tested nothing, from the definitions in the manual. */
import type { Graph, Vertex } from "./graph.js";
import { type IsChange, reachable } from "./loops.js";

export function hasNoStepLeft({ vertices, removed }: Graph, isChange: IsChange): boolean {
  const blocked = [...removed, ...vertices.flatMap(({ cuts }) => cuts.map(({ rule }) => rule))];
  const areAllFaults = blocked.every(({ isFault }) => isFault);
  const moves = (from: Vertex) =>
    from.edges.some(({ rule, to }) => isChange(from, to) && (areAllFaults || !rule.isFault));
  return blocked.length > 0 && !vertices.some(moves);
}

/** For a liveness property with no counterexample. `unmet` holds the states that do not meet its goal. */
export function isBorneOut(
  kind: string,
  vertices: readonly Vertex[],
  isTrigger,
  unmet: Set<Vertex>,
  hasFairRun,
): boolean {
  if (kind === "eventually") return unmet.size < vertices.length;
  if (kind !== "leadsTo" || !vertices.some(isTrigger)) return hasFairRun();
  const owing = [...unmet].filter(isTrigger);
  return owing.length === 0 || [...reachable(owing, () => true)].some((vertex) => !unmet.has(vertex));
}
