/** What a machine or a cluster means to the naive explorer: whole states, and rules that make new ones. */
import type { Lens } from "./lens.js";
import { frozen } from "./values.js";

/** Returns a number below `options`. The rule is run again for each of the others. */
export type Pick = (options: number) => number;

export interface Made<State> {
  readonly state: State;
  readonly step: object;
  /** What the step counts toward in `fired`, if the rule does not say. */
  readonly action?: string;
}

export interface NaiveRule<State = unknown> {
  readonly action?: string;
  readonly isFault?: boolean;
  readonly optional?: boolean;
  readonly fair?: "weak" | "strong";
  /** What a group of fairness sees of it. Faults are in none. */
  readonly member?: { name: string; node?: string; item?: unknown };
  run(state: State, pick: Pick): Made<State> | undefined;
}

export interface Semantics<State = unknown> {
  readonly rules: readonly NaiveRule<State>[];
  readonly symmetric: readonly (readonly string[])[];
  /** An initial state. If the start is a step, that too, with the state before it. */
  start(pick: Pick): { state: State; step?: object; before?: State };
  /** Equal for two states exactly when the lens shows them alike. */
  key(state: State, lens: Lens): string;
  /** What properties see. The parts that are as they were `before` are the objects that it has. */
  world(state: State, before?: State): unknown;
  /** The parts of a state that a trace shows. */
  picture(state: State): object;
}

/** Thrown to abandon a step that passes a bound. */
export class Cut {
  constructor(readonly bound: string) {}
}

/** Counts through every sequence of picks, like an odometer. */
export class Choices {
  private readonly wheels: { taken: number; options: number }[] = [];
  private position = 0;

  readonly pick: Pick = (options) => (this.wheels[this.position++] ??= { taken: 0, options }).taken;

  /** Moves on to the next sequence. After the last, returns false and is ready to begin again. */
  advance(): boolean {
    const { wheels } = this;
    this.position = 0;
    while (wheels.length > 0 && ++wheels[wheels.length - 1].taken === wheels[wheels.length - 1].options) wheels.pop();
    return wheels.length > 0;
  }
}

export function newStep(kind: string, name: string, node?: string, subject?: unknown, delivered?: unknown) {
  return { kind, name, node, subject, delivered, sent: [], events: [], chosen: [] };
}

/** The calls that every handler may make. */
export function stepCalls(step, pick: Pick, node?: string) {
  return {
    choose(options) {
      const list = [...options];
      if (list.length === 0) throw new Error("choose was given no options");
      const option = list[pick(list.length)];
      step.chosen.push(option);
      return option;
    },
    emit: (event) => void step.events.push({ node, event: frozen(event) }),
    cut(bound) {
      throw new Cut(bound);
    },
  };
}

/** The budgets of a model. A state's `spent` says how much of each is gone. */
export class Budgets {
  private readonly names: string[] = [];

  get unspent(): number[] {
    return this.names.map(() => 0);
  }

  /** Makes a rule count its steps, and stop at the budget. Rules of one name share it. */
  limit<State extends { spent: number[] }>(name: string, budget, rule: NaiveRule<State>): NaiveRule<State> {
    if (budget === undefined || budget === Infinity) return rule;
    if (!this.names.includes(name)) this.names.push(name);
    const at = this.names.indexOf(name);
    const run = (state: State, pick: Pick) => {
      const made = state.spent[at] < budget ? rule.run(state, pick) : undefined;
      if (made) made.state.spent = state.spent.with(at, state.spent[at] + 1);
      return made;
    };
    return { ...rule, run };
  }
}
