/** Steps a system on real values, with no tables and no symmetry. Traces are built and re-checked this way. */
import { choicesOf, execute, executeOnce, type Outcome } from "./execute.js";
import type { Slot } from "./slots.js";
import type { Condition, Rule, System } from "./system.js";

/** A value for each slot, by index. Slots past the end hold their initial values. */
export type State = readonly unknown[];

/** A step, named by position: the rule's index, and the option taken at each fork. */
export interface Move {
  readonly rule: number;
  readonly choices: readonly number[];
}

/** A run of the system. */
export interface Route {
  /** The choices of `System.start` that give the initial state. */
  readonly start: readonly number[];
  readonly moves: readonly Move[];
  /** For a run that goes on for ever: the moves from this index on repeat. At `moves.length`, the run stutters. */
  readonly loopFrom?: number;
}

export interface Successor extends Outcome {
  readonly move: Move;
  /** The state after the step; the same state if there was no step. */
  readonly state: State;
}

/** The rule index of the moves that lead to initial states. */
export const START = -1;

export function lookUp(state: State): (slot: Slot) => unknown {
  return (slot) => (slot.index < state.length ? state[slot.index] : slot.initial);
}

export function initialStates(system: System): Successor[] {
  return successorsBy(system, [], START);
}

/** Every step, cut and error out of a state, in canonical order. */
export function successors(system: System, state: State): Successor[] {
  return system.rules.flatMap((_, rule) => successorsBy(system, state, rule));
}

export function successorsBy(system: System, state: State, rule: number): Successor[] {
  return execute(system, ruleAt(system, rule), lookUp(state), [], { describe: true })
    .filter((outcome) => outcome.step || outcome.error || outcome.cutBy !== undefined)
    .map((outcome) => toSuccessor(system, state, rule, outcome));
}

export function take(system: System, state: State, move: Move): Successor {
  const outcome = executeOnce(system, ruleAt(system, move.rule), lookUp(state), move.choices, { describe: true });
  return toSuccessor(system, state, move.rule, outcome);
}

/** Whether a state meets a condition on states. Throws the spec's error if the predicate is broken. */
export function meets(system: System, state: State, condition: Condition): boolean {
  const outcome = executeOnce(system, condition.judge as Rule, lookUp(state), []);
  if (outcome.error) throw outcome.error;
  return outcome.transaction.marks.length > 0;
}

function ruleAt(system: System, rule: number): Rule {
  return rule === START ? system.start : system.rules[rule];
}

function toSuccessor(system: System, state: State, rule: number, outcome: Outcome): Successor {
  const move = { rule, choices: choicesOf(outcome) };
  if (!outcome.step) return { ...outcome, move, state };
  const next = system.slots.list.map(lookUp(state));
  for (const [{ index }, effect] of outcome.transaction.effects) {
    next[index] = effect.change ? effect.change.apply(next[index] as never) : effect.value;
  }
  return { ...outcome, move, state: next };
}
