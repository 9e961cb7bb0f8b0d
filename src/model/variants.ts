/** Models made from another, so that every strategy can look for a witness, go on from the middle of a run, or start again. */
import { isMetBy, lookUp, type Route, START, type State, type Successor, take } from "./concrete.js";
import { casesOf } from "./lower-properties.js";
import { SpecError } from "./spec-error.js";
import { newStep } from "./step.js";
import type { Model, Rule, System, SystemProperty } from "./system.js";

/** Each `sometimes` becomes the claim that it never happens, so a counterexample is a run that reaches it. */
export function seeking(model: Model): Model {
  const denied = (property: SystemProperty): SystemProperty =>
    property.kind === "sometimes"
      ? { ...property, kind: property.conditions[0].judge ? "always" : "everyStep" }
      : property;
  return {
    lower(options) {
      const system = model.lower(options);
      return { ...system, properties: system.properties.map(denied) };
    },
  };
}

/** Its source is read only for the first system, and what lies outside the state is held against what it was then. */
export function watchedOnce(model: Model): Model {
  let watch: System["watch"];
  return {
    lower(options) {
      const system = model.lower(options);
      return { ...system, watch: (watch ??= system.watch) };
    },
  };
}

/** The model that starts where any of some routes ends. They are asked for anew each time, since keeping an order renumbers choices. */
export function continuing(model: Model, prefixesOf: () => readonly Route[]): Model {
  return {
    lower(options) {
      const prefixes = prefixesOf();
      // A route's choices count obsolete messages too.
      const system = model.lower({ ...options, doubts: undefined });
      const ends = prefixes.map((prefix) => lookUp(endOf(system, prefix)));
      const run: Rule["run"] = (transaction) => {
        const valueOf = ends[ends.length > 1 ? transaction.fork(ends.length) : 0];
        for (const slot of system.slots.list) transaction.write(slot, valueOf(slot));
        return newStep("start", "start", "start");
      };
      // A fault may have spent its budget on the way.
      return { ...system, start: { ...system.start, run }, startsMidway: true, filteredFaults: [] };
    },
  };
}

/** A route of `continuing(model, prefixes)` as one of the model. */
export function joinRoutes(prefixes: readonly Route[], { start: [chosen = 0], moves, loopFrom }: Route): Route {
  const prefix = prefixes[chosen];
  const joined = { start: prefix.start, moves: [...prefix.moves, ...moves] };
  return loopFrom === undefined ? joined : { ...joined, loopFrom: loopFrom + prefix.moves.length };
}

function endOf(system: System, { start, moves }: Route): State {
  const steps: Successor[] = [];
  for (const move of [{ rule: START, choices: start }, ...moves])
    steps.push(take(system, steps.at(-1)?.state ?? [], move));
  const visits = steps.map(({ state, transaction }) => ({ state, marks: transaction.marks }));
  for (const property of system.properties) expectNoMemoryNeeded(system, property, visits);
  return steps[moves.length].state;
}

type Visits = readonly Parameters<typeof isMetBy>[1][];

/**
 * The step that a search from the last state would have to know of: it would owe a goal that was met there, or miss one
 * that is owed since.
 */
export function stepToRemember(system: System, property: SystemProperty, steps: Visits): number | undefined {
  const { kind } = property;
  if (kind !== "eventually" && kind !== "leadsTo") return undefined;
  for (const { conditions } of casesOf(property)) {
    const [first, goal = first] = conditions.map((one) => steps.findLastIndex((step) => isMetBy(system, step, one)));
    const isStillSeen = conditions[0].judge !== undefined && first === steps.length - 1;
    if (first >= 0 && !isStillSeen && (kind === "eventually" || goal < first)) return first;
  }
  return undefined;
}

function expectNoMemoryNeeded(system: System, property: SystemProperty, steps: Visits): void {
  const first = stepToRemember(system, property, steps);
  if (first === undefined) return;
  const { name, kind, conditions } = property;
  const past = kind === "eventually" ? "was already met" : "was triggered, and is still owed,";
  const from = conditions[0].judge ? first : first - 1;
  throw new SpecError(
    `Property "${name}" ${past} at step ${first}, which a search from step ${steps.length - 1} cannot know. ` +
      `Search from ${from < 0 ? "the start" : `step ${from}`}, or leave it out with --property.`,
  );
}
