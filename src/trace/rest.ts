/** Whether a state is at rest: in a terminal component of the steps that are not optional, with no cut step. */
import { type State, type Successor, successorsBy } from "../model/concrete.js";
import type { System } from "../model/system.js";
import type { Rest } from "./trace.js";
import { keyOf } from "./walk.js";

/** Every step and cut of one rule. Throws the spec's error if it has one here. */
export function outcomesOf(system: System, state: State, rule: number): Successor[] {
  const outcomes = successorsBy(system, state, rule);
  for (const { error } of outcomes) if (error) throw error;
  return outcomes;
}

export interface RestLimit {
  /** How far to look for the way back to the state. */
  readonly maxRestStates: number;
  /** A search has shown the state to be at rest, and has the last word where there are more states than that. */
  readonly isRestKnown?: boolean;
}

interface Visit {
  readonly order: number;
  readonly next: State[];
  /** The earliest visit known to be reachable from here. */
  earliest: number;
}

/** The search for the way back met more states than it was allowed. This is neither a yes nor a no. */
export class RestUndecided extends Error {
  constructor(maxStates: number) {
    super(`the system goes on for over ${maxStates} states, too many to tell whether it is at rest`);
  }
}

/**
 * Returns the resting place, or says why the state is not in one, or throws `RestUndecided`.
 * This is Tarjan's search, stopped at the first component that it completes: that one is terminal, so the state is at
 * rest only if it is the state's own.
 */
export function restAt(system: System, state: State, { maxRestStates, isRestKnown }: RestLimit): Rest | string {
  const rules = system.rules.map((rule, index) => ({ ...rule, index }));
  const orders = new Map<string, number>();
  const circling = new Set<string>();
  const path: Visit[] = [];
  let cutBy: string | undefined;
  const visit = (reached: State, key: string): void => {
    const outcomes = rules.flatMap((rule) => (rule.optional ? [] : outcomesOf(system, reached, rule.index)));
    cutBy ??= outcomes.find((outcome) => outcome.cutBy !== undefined)?.cutBy;
    for (const name of namesOf(outcomes)) circling.add(name);
    path.push({ order: orders.size, earliest: orders.size, next: outcomes.map((outcome) => outcome.state) });
    orders.set(key, orders.size);
  };

  visit(state, keyOf(state));
  for (let top = path.at(-1); top; top = path.at(-1)) {
    if (cutBy !== undefined) return `the system is not at rest: it goes on to the bound "${cutBy}"`;
    if (orders.size > maxRestStates && isRestKnown) break;
    if (orders.size > maxRestStates) throw new RestUndecided(maxRestStates);
    const next = top.next.pop();
    if (next) {
      const key = keyOf(next);
      const order = orders.get(key);
      if (order === undefined) visit(next, key);
      else top.earliest = Math.min(top.earliest, order);
      continue;
    }
    path.pop();
    const parent = path.at(-1);
    if (parent && top.earliest === top.order) return "the system is not at rest: it can still move on for good";
    if (parent) parent.earliest = Math.min(parent.earliest, top.earliest);
  }
  const optional = rules.flatMap((rule) => (rule.optional ? successorsBy(system, state, rule.index) : []));
  const rest = { states: orders.size, circling: [...circling], optional: [...new Set(namesOf(optional))] };
  return path.length > 0 ? { ...rest, partial: true } : rest;
}

function namesOf(outcomes: readonly Successor[]): string[] {
  return outcomes.flatMap(({ step }) => (step?.delivered ? `delivery of ${step.name}` : (step?.name ?? [])));
}
