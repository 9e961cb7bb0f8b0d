/**
 * The reference that the real explorer is tested against. It reads only what a model was told (its handlers and
 * declarations) and imports nothing from src/: no slots, tables, immer or symmetry reduction.
 */
import { clusterSemantics } from "./cluster.js";
import { buildGraph, type Graph, type GraphOptions, transitionOf, type Vertex } from "./graph.js";
import { hasFairLoop, reachable, restingStates } from "./loops.js";
import { machineSemantics } from "./machine.js";
import type { Semantics } from "./semantics.js";
import { isBorneOut } from "./vacuity.js";

export interface NaiveFinding {
  readonly name: string;
  readonly kind: string;
  /** `unjudged` is for `atQuiescence` in a system that never rests, and for liveness that no run bears out. */
  readonly verdict: "holds" | "violated" | "undecided" | "unjudged";
  /** The length of a shortest counterexample, for the kinds whose counterexamples end. */
  readonly steps?: number;
}

export interface NaiveResult extends Graph {
  readonly semantics: Semantics;
  readonly states: number;
  readonly transitions: number;
  readonly depth: number;
  readonly findings: readonly NaiveFinding[];
}

/** Explores a `cluster` or a `machine` to its end, whatever it breaks. */
export function exploreNaively(model, options: GraphOptions = {}): NaiveResult {
  const semantics = (
    model.plan ? clusterSemantics(model.plan) : machineSemantics(model.config, model.actions)
  ) as never;
  const graph = buildGraph(semantics, model.declared, options);
  const properties = graph.thrown ? [] : Object.entries(model.declared.properties);
  return {
    ...graph,
    semantics,
    states: graph.vertices.length,
    transitions: graph.vertices.reduce((sum, vertex) => sum + vertex.edges.length, 0),
    depth: graph.vertices.at(-1)?.depth ?? 0,
    findings: properties.map(([name, property]) => ({
      name,
      kind: property.kind,
      ...judge(semantics, graph, property),
    })),
  };
}

/** One state of each class, found by trying every renaming of every state. */
export function symmetryClasses({ semantics, vertices }: NaiveResult): Vertex[] {
  const renamings = semantics.symmetric.reduce(
    (found, ids) => found.flatMap((pairs) => orders(ids).map((to) => [...pairs, ...ids.map((id, at) => [id, to[at]])])),
    [[]],
  );
  const renames = renamings.map((pairs) => new Map(pairs)).map((names) => (name) => names.get(name) ?? name);
  const leastKey = (vertex: Vertex) => renames.map((rename) => semantics.key(vertex.state, rename)).sort()[0];
  return [...new Map(vertices.map((vertex) => [leastKey(vertex), vertex])).values()];
}

function orders(ids: readonly string[]): string[][] {
  if (ids.length === 0) return [[]];
  return ids.flatMap((first) => orders(ids.filter((id) => id !== first)).map((rest) => [first, ...rest]));
}

function judge(semantics: Semantics, { vertices, stoppedAt }: Graph, { kind, ofStates, ofSteps }) {
  const isComplete = stoppedAt === undefined;
  const [first, second] = (ofStates ?? ofSteps).predicates;
  const holds = (vertex: Vertex) => first(semantics.world(vertex.state));
  const stepsFrom = (from: Vertex) =>
    from.edges.map((e) => first(transitionOf(semantics, from.state, e.step, e.to.state)));
  const brokenAt = (vertex: Vertex | undefined, more = 0) =>
    vertex ? { verdict: "violated", steps: vertex.depth + more } : { verdict: isComplete ? "holds" : "undecided" };

  if (kind === "always") return brokenAt(vertices.find((vertex) => !holds(vertex)));
  if (kind === "everyStep") {
    return brokenAt(
      vertices.find((vertex) => stepsFrom(vertex).includes(false)),
      1,
    );
  }
  if (kind === "sometimes") {
    const isSeen = vertices.some((vertex) => (ofSteps ? stepsFrom(vertex).includes(true) : holds(vertex)));
    return { verdict: isSeen ? "holds" : isComplete ? "violated" : "undecided" };
  }
  if (!isComplete) return { verdict: "undecided" };
  if (kind === "atQuiescence") {
    const resting = restingStates(vertices);
    return resting.length === 0 ? { verdict: "unjudged" } : brokenAt(resting.find((vertex) => !holds(vertex)));
  }

  const goal = second ?? first;
  const unmet = new Set(vertices.filter((vertex) => !goal(semantics.world(vertex.state))));
  const staysUnmetFrom = (isStart: (vertex: Vertex) => boolean) =>
    hasFairLoop(semantics.rules, [...reachable([...unmet].filter(isStart), ({ to }) => unmet.has(to))]);
  const isViolated = {
    eventually: () => staysUnmetFrom((vertex) => vertex.depth === 0),
    leadsTo: () => staysUnmetFrom(holds),
    alwaysEventually: () => staysUnmetFrom(() => true),
    eventuallyAlways: () => hasFairLoop(semantics.rules, vertices, (vertex) => unmet.has(vertex)),
  }[kind]();
  if (isViolated) return { verdict: "violated" };
  const hasFairRun = () => hasFairLoop(semantics.rules, vertices);
  return { verdict: isBorneOut(kind, vertices, holds, unmet, hasFairRun) ? "holds" : "unjudged" };
}
