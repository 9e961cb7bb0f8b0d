/** A breadth-first search that keeps every state and every step. */
import { Cut, forEveryChoice, type NaiveRule, type Semantics } from "./semantics.js";

export interface Edge {
  readonly rule: NaiveRule<unknown>;
  readonly action: string;
  readonly step: object;
  readonly to: Vertex;
}

export interface Vertex {
  readonly state: unknown;
  readonly depth: number;
  readonly edges: Edge[];
  readonly cuts: { readonly rule: NaiveRule<unknown>; readonly bound: string }[];
}

export interface Graph {
  /** In order of depth. */
  readonly vertices: Vertex[];
  /** The bound that cut each of the initial states that were cut. */
  readonly cutAtStart?: string[];
  /** The rules that an assumption took a step from. */
  readonly removed?: Set<NaiveRule<unknown>>;
  /** The depth of the states that were found and not expanded, if the search gave up. */
  readonly stoppedAt?: number;
  /** The first thing that user code threw, and how many steps lead to the state where it did; -1 at the start. */
  readonly thrown?: { readonly error: unknown; readonly depth: number };
}

export interface GraphOptions {
  /** Gives up, and leaves out the level that passes this many states. */
  readonly maxStates?: number;
}

export function transitionOf(semantics: Semantics, before: unknown, step: object, after: unknown) {
  return { ...step, before: semantics.world(before), after: semantics.world(after) };
}

export function buildGraph(semantics: Semantics, declared, { maxStates = Infinity }: GraphOptions): Graph {
  const seen = new Map<string, Vertex>();
  const vertices: Vertex[] = [];
  const [cutAtStart, removed] = [[], new Set<NaiveRule<unknown>>()];
  const visit = (state: unknown, depth: number): Vertex => {
    for (const [name, isWithin] of Object.entries(declared.bounds)) {
      if (!isWithin(semantics.world(state))) throw new Cut(name);
    }
    const key = semantics.key(state);
    if (!seen.has(key)) {
      seen.set(key, { state: Object.freeze(state), depth, edges: [], cuts: [] });
      vertices.push(seen.get(key) as Vertex);
    }
    return seen.get(key) as Vertex;
  };
  const attempt = (run, onCut: (bound: string) => void) =>
    forEveryChoice((pick) => {
      try {
        run(pick);
      } catch (thrown) {
        if (!(thrown instanceof Cut)) throw thrown;
        onCut(thrown.bound);
      }
    });
  const expand = (from: Vertex, rule: NaiveRule<unknown>) =>
    attempt(
      (pick) => {
        const made = rule.run(from.state, pick);
        if (!made) return;
        const isAssumed = (holds) => holds(transitionOf(semantics, from.state, made.step, made.state));
        if (!Object.values(declared.assumptions).every(isAssumed)) return void removed.add(rule);
        const to = visit(made.state, from.depth + 1);
        from.edges.push({ rule, action: (made.action ?? rule.action) as string, step: made.step, to });
      },
      (bound) => from.cuts.push({ rule, bound }),
    );

  let depth = -1;
  try {
    attempt(
      (pick) => visit(semantics.start(pick), 0),
      (bound) => cutAtStart.push(bound),
    );
    for (const vertex of vertices) {
      if (depth >= 0 && vertex.depth > depth && vertices.length > maxStates)
        return { ...downTo(depth, vertices), cutAtStart };
      depth = vertex.depth;
      for (const rule of semantics.rules) expand(vertex, rule);
    }
    return { vertices, cutAtStart, removed };
  } catch (error) {
    return { vertices, thrown: { error, depth } };
  }
}

/** The graph as it was before the states at this depth were expanded. */
function downTo(depth: number, vertices: Vertex[]): Graph {
  for (const vertex of vertices) if (vertex.depth === depth) vertex.edges.length = vertex.cuts.length = 0;
  return { vertices: vertices.filter((vertex) => vertex.depth <= depth), stoppedAt: depth };
}
