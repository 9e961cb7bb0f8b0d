import { aFunction, aString, fields } from "./settings.js";

export type PropertyKind =
  | "always"
  | "everyStep"
  | "sometimes"
  | "atQuiescence"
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

interface Check<Subject> extends PropertyOptions<Subject> {
  readonly predicates: readonly ((subject: Subject) => boolean)[];
}

/** A claim about states or about steps: exactly one of the two checks is there. */
export interface Property<World, Transition> {
  readonly kind: PropertyKind;
  readonly ofStates?: Check<World>;
  readonly ofSteps?: Check<Transition>;
}

type OfStates = <World>(
  predicate: (world: World) => boolean,
  options?: PropertyOptions<World>,
) => Property<World, unknown>;
type OfSteps = <Step>(predicate: (step: Step) => boolean, options?: PropertyOptions<Step>) => Property<unknown, Step>;

const checkOptions = fields({ description: aString, explain: aFunction });

function checkOf<Subject>(
  kind: PropertyKind,
  predicates: Check<Subject>["predicates"],
  options: PropertyOptions<Subject> = {},
): Check<Subject> {
  for (const predicate of predicates) aFunction(predicate, `the predicate of ${kind}`);
  checkOptions(options, `${kind}'s options`);
  return { ...options, predicates };
}

function ofStates(kind: PropertyKind): OfStates {
  return (predicate, options) => ({ kind, ofStates: checkOf(kind, [predicate], options) });
}

function ofSteps(kind: PropertyKind): OfSteps {
  return (predicate, options) => ({ kind, ofSteps: checkOf(kind, [predicate], options) });
}

/** Holds in every reachable state. */
export const always = ofStates("always");

/** Holds for every step, including those that change nothing. */
export const everyStep = ofSteps("everyStep");

/** Some reachable state satisfies it, or with `sometimes.step` some step. Guards against a pass that tested nothing. */
export const sometimes = Object.assign(ofStates("sometimes"), {
  step: ofSteps("sometimes"),
});

/** Holds wherever the system can come to rest: in every state of a set that only optional steps lead out of. */
export const atQuiescence = ofStates("atQuiescence");

/** Every fair run reaches a state that satisfies it. */
export const eventually = ofStates("eventually");

/** In every fair run it holds from some point on. */
export const eventuallyAlways = ofStates("eventuallyAlways");

/** In every fair run it holds again and again. */
export const alwaysEventually = ofStates("alwaysEventually");

/** In every fair run, whenever `trigger` holds, `goal` holds then or later. */
export function leadsTo<World>(
  trigger: (world: World) => boolean,
  goal: (world: World) => boolean,
  options?: PropertyOptions<World>,
): Property<World, unknown> {
  return { kind: "leadsTo", ofStates: checkOf("leadsTo", [trigger, goal], options) };
}

export function isLiveness(kind: PropertyKind): boolean {
  return kind === "eventually" || kind === "leadsTo" || kind === "eventuallyAlways" || kind === "alwaysEventually";
}

/** Whether a property's conditions are met by a false predicate rather than by a true one. */
export function isMetWhenFalse(kind: PropertyKind): boolean {
  return kind === "always" || kind === "everyStep" || kind === "atQuiescence";
}
