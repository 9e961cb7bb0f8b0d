/** Refinement: seen through a mapping, a model does only what a simpler machine could do. */
import { AS_INSERTED } from "../values/arrangement.js";
import { equal } from "../values/encode.js";
import { format } from "../values/format.js";
import { containerOf, isObject, sameItems } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import type { Transition } from "./declarations.js";
import { choicesAfter } from "./execute.js";
import { type Abstraction, Machine } from "./machine.js";
import { PROPERTY_OPTIONS, type Property, type PropertyOptions } from "./properties.js";
import { aFunction, fields, that } from "./settings.js";
import { blame, SpecError } from "./spec-error.js";
import type { Rule } from "./system.js";
import { Transaction } from "./transaction.js";

type Sides<World> = Transition<World, unknown>;

/** Each initial state maps to one of `abstract`, and each step to one of its steps or to no change there. */
export function refines<World, State extends object>(
  abstract: Machine<State, unknown>,
  mapping: (world: World) => NoInfer<State>,
  options: PropertyOptions<Sides<World>> = {},
): Property<World, Sides<World>> {
  that((value) => value instanceof Machine, "a machine")(abstract, "the first argument of refines");
  aFunction(mapping, "the mapping of refines");
  fields(PROPERTY_OPTIONS)(options, "refines's options");
  const abstraction = abstract.asAbstraction();
  const mapped = (world: World): object => expectState(mapping(world));
  const isInitial = (world: World): boolean => abstraction.inits.some((init) => equal(init, mapped(world)));
  const isAllowed = ({ before, after }: Sides<World>): boolean => {
    const [from, to] = [mapped(before), mapped(after)];
    return isUnchanged(from, to) || hasStep(abstraction, snapshot(from, undefined, AS_INSERTED), to);
  };
  const explainStart = (world: World): string =>
    `The start maps to ${shown(mapped(world))}, and the abstract machine starts in ` +
    `${abstraction.inits.length > 1 ? "other states, such as " : ""}${shown(abstraction.inits[0])}.`;
  const explainStep = ({ before, after }: Sides<World>): string =>
    `No action of the abstract machine goes from ${shown(mapped(before))} to ${shown(mapped(after))}.`;
  return {
    kind: "everyStep",
    ofSteps: {
      description: options.description ?? "Each step maps to a step of the abstract machine, or changes nothing there",
      explain: options.explain ?? explainStep,
      predicates: [isAllowed],
    },
    ofStart: { predicates: [isInitial], explain: explainStart },
    roots: [{ code: mapping, self: undefined, isHandler: false }, ...abstraction.roots],
  };
}

function expectState(mapped: unknown): object {
  if (isObject(mapped)) return mapped;
  throw new SpecError(`the mapping returned ${format(mapped)}. Return a state of the abstract machine, an object.`);
}

function shown(state: unknown): string {
  return format(snapshot(state));
}

/** A field that the step left alone is the same object on both sides, and so need not be read. */
function isUnchanged(from: object, to: object): boolean {
  if (from === to) return true;
  const areRecords = [from, to].every((side) => containerOf(side, 0) === "record");
  if (!areRecords || !sameItems(Object.keys(from), Object.keys(to))) return equal(from, to);
  return Object.keys(from).every((key) => equal(Reflect.get(from, key), Reflect.get(to, key)));
}

function hasStep({ system, slot }: Abstraction, from: object, to: object): boolean {
  let cutBy: string | undefined;
  for (const rule of system.rules) {
    for (let choices: number[] | undefined = []; choices;) {
      const transaction: Transaction = new Transaction(() => from, choices);
      if (isTaken(rule, transaction) && equal(transaction.read(slot), to)) return true;
      cutBy ??= transaction.cutBy;
      choices = choicesAfter(transaction.forks);
    }
  }
  if (cutBy === undefined) return false;
  throw new SpecError(
    `only a step that the abstract machine cuts at "${cutBy}" could match this one. Raise that bound, or bound the model first.`,
  );
}

/** It runs within a rule of the model, which is already watched and timed. */
function isTaken(rule: Rule, transaction: Transaction): boolean {
  try {
    return rule.run(transaction) !== undefined;
  } catch (thrown) {
    if (transaction.cutBy !== undefined) return false;
    throw blame(`${rule.title} of the abstract machine`, thrown, transaction.code);
  }
}
