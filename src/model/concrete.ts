/** Steps a system on real values, with no tables and no symmetry. Traces are built and re-checked this way. */
import { everyBranch } from "./enumeration.js";
import { choicesOf, execute, executeOnce, type Outcome } from "./execute.js";
import { Prober } from "./prober.js";
import { Reshape, type Slot } from "./slots.js";
import type { Condition, Rule, System } from "./system.js";
import type { Choices } from "./transaction.js";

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

const checkedStarts = new WeakSet<System>();

export function initialStates(system: System): Successor[] {
  return [...eachInitialState(system)];
}

/** For a caller that keeps little of each: where many runs are kept, the runtime takes all later ones for long-lived too. */
export function eachInitialState(system: System): Generator<Successor> {
  // No table learns the start, so nothing else checks it.
  const mayListAny =
    system.kind === "cluster" || system.bounds.length > 0 || system.properties.some(({ testsStart }) => testsStart);
  if (mayListAny && !checkedStarts.has(system)) checkOrder(system, system.start, []);
  checkedStarts.add(system);
  return eachSuccessorBy(system, [], START, everyBranch);
}

/** Every step, cut and error out of a state, in canonical order. */
export function* successors(system: System, state: State): Generator<Successor> {
  for (let rule = 0; rule < system.rules.length; rule++) yield* eachSuccessorBy(system, state, rule);
}

export function successorsBy(system: System, state: State, rule: number): Successor[] {
  return [...eachSuccessorBy(system, state, rule, everyBranch)];
}

export function* eachSuccessorBy(system: System, state: State, rule: number, list = execute): Generator<Successor> {
  if (system.checksOrder) checkOrder(system, ruleAt(system, rule), state);
  for (const outcome of list(system, ruleAt(system, rule), lookUp(state), [], { describe: true })) {
    if (outcome.step || outcome.error || outcome.cutBy !== undefined) yield toSuccessor(system, state, rule, outcome);
  }
}

/** Runs `attempt` again for as long as it finds that the model it has lowered must keep more order, or less. */
export function untilSettled<Result>(attempt: () => Result): Result {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof Reshape)) throw error;
    }
  }
}

const probers = new WeakMap<System, Prober>();

/** Throws `Reshape` if the move depends on an order that the state has lost. Its rule's other branches may be too many to list. */
export function checkOrderOf(system: System, state: State, { rule, choices }: Move): void {
  checkOrder(system, ruleAt(system, rule), state, (fork, options) => (choices[fork] ?? 0) % options);
}

function checkOrder(system: System, rule: Rule, state: State, choices: Choices = []): void {
  let prober = probers.get(system);
  if (!prober) probers.set(system, (prober = new Prober(system)));
  prober.evaluate(rule, lookUp(state), choices);
}

export function take(system: System, state: State, move: Move): Successor {
  const outcome = executeOnce(system, ruleAt(system, move.rule), lookUp(state), move.choices, { describe: true });
  return toSuccessor(system, state, move.rule, outcome);
}

/** Whether a state meets a condition on states. Throws the spec's error if the predicate is broken. */
export function meets(system: System, state: State, condition: Condition): boolean {
  if (system.checksOrder) checkOrder(system, condition.judge as Rule, state);
  const outcome = executeOnce(system, condition.judge as Rule, lookUp(state), []);
  if (outcome.error) throw outcome.error;
  return outcome.transaction.marks.length > 0;
}

/** Whether a step meets a condition on steps, or the state after it one on states. */
export function isMetBy(
  system: System,
  { state, marks }: { readonly state: State; readonly marks: readonly number[] },
  condition: Condition,
): boolean {
  return condition.judge ? meets(system, state, condition) : marks.includes(condition.mark);
}

function ruleAt(system: System, rule: number): Rule {
  return rule === START ? system.start : system.rules[rule];
}

function toSuccessor(system: System, state: State, rule: number, outcome: Outcome): Successor {
  const move = { rule, choices: choicesOf(outcome) };
  const { transaction, step, cutBy, error } = outcome;
  if (!step) return { transaction, step, cutBy, error, move, state };
  const next = system.slots.list.map(lookUp(state));
  for (const [{ index }, effect] of transaction.effects) {
    next[index] = effect.change ? effect.change.apply(next[index] as never) : effect.value;
  }
  return { transaction, step, cutBy, error, move, state: next };
}
