/** What a machine or a cluster means to the naive explorer: whole states, and rules that make new ones. */
import { frozen, type Rename } from "./values.js";

/** Returns a number below `options`. The rule is run again for each of the others. */
export type Pick = (options: number) => number;

export interface NaiveRule<State> {
  /** What its steps count toward in `fired`, unless the step says. */
  readonly action?: string;
  readonly isFault?: boolean;
  readonly optional?: boolean;
  readonly fair?: "weak" | "strong";
  run(state: State, pick: Pick): { state: State; step: object; action?: string } | undefined;
}

export interface Semantics<State = unknown> {
  readonly rules: readonly NaiveRule<State>[];
  readonly symmetric: readonly (readonly string[])[];
  start(pick: Pick): State;
  key(state: State, rename?: Rename): string;
  /** What properties see. */
  world(state: State): unknown;
  /** The parts of a state that a trace shows. */
  picture(state: State): object;
}

/** Thrown to abandon a step that passes a bound. */
export class Cut {
  constructor(readonly bound: string) {}
}

/** Calls `attempt` once for every sequence of picks. */
export function forEveryChoice(attempt: (pick: Pick) => void): void {
  const pending: number[][] = [[]];
  while (pending.length > 0) {
    const planned = pending.pop() as number[];
    const made: number[] = [];
    attempt((options) => {
      if (made.length >= planned.length) {
        for (let other = options - 1; other > 0; other--) pending.push([...made, other]);
      }
      made.push(planned[made.length] ?? 0);
      return made.at(-1) as number;
    });
  }
}

export function newStep(kind: string, name: string, about = {}) {
  const blank = { node: undefined, subject: undefined, delivered: undefined };
  return { kind, name, ...blank, ...about, sent: [], events: [], chosen: [] };
}

/** The calls that every handler may make. */
export function stepCalls(step, pick: Pick, node?: string) {
  return {
    choose(options) {
      const list = [...options];
      if (list.length === 0) throw new Error("choose was given no options");
      step.chosen.push(list[pick(list.length)]);
      return step.chosen.at(-1);
    },
    emit: (event) => void step.events.push({ node, event: frozen(event) }),
    cut(bound) {
      throw new Cut(bound);
    },
  };
}

/** Makes a rule count its steps in the state's `spent`, and stop at the budget. */
export function budgeted<State extends { spent: object }>(name: string, budget, rule: NaiveRule<State>) {
  if (budget === undefined || budget === Infinity) return rule;
  const run = (state: State, pick: Pick) => {
    const used = state.spent[name] ?? 0;
    const result = used < budget ? rule.run(state, pick) : undefined;
    return result && { ...result, state: { ...result.state, spent: { ...state.spent, [name]: used + 1 } } };
  };
  return { ...rule, run };
}
