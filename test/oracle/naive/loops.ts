/** Rest and fair loops, from the sets of states that can all reach one another. */
import type { Edge, Vertex } from "./graph.js";
import type { NaiveRule } from "./semantics.js";

/** Whether a step between two states counts, for fairness, as a change. */
export type IsChange = (from: Vertex, to: Vertex) => boolean;

export function reachable(from: Iterable<Vertex>, follows: (edge: Edge) => boolean): Set<Vertex> {
  const found = new Set(from);
  for (const vertex of found) for (const edge of vertex.edges) if (follows(edge)) found.add(edge.to);
  return found;
}

/** The states that the system, left to itself, can always come back to without ever meeting a bound. */
export function restingStates(vertices: readonly Vertex[]): Set<Vertex> {
  const isClosed = (group: Set<Vertex>) =>
    [...group].every(
      ({ edges, cuts }) =>
        edges.every(({ rule, to }) => rule.optional || group.has(to)) && cuts.every(({ rule }) => rule.optional),
    );
  const groups = mutuallyReachable(vertices, ({ rule }) => !rule.optional);
  return new Set(groups.filter(isClosed).flatMap((group) => [...group]));
}

/** Rules of which a fair run must take one. */
export interface Demand {
  readonly fair: "weak" | "strong";
  readonly rules: readonly NaiveRule[];
}

export function demandsIn(rules: readonly NaiveRule[], declaredGroups): Demand[] {
  const groups = Object.values(declaredGroups).flatMap(({ fair, actions, per }) => {
    const named = rules.filter(({ member, optional }) => member && (actions?.includes(member.name) ?? !optional));
    const keyOf = ({ member }: NaiveRule) => (typeof per === "function" ? per(member) : per ? member[per] : "all");
    const keys = [...new Set(named.map(keyOf))].filter((key) => key !== undefined);
    return keys.map((key) => ({ fair, rules: named.filter((rule) => keyOf(rule) === key) }));
  });
  return [...rules.filter(({ fair }) => fair).map((rule) => ({ fair: rule.fair, rules: [rule] })), ...groups];
}

type IsWanted = (vertex: Vertex, loop: Set<Vertex>) => boolean;

export class Fairness {
  constructor(
    private readonly demands: readonly Demand[],
    readonly isChange: IsChange = (from, to) => from !== to,
  ) {}

  /** The demands that a run wrongs if it visits just these states, and takes just these rules, for ever. */
  starved(visited: readonly Vertex[], isTaken: (rule: NaiveRule) => boolean): Demand[] {
    return this.demands.filter(
      (demand) =>
        visited[demand.fair === "weak" ? "every" : "some"]((at) => this.isEnabled(demand, at)) &&
        !demand.rules.some(isTaken),
    );
  }

  /**
   * Whether a fair run can stay among `allowed` for ever, and pass through a `wanted` state again and again. It loses
   * nothing by going everywhere that it can, other than where a demand that it can never meet is enabled.
   */
  hasLoop(
    allowed: readonly Vertex[],
    wanted: IsWanted = () => true,
    mayTake: (edge: Edge) => boolean = () => true,
  ): boolean {
    return mutuallyReachable(allowed, mayTake).some((group) => {
      const loop = [...group];
      if (!loop.some((vertex) => wanted(vertex, group))) return false;
      const isTaken = (rule: NaiveRule) =>
        loop.some((at) =>
          at.edges.some(
            (edge) => edge.rule === rule && mayTake(edge) && group.has(edge.to) && this.isChange(at, edge.to),
          ),
        );
      const starved = this.starved(loop, isTaken);
      const left = loop.filter((vertex) => !starved.some((demand) => this.isEnabled(demand, vertex)));
      return starved.length === 0 || (left.length > 0 && this.hasLoop(left, wanted, mayTake));
    });
  }

  private isEnabled({ rules }: Demand, vertex: Vertex): boolean {
    const isMove = (edge: Edge) => rules.includes(edge.rule) && this.isChange(vertex, edge.to);
    return vertex.edges.some(isMove) || vertex.cuts.some((cut) => rules.includes(cut.rule));
  }
}

/** Kosaraju's algorithm: a search forward, and then searches backward from the vertices that it left last. */
function mutuallyReachable(vertices: readonly Vertex[], follows: (edge: Edge) => boolean = () => true): Set<Vertex>[] {
  const sources = new Map(vertices.map((vertex) => [vertex, []]));
  const unplaced = new Set<Vertex>();
  const left: Vertex[] = [];
  for (const root of vertices) {
    if (unplaced.has(root)) continue;
    unplaced.add(root);
    for (const path = [{ vertex: root, next: 0 }]; path.length > 0;) {
      const top = path[path.length - 1];
      const edge = top.vertex.edges[top.next++];
      if (!edge) left.push(path.pop().vertex);
      else if (follows(edge) && sources.has(edge.to)) {
        sources.get(edge.to).push(top.vertex);
        if (!unplaced.has(edge.to)) path.push({ vertex: edge.to, next: 0 });
        unplaced.add(edge.to);
      }
    }
  }
  const groups = [];
  for (const root of left.reverse()) {
    if (!unplaced.delete(root)) continue;
    const group = new Set([root]);
    for (const vertex of group)
      for (const source of sources.get(vertex)) if (unplaced.delete(source)) group.add(source);
    groups.push(group);
  }
  return groups;
}
