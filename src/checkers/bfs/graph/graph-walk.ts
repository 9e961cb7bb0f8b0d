import assert from "node:assert";
import type { Route } from "../../../model/concrete.js";
import type { Graph, StepTest } from "./graph.js";
import { type Task, YIELD_MASK } from "../../../runtime/task.js";
import type { RouteBuilder } from "../../route-builder.js";

/** A walk on the user's handlers that the graph steers. */
export class GraphWalk {
  /** The number of each state on the route. */
  readonly visited: number[] = [];
  private readonly walk: RouteBuilder;

  constructor(private readonly graph: Graph) {
    this.walk = graph.newRoute();
  }

  get at(): number {
    return this.visited[this.visited.length - 1];
  }

  get length(): number {
    return this.visited.length - 1;
  }

  get route(): Route {
    return this.walk.route;
  }

  /** Takes the first step that leads to one of these states: any, or one that passes a test, or of some rules. */
  step(options: readonly number[], test?: StepTest, rules?: readonly number[]): void {
    let next: number | undefined;
    this.walk.advance((packed, move, marks) => {
      const fits = (test?.(marks) ?? true) && (rules?.includes(move.rule) ?? true);
      next = fits ? options.find((state) => this.graph.holds(state, packed)) : undefined;
      return next !== undefined;
    });
    assert(next !== undefined);
    this.visited.push(next);
  }

  /** Takes the first shortest way to a goal, which must exist. A walk that has not begun starts at an initial state. */
  *goTo(isGoal: (state: number) => boolean, mayEnter: (state: number) => boolean, mayTake?: StepTest): Task {
    const { graph } = this;
    const starts =
      this.visited.length > 0 ? [this.at] : Array.from({ length: graph.initialCount }, (_, state) => state);
    // Distances count from 1, so that 0 means "not reached". They are negated for the states that lead to a goal.
    const distances = new Int32Array(graph.size);
    const queue = new Int32Array(graph.size);
    let queued = 0;
    const reach = (state: number, distance: number): void => {
      queue[queued++] = state;
      distances[state] = distance;
    };
    for (const state of starts) reach(state, 1);
    let goalDistance = Infinity;
    let next = 0;
    for (; next < queued && distances[queue[next]] <= goalDistance; next++) {
      const state = queue[next];
      if (isGoal(state)) goalDistance = distances[state];
      for (const target of distances[state] < goalDistance ? graph.targetsOf(state, mayTake) : []) {
        if (distances[target] === 0 && mayEnter(target)) reach(target, distances[state] + 1);
      }
      if ((next & YIELD_MASK) === 0) yield;
    }
    const onward = (state: number): number[] =>
      graph.targetsOf(state, mayTake).filter((target) => distances[target] === -Math.abs(distances[state]) - 1);
    while (next-- > 0) {
      const state = queue[next];
      if (distances[state] === goalDistance ? isGoal(state) : onward(state).length > 0) distances[state] *= -1;
      if ((next & YIELD_MASK) === 0) yield;
    }
    if (this.visited.length === 0) this.step(starts.filter((state) => distances[state] < 0));
    for (let distance = 1; distance < goalDistance; distance++) {
      this.step(onward(this.at), mayTake);
      yield;
    }
  }
}
