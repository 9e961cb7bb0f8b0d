import { AS_INSERTED } from "../values/arrangement.js";
import { Orders } from "../values/places.js";
import { format } from "../values/format.js";
import { isObject } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { ACTION_OPTIONS, type ActionOptions, budgetOf, type StepContext, stepContext } from "./action.js";
import { assemble, type Declarations, declare, NO_DECLARATIONS, type Transition } from "./declarations.js";
import { expectNoDroppedState, isCheckedForDrops } from "./dropped-state.js";
import type { FairGroup } from "./fairness.js";
import { hiddenFields } from "./hiding.js";
import type { Property } from "./properties.js";
import { budgetBounds, isLimited, switchedOffAmong } from "./premises.js";
import { aFunction, aName, anArray, fields, listOf, that } from "./settings.js";
import type { Shape } from "./shape.js";
import { type Slot, Slots } from "./slots.js";
import { derived, expectNoneDiscarded } from "./source/lineage.js";
import type { Root } from "./source/root.js";
import { rootsOfMachine } from "./source/roots.js";
import { underWatch } from "./source/watch.js";
import { blame, expectBoolean, expectSynchronous, SpecError } from "./spec-error.js";
import { flatten } from "./flatten.js";
import { newStep, type Step } from "./step.js";
import type { LowerOptions, Model, Rule, System } from "./system.js";
import type { Reader } from "./readers.js";

export type MachineConfig<State> = ({ readonly init: State } | { readonly inits: readonly State[] }) & {
  /** Groups of interchangeable names, which the state holds as strings or keys. */
  readonly symmetric?: readonly (readonly string[])[];
};

export interface MachineAction<State, Subject, Event> extends ActionOptions {
  /** Makes one action for each item, such as each process. Fairness applies to each. */
  readonly each?: readonly Subject[];
  readonly when?: (state: State, subject: Subject) => boolean;
  /** Changes `state` in place. */
  readonly run: (state: State, subject: Subject, context: StepContext<Event>) => void;
}

export type MachineTransition<State, Event = unknown> = Transition<State, Step<never, Event, never>>;

/** A machine as the standard that another model is held to: its steps, with the whole state in one slot. */
export interface Abstraction {
  readonly inits: readonly unknown[];
  readonly system: System;
  readonly slot: Slot;
  readonly roots: readonly Root[];
}

type AnyAction = MachineAction<never, never, never>;

const aState = that(isObject, "an object, such as { count: 0 }");
const checkConfig = fields({ init: aState, inits: listOf(aState), symmetric: listOf(listOf(aName)) });
const checkAction = fields({ ...ACTION_OPTIONS, each: anArray, when: aFunction, run: aFunction }, ["run"]);

/** Guarded actions over shared state. Every method returns a new model. */
export class Machine<State, Event> implements Model {
  private readonly orders = new Orders();

  constructor(
    private readonly config: MachineConfig<State>,
    private readonly actions: ReadonlyMap<string, AnyAction> = new Map(),
    private readonly declared: Declarations = NO_DECLARATIONS,
  ) {}

  action<Subject = undefined>(name: string, action: MachineAction<State, Subject, Event>): Machine<State, Event> {
    aName(name, "the name of an action");
    checkAction(action, `actions.${name}`);
    if (this.actions.has(name)) throw new SpecError(`Action "${name}" is declared twice. Rename one.`);
    const actions = new Map(this.actions).set(name, action as unknown as AnyAction);
    return derived(this, new Machine(this.config, actions, this.declared));
  }

  properties(properties: Record<string, Property<State, MachineTransition<State, Event>>>): Machine<State, Event> {
    return this.declaring("properties", properties);
  }

  /** A step into a state that fails one of these is cut and counted. */
  bounds(bounds: Record<string, (state: State) => boolean>): Machine<State, Event> {
    return this.declaring("bounds", bounds);
  }

  /** A step that fails one of these cannot happen. Reports list them by name. */
  assume(assumptions: Record<string, (step: MachineTransition<State, Event>) => boolean>): Machine<State, Event> {
    return this.declaring("assumptions", assumptions);
  }

  /** Values that a counterexample shows at every step. */
  figures(figures: Record<string, (state: State) => unknown>): Machine<State, Event> {
    return this.declaring("figures", figures);
  }

  /** Fairness for several actions or items taken as one. */
  fairness(groups: Record<string, FairGroup>): Machine<State, Event> {
    return this.declaring("fairness", groups);
  }

  /** Keeps fields that only properties need out of traces. */
  hide(...fields: (keyof State & string)[]): Machine<State, Event> {
    return this.declaring("hidden", hiddenFields(fields, initialStatesOf(this.config)[0], "the state"));
  }

  /** For the checker's own use. Bounds only keep a search of this machine finite, so they are left out. */
  asAbstraction(): Abstraction {
    const [limited] = [...this.actions].find(([, { budget }]) => isLimited(budget)) ?? [];
    if (limited !== undefined) {
      throw new SpecError(
        `Action "${limited}" of the abstract machine has a budget, of which a mapping cannot say how much is spent. ` +
          "Take the budget out, or count in its state.",
      );
    }
    expectNoneDiscarded(this);
    const declared = { ...NO_DECLARATIONS, assumptions: this.declared.assumptions };
    const actions = new Map([...this.actions].filter(([, { budget }]) => budget !== 0));
    const system = new Machine(this.config, actions, declared).lower();
    const roots = rootsOfMachine(actions.values(), declared);
    return { inits: initialStatesOf(this.config), system, slot: system.slots.list[0], roots };
  }

  /** For the checker's own use. */
  lower(options: LowerOptions = {}): System {
    const inits = initialStatesOf(this.config);
    const symmetric = this.config.symmetric ?? [];
    const slots = new Slots(this.orders, symmetric.flat());
    const shape = flatten(slots, "state", inits[0], options.flattenExcept);
    const start: Rule = {
      kind: "start",
      key: ["start"],
      title: "the initial state",
      run(transaction) {
        shape.assign(transaction, inits[transaction.fork(inits.length)]);
        return newStep("start", "start", "start");
      },
    };
    const world = (reader: Reader): unknown => shape.view(reader);
    const rules = [...this.actions].flatMap(([name, action]) => actionRules(name, action, slots, shape));
    const actions = [...this.actions].filter(([, action]) => action.budget !== 0).map(([name]) => name);
    const system = assemble(
      {
        kind: "machine",
        slots,
        start,
        rules,
        actions,
        symmetric,
        bounds: [],
        implied: { assumptions: [], bounds: budgetBounds(this.actions), switchedOff: switchedOffAmong(this.actions) },
        filteredFaults: [],
        world,
        shownEnvelope: (envelope) => envelope,
        picture: (reader) => ({
          nodes: [],
          inFlight: [],
          state: snapshot(world(reader), undefined, this.orders.root("state").forDisplay),
        }),
      },
      this.declared,
      options,
    );
    return underWatch(this, system, [this.config, this.actions, this.declared], () =>
      rootsOfMachine(this.actions.values(), this.declared),
    );
  }

  private declaring<Kind extends keyof Declarations>(kind: Kind, added: Declarations[Kind]): Machine<State, Event> {
    return derived(this, new Machine(this.config, this.actions, declare(this.declared, kind, added)));
  }
}

export function machine<State extends object, Event = unknown>(config: MachineConfig<State>): Machine<State, Event> {
  checkConfig(config, "machine");
  if ("init" in config && "inits" in config) throw new SpecError('The machine has both "init" and "inits". Keep one.');
  const inits = initialStatesOf(config);
  if (inits[0] === undefined)
    throw new SpecError('The machine has no initial state. Give "init", or at least one in "inits".');
  try {
    for (const init of inits) snapshot(init);
  } catch (error) {
    throw blame("the initial state", error);
  }
  return new Machine(config);
}

function initialStatesOf<State>(config: MachineConfig<State>): readonly State[] {
  return "inits" in config ? (config.inits ?? []) : [config.init];
}

function actionRules(name: string, action: AnyAction, slots: Slots, shape: Shape): Rule[] {
  const budget = budgetOf(slots, [name], action.budget);
  return snapshot(action.each ?? [undefined as never], undefined, AS_INSERTED).map((subject) => ({
    kind: "action",
    variant: name,
    key: [`action ${name}`, subject],
    title: action.each ? `action ${name}(${format(snapshot(subject))})` : `action ${name}`,
    optional: action.optional,
    fair: action.fair,
    run(transaction) {
      if (!budget.isLeft(transaction)) return undefined;
      if (action.when) {
        transaction.enter(action.when);
        const readOnly = shape.view(transaction.before) as never;
        if (!expectBoolean(action.when(readOnly, subject), "its guard")) return undefined;
      }
      const step = newStep("action", name, name, { subject });
      const state = shape.edit(transaction);
      transaction.enter((transaction.handler = action.run));
      const result: unknown = action.run(state.value() as never, subject, stepContext(transaction, step));
      expectSynchronous(result, "it");
      state.commit();
      if (isCheckedForDrops(result, transaction))
        expectNoDroppedState(result, shape.view(transaction.before), state.value());
      budget.spend(transaction);
      return step;
    },
  }));
}
