/** Rest and fair loops, straight from their definitions: by reachability, with no component algorithm. */
import type { Edge, Vertex } from "./graph.js";
import type { NaiveRule } from "./semantics.js";

type Rule = NaiveRule<unknown>;

export function reachable(from: Iterable<Vertex>, follows: (edge: Edge) => boolean): Set<Vertex> {
  const found = new Set(from);
  for (const vertex of found) for (const edge of vertex.edges) if (follows(edge)) found.add(edge.to);
  return found;
}

/** The states that the system, left to itself, can always come back to without ever meeting a bound. */
export function restingStates(vertices: readonly Vertex[]): Vertex[] {
  const ahead = new Map(vertices.map((vertex) => [vertex, reachable([vertex], ({ rule }) => !rule.optional)]));
  return vertices.filter((vertex) =>
    [...ahead.get(vertex)].every((later) => ahead.get(later).has(vertex) && later.cuts.every((c) => c.rule.optional)),
  );
}

export function isEnabled(rule: Rule, vertex: Vertex): boolean {
  return vertex.cuts.some((cut) => cut.rule === rule) || vertex.edges.some((e) => e.rule === rule && e.to !== vertex);
}

/** Whether a run is fair if it visits just these states, and takes just these rules, for ever. */
export function isFair(rules: readonly Rule[], visited: readonly Vertex[], taken: ReadonlySet<Rule>): boolean {
  return rules.every((rule) => {
    if (!rule.fair || taken.has(rule)) return true;
    const isOff = (vertex: Vertex) => !isEnabled(rule, vertex);
    return rule.fair === "weak" ? visited.some(isOff) : visited.every(isOff);
  });
}

/**
 * Whether a fair run can stay among `allowed` for ever, and pass through a `wanted` state again and again.
 * Such a run starves some set of the strongly fair rules by avoiding the states that enable them, and loses nothing
 * by going everywhere else that it can. So try every set.
 */
export function hasFairLoop(
  rules: readonly Rule[],
  allowed: readonly Vertex[],
  wanted: (vertex: Vertex) => boolean = () => true,
): boolean {
  return mutuallyReachable(allowed).some((region) => {
    const strong = rules.filter((rule) => rule.fair === "strong" && region.some((vertex) => isEnabled(rule, vertex)));
    const avoiding = (left: readonly Vertex[], undecided: readonly Rule[]): boolean => {
      if (undecided.length === 0) {
        return mutuallyReachable(left).some((loop) => loop.some(wanted) && isFair(rules, loop, takenWithin(loop)));
      }
      const [rule, ...rest] = undecided;
      const without = left.filter((vertex) => !isEnabled(rule, vertex));
      return avoiding(left, rest) || (without.length < left.length && avoiding(without, rest));
    };
    return avoiding(region, strong);
  });
}

function takenWithin(loop: readonly Vertex[]): Set<Rule> {
  const inner = (vertex: Vertex) => vertex.edges.filter(({ to }) => to !== vertex && loop.includes(to));
  return new Set(loop.flatMap(inner).map((edge) => edge.rule));
}

function mutuallyReachable(vertices: readonly Vertex[]): Vertex[][] {
  const inside = new Set(vertices);
  const ahead = new Map(vertices.map((vertex) => [vertex, reachable([vertex], ({ to }) => inside.has(to))]));
  const groups = vertices.map((vertex) =>
    vertices.filter((it) => ahead.get(vertex).has(it) && ahead.get(it).has(vertex)),
  );
  return groups.filter((group, at) => group[0] === vertices[at]);
}
