/** Shortens a route on the user's own handlers, so it serves any strategy and needs no tables. */
import {
  checkOrderOf,
  type Move,
  meets,
  type Route,
  START,
  type State,
  type Successor,
  successorsBy,
  take,
} from "../model/concrete.js";
import { isAboutRest } from "../model/properties.js";
import { SpecError } from "../model/spec-error.js";
import { isStandstill } from "../model/standstill.js";
import type { System, SystemProperty } from "../model/system.js";
import type { Task } from "../runtime/task.js";
import { encode } from "../values/encode.js";
import type { Failure } from "./checker.js";
import { shrink } from "./shrink.js";

/** Steps to try in all, which take a second or so. */
const EFFORT = 20_000;
/** With more ways than this to take a rule, only the one with the same choices is tried. */
const MOST_WAYS = 16;

/** Whether a run may end with this step. */
type Goal = (system: System, last: Successor) => boolean;

export function shortenViolation(system: System, route: Route, property: SystemProperty): Task<Route> {
  return shorten(system, route, meeting(property));
}

/** For a route that no table has checked for a dependence on order. Throws `Reshape` if it has one. */
export function checkOrderAlong(system: System, route: Route, property: SystemProperty): void {
  const replayer = new Replayer(system, route, meeting(property));
  replayer.checkOrder(replayer.original);
}

/** Whether the last step of a route breaks a property, or reaches a `sometimes`. */
export function endsInMeeting(system: System, route: Route, property: SystemProperty): boolean {
  const { original, start } = new Replayer(system, route, meeting(property));
  return meeting(property)(system, original.at(-1)?.outcome ?? start);
}

/** Of the states that a property about rest speaks of, a single state shows only a standstill. */
export function isJudgedIn(system: System, state: State, { kind }: SystemProperty): boolean {
  return !isAboutRest(kind) || isStandstill(system, state, kind);
}

function meeting(property: SystemProperty): Goal {
  const [condition] = property.conditions;
  return (on, { step, state, transaction }) => {
    if (!step) return false;
    if (!condition.judge) return transaction.marks.includes(condition.mark);
    // A predicate about rest need make sense only there.
    return isJudgedIn(on, state, property) && meets(on, state, condition);
  };
}

/** `judged` is absent if a step threw, and is otherwise the properties of which one did. */
export function* shortenFailure(
  system: System,
  { error, route }: Failure,
  judged: readonly SystemProperty[] | undefined,
): Task<Failure> {
  const throwsAlike: Goal = (on, last) => {
    if (!judged || !last.step) return !judged && last.error?.message === error.message;
    try {
      for (const property of judged)
        if (property.conditions[0].judge && isJudgedIn(on, last.state, property))
          meets(on, last.state, property.conditions[0]);
      return false;
    } catch (thrown) {
      if (thrown instanceof SpecError) return thrown.message === error.message;
      throw thrown;
    }
  };
  return { error, route: route && (yield* shorten(system, route, throwsAlike)) };
}

function* shorten(system: System, route: Route, goal: Goal): Task<Route> {
  const replayer = new Replayer(system, route, goal);
  let steps = replayer.original;
  const replay = (candidate: readonly Taken[]): readonly Taken[] | undefined => replayer.replay(candidate);
  const isWorthIt = (): boolean => replayer.tried < EFFORT;
  for (let before = Infinity; steps.length < before && isWorthIt();) {
    steps = yield* shrink(steps, replay, isWorthIt);
    before = steps.length;
    // A step and the one that undoes it can go only together.
    for (let first = steps.length - 2; first >= 0 && steps.length === before; first--) {
      for (let second = first + 1; second < before - 1 && steps.length === before && isWorthIt(); second++) {
        steps = replay(steps.toSpliced(second, 1).toSpliced(first, 1)) ?? steps;
        yield;
      }
    }
  }
  replayer.checkOrder(steps);
  return { start: route.start, moves: steps.map(({ move }) => move) };
}

interface Taken {
  readonly from: State;
  readonly move: Move;
  readonly outcome: Successor;
}

/** Takes steps again from other states. A choice is a position, which shifts, so a step is known by what happened in it. */
class Replayer {
  readonly start: Successor;
  readonly original: readonly Taken[];
  tried = 0;

  constructor(
    private readonly system: System,
    route: Route,
    private readonly goal: Goal,
  ) {
    this.start = take(system, [], { rule: START, choices: route.start });
    let { state } = this.start;
    this.original = route.moves.map((move) => {
      const taken = { from: state, move, outcome: take(system, state, move) };
      state = taken.outcome.state;
      return taken;
    });
  }

  /** Takes those of the steps that can happen. Returns the ones up to the goal, if they reach it. */
  replay(candidate: readonly Taken[]): Taken[] | undefined {
    const steps: Taken[] = [];
    let { state } = this.start;
    for (const planned of candidate) {
      const isUnchanged = planned.from === state;
      const outcome = isUnchanged ? planned.outcome : this.likest(state, planned);
      if (!outcome) continue;
      const taken = isUnchanged ? planned : { from: state, move: outcome.move, outcome };
      if (!isUnchanged && this.isGoal(outcome)) return [...steps, taken];
      if (!outcome.step) continue;
      steps.push(taken);
      state = outcome.state;
    }
    return undefined;
  }

  /** No table need have made these steps, so nothing else has checked them. Throws `Reshape`. */
  checkOrder(steps: readonly Taken[]): void {
    const checking = { ...this.system, checksOrder: true, isScouted: false };
    for (const { from, move } of steps) checkOrderOf(checking, from, move);
    this.goal(checking, steps.at(-1)?.outcome ?? this.start);
  }

  private likest(state: State, { move, outcome: planned }: Taken): Successor | undefined {
    this.tried++;
    const same = take(this.system, state, move);
    const { forks } = same.transaction;
    const isPossible = forks.every(({ choice, options }) => choice < options) && (same.step || same.error);
    const ways = forks.reduce((product, { options }) => product * options, 1);
    if (ways === 1 || ways > MOST_WAYS || (isPossible && distance(planned, same) === 0))
      return isPossible ? same : undefined;
    const others = successorsBy(this.system, state, move.rule).filter(({ step }) => step);
    this.tried += ways;
    return others.sort((left, right) => distance(planned, left) - distance(planned, right))[0];
  }

  /** Another mistake in the spec is for a search to report. */
  private isGoal(outcome: Successor): boolean {
    try {
      return this.goal(this.system, outcome);
    } catch (thrown) {
      if (thrown instanceof SpecError) return false;
      throw thrown;
    }
  }
}

function distance({ step: planned }: Successor, { step }: Successor): number {
  if (!planned || !step) return planned === step ? 0 : 3;
  if (planned.name !== step.name) return 2;
  const [one, other] = [planned, step].map(({ delivered, chosen, lost }) => encode([delivered, chosen, lost]));
  return one === other ? 0 : 1;
}
