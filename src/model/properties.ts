import type { ConsistencyClaim } from "./consistency/claim.js";
import { aFunction, aString, fields, that } from "./settings.js";
import type { Root } from "./source/root.js";
import type { NodeId } from "./step.js";

export type PropertyKind =
  | "always"
  | "everyStep"
  | "sometimes"
  | "atQuiescence"
  | "noDeadlock"
  | "alwaysPossible"
  | "eventually"
  | "leadsTo"
  | "eventuallyAlways"
  | "alwaysEventually";

export interface PropertyOptions<Subject> {
  /** What the property means, for reports. */
  readonly description?: string;
  /** Says why it fails, with the figures. Called only on the last state or step of a counterexample. */
  readonly explain?: (subject: Subject) => string;
}

export interface OptionsWithItems<Subject, Item> extends Pick<PropertyOptions<Subject>, "description"> {
  /** Makes the claim for each of these apart. The predicates get the item as a second argument. */
  readonly each?:
    readonly Item[] | ((cluster: { readonly ids: (role?: string) => readonly NodeId[] }) => readonly Item[]);
  /** Says why it fails, with the figures. Called only on the last state or step of a counterexample. */
  readonly explain?: (subject: Subject, item: Item) => string;
}

type Predicate<Subject, Item> = (subject: Subject, item: Item) => boolean;

export interface PredicateClaim<Subject> extends Omit<OptionsWithItems<Subject, never>, "each"> {
  readonly each?: OptionsWithItems<Subject, unknown>["each"];
  readonly predicates: readonly Predicate<Subject, never>[];
}

/** A claim about states, about steps or about the calls of clients: exactly one of the three is there. */
export interface Property<World, Transition> {
  readonly kind: PropertyKind;
  readonly ofStates?: PredicateClaim<World>;
  readonly ofSteps?: PredicateClaim<Transition>;
  readonly ofCalls?: ConsistencyClaim & PropertyOptions<World>;
  /** With `ofSteps`: what the initial states must satisfy, in place of the start as a step. */
  readonly ofStart?: PredicateClaim<World>;
  /** Where the predicates are the checker's own: the user's functions that they call, whose source is read instead. */
  readonly roots?: readonly Root[];
}

type OfStates = <World>(
  predicate: (world: World) => boolean,
  options?: PropertyOptions<World>,
) => Property<World, unknown>;
type OfSteps = <Step>(predicate: (step: Step) => boolean, options?: PropertyOptions<Step>) => Property<unknown, Step>;
type OfStatesWithItems = <World, Item = NodeId>(
  predicate: Predicate<World, Item>,
  options?: OptionsWithItems<World, Item>,
) => Property<World, unknown>;
type OfStepsWithItems = <Step, Item = NodeId>(
  predicate: Predicate<Step, Item>,
  options?: OptionsWithItems<Step, Item>,
) => Property<unknown, Step>;

export const PROPERTY_OPTIONS = { description: aString, explain: aFunction };
const someItems = that((value) => Array.isArray(value) || typeof value === "function", "a list, or ({ ids }) => list");

function claimOf<Subject, Item>(
  kind: PropertyKind,
  predicates: readonly Predicate<Subject, Item>[],
  options: OptionsWithItems<Subject, Item> = {},
): PredicateClaim<Subject> {
  for (const predicate of predicates) aFunction(predicate, `the predicate of ${kind}`);
  const takesItems = isLiveness(kind) || kind === "alwaysPossible";
  fields(takesItems ? { ...PROPERTY_OPTIONS, each: someItems } : PROPERTY_OPTIONS)(options, `${kind}'s options`);
  return { ...options, predicates };
}

function ofStates(kind: PropertyKind): OfStatesWithItems {
  return (predicate, options) => ({ kind, ofStates: claimOf(kind, [predicate], options) });
}

function ofSteps(kind: PropertyKind): OfStepsWithItems {
  return (predicate, options) => ({ kind, ofSteps: claimOf(kind, [predicate], options) });
}

function ofRuns(kind: PropertyKind): OfStatesWithItems & { readonly step: OfStepsWithItems } {
  return Object.assign(ofStates(kind), { step: ofSteps(kind) });
}

/** Holds in every reachable state. */
export const always: OfStates = ofStates("always");

/** Holds for every step, including those that change nothing. */
export const everyStep: OfSteps = ofSteps("everyStep");

/** Some reachable state satisfies it, or with `sometimes.step` some step. Guards against a pass that tested nothing. */
export const sometimes: OfStates & { readonly step: OfSteps } = ofRuns("sometimes");

/** Holds wherever the system can come to rest: in every state of a set that only optional steps lead out of. */
export const atQuiescence: OfStates = ofStates("atQuiescence");

export interface DeadlockOptions<World> extends PropertyOptions<World> {
  /** The states in which the system may properly end. Without it there are none. */
  readonly unless?: (world: World) => boolean;
}

/** In every reachable state some step that is not optional changes the state, unless it is a proper end. */
export function noDeadlock<World>(options: DeadlockOptions<World> = {}): Property<World, unknown> {
  that((value) => typeof value !== "function", "{ unless: (world) => ... }")(options, "the argument of noDeadlock");
  fields({ ...PROPERTY_OPTIONS, unless: aFunction })(options, "noDeadlock's options");
  const { unless = () => false, ...others } = options;
  return { kind: "noDeadlock", ofStates: { ...others, predicates: [unless] }, ...(!options.unless && { roots: [] }) };
}

/** From every reachable state, one that satisfies it can still be reached, with no help from a fault. */
export const alwaysPossible = ofStates("alwaysPossible");

/** Every fair run reaches a state that satisfies it, or with `.step` takes such a step. */
export const eventually = ofRuns("eventually");

/** In every fair run it holds from some point on: in every state, or with `.step` of every step. */
export const eventuallyAlways = ofRuns("eventuallyAlways");

/** In every fair run it holds again and again: in a state, or with `.step` of a step. */
export const alwaysEventually = ofRuns("alwaysEventually");

/** In every fair run, whenever `trigger` holds, `goal` holds then or later. With `.step`, both are about steps. */
export const leadsTo = Object.assign(
  <World, Item = NodeId>(
    trigger: Predicate<World, Item>,
    goal: Predicate<World, Item>,
    options?: OptionsWithItems<World, Item>,
  ): Property<World, unknown> => ({ kind: "leadsTo", ofStates: claimOf("leadsTo", [trigger, goal], options) }),
  {
    step: <Step, Item = NodeId>(
      trigger: Predicate<Step, Item>,
      goal: Predicate<Step, Item>,
      options?: OptionsWithItems<Step, Item>,
    ): Property<unknown, Step> => ({ kind: "leadsTo", ofSteps: claimOf("leadsTo", [trigger, goal], options) }),
  },
);

export function isLiveness(kind: PropertyKind): boolean {
  return kind === "eventually" || kind === "leadsTo" || kind === "eventuallyAlways" || kind === "alwaysEventually";
}

/** Whether it is broken by states that the system cannot leave. */
export function isAboutRest(kind: PropertyKind): boolean {
  return kind === "atQuiescence" || kind === "noDeadlock" || kind === "alwaysPossible";
}

/** Whether a property's conditions are met by a false predicate rather than by a true one. */
export function isMetWhenFalse(kind: PropertyKind): boolean {
  return kind === "always" || kind === "everyStep" || isAboutRest(kind);
}
