import { CUT, type Graph } from "./graph.js";
import { type Task, YIELD_MASK } from "../../../runtime/task.js";

/** A state's rank: kept out of the search, not met yet, or in a component that has been handed over. */
const OUTSIDE = 0x7fffffff;
const UNMET = 0;

/**
 * Strongly connected components of part of a graph, by Tarjan's method on explicit stacks, so that no depth is too
 * great. A component is handed over only after all those that it leads to.
 */
export class Components {
  /** For a state on the stack, the lowest visiting order that it is known to reach. */
  private readonly ranks: Int32Array;
  /** The states whose component is still open. */
  private readonly stack: Int32Array;
  /** For each state on the current path: where it is on the stack, and its next edge. */
  private readonly pathPlaces: Int32Array;
  private readonly pathEdges: Uint32Array;
  private stackSize = 0;
  private pathLength = 0;

  /** `follows` has a 1 for each rule whose edges count, and `barred` for each edge that does not all the same. */
  constructor(
    private readonly graph: Graph,
    private readonly follows: Uint8Array,
    private readonly barred?: Uint8Array,
  ) {
    this.ranks = new Int32Array(graph.size).fill(OUTSIDE);
    this.stack = new Int32Array(graph.size);
    this.pathPlaces = new Int32Array(graph.size);
    this.pathEdges = new Uint32Array(graph.size);
  }

  /** Lets the next search enter this state. */
  admit(state: number): void {
    this.ranks[state] = UNMET;
  }

  /** While a component is being handed over: whether the target of one of its edges lies in it. */
  isInCurrent(target: number): boolean {
    return target !== CUT && this.ranks[target] !== OUTSIDE;
  }

  /** Hands over the components reachable from those of `count` states that `rootAt` gives. It may give -1 for none. */
  *search(
    count: number,
    rootAt: (index: number) => number,
    visit: (stack: Int32Array, from: number, to: number) => void,
  ): Task {
    for (let index = 0; index < count; index++) {
      const root = rootAt(index);
      if (root >= 0 && this.ranks[root] === UNMET) {
        this.enter(root);
        while (!this.advance(visit)) yield;
      }
      if ((index & YIELD_MASK) === YIELD_MASK) yield;
    }
  }

  /** Hands over the components that these states form by themselves. */
  searchAmong(states: Int32Array, visit: (stack: Int32Array, from: number, to: number) => void): Task {
    for (const state of states) this.admit(state);
    return this.search(states.length, (index) => states[index], visit);
  }

  /** Goes on for a while, and returns whether the path is empty. */
  private advance(visit: (stack: Int32Array, from: number, to: number) => void): boolean {
    const { ranks, stack, pathPlaces, pathEdges, follows, barred } = this;
    const { firstEdge, targets, rules } = this.graph;
    for (let steps = 0; this.pathLength > 0; steps++) {
      if (steps > YIELD_MASK) return false;
      const top = this.pathLength - 1;
      const place = pathPlaces[top];
      const state = stack[place];
      let edge = pathEdges[top];
      let lowest = ranks[state];
      for (const end = firstEdge[state + 1]; edge < end; edge++) {
        if (targets[edge] === CUT || follows[rules[edge]] === 0 || barred?.[edge] === 1) continue;
        const rank = ranks[targets[edge]];
        if (rank === UNMET) break;
        if (rank < lowest) lowest = rank;
      }
      ranks[state] = lowest;
      if (edge < firstEdge[state + 1]) {
        // The same edge is looked at again on the way back, which takes in the child's rank.
        pathEdges[top] = edge;
        this.enter(targets[edge]);
        continue;
      }
      this.pathLength--;
      if (lowest !== place + 1) continue;
      visit(stack, place, this.stackSize);
      while (this.stackSize > place) ranks[stack[--this.stackSize]] = OUTSIDE;
    }
    return true;
  }

  private enter(state: number): void {
    this.pathPlaces[this.pathLength] = this.stackSize;
    this.pathEdges[this.pathLength++] = this.graph.firstEdge[state];
    this.stack[this.stackSize++] = state;
    this.ranks[state] = this.stackSize;
  }
}

/** Hands over every component of a graph, by the edges of the rules that have a 1. */
export function componentsBy(
  graph: Graph,
  follows: Uint8Array,
  visit: (states: Int32Array, from: number, to: number, components: Components) => void,
): Task {
  const { size } = graph;
  const components = new Components(graph, follows);
  for (let state = 0; state < size; state++) components.admit(state);
  // Deepest first: most steps lead deeper, so most searches end at once, in memory that was just used.
  return components.search(
    size,
    (index) => size - 1 - index,
    (states, from, to) => visit(states, from, to, components),
  );
}

/** Hands over those that no step leaves, unless it is an optional one. */
export function restingComponents(graph: Graph, visit: (members: Int32Array) => void): Task {
  const { firstEdge, targets, rules } = graph;
  const mustHappen = Uint8Array.from(graph.system.rules, (rule) => (rule.optional ? 0 : 1));
  return componentsBy(graph, mustHappen, (states, from, to, components) => {
    for (let index = from; index < to; index++) {
      for (let edge = firstEdge[states[index]]; edge < firstEdge[states[index] + 1]; edge++) {
        if (mustHappen[rules[edge]] === 1 && !components.isInCurrent(targets[edge])) return;
      }
    }
    visit(states.subarray(from, to));
  });
}
