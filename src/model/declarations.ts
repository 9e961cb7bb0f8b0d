/** What clusters and machines share: properties, bounds, assumptions and figures, and how they become rules. */
import { isObject } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { fairnessAssumptions } from "./premises.js";
import { isMetWhenFalse, type Property } from "./properties.js";
import { aFunction, recordOf, that } from "./settings.js";
import type { Slot } from "./slots.js";
import { expectBoolean, SpecError } from "./spec-error.js";
import { UNREAD } from "./stand-in.js";
import { copyOfStep, type Envelope, isEventful, type Step, type StepRecord } from "./step.js";
import type { Condition, LowerOptions, Picture, Premises, Rule, RuleKind, System, SystemProperty } from "./system.js";
import { type Reader, Transaction } from "./transaction.js";

/** A step with the states on either side of it. */
export type Transition<World, Happened = Step> = Happened & { readonly before: World; readonly after: World };

type Named<T> = Readonly<Record<string, T>>;

export interface Declarations {
  readonly properties: Named<Property<never, never>>;
  readonly bounds: Named<(world: never) => boolean>;
  readonly assumptions: Named<(transition: never) => boolean>;
  readonly figures: Named<(world: never) => unknown>;
}

export const NO_DECLARATIONS: Declarations = { properties: {}, bounds: {}, assumptions: {}, figures: {} };

const aProperty = that(
  (value) => isObject(value) && ("ofStates" in value || "ofSteps" in value),
  "wrapped in a word that says when it must hold, as in always(...)",
);

/** Adds to one kind of declaration. A repeated name is refused: it would silently replace a check. */
export function declare<Kind extends keyof Declarations>(
  declared: Declarations,
  kind: Kind,
  added: Declarations[Kind],
): Declarations {
  recordOf(kind === "properties" ? aProperty : aFunction)(added, kind);
  const repeated = Object.keys(added).find((name) => Object.hasOwn(declared[kind], name));
  if (repeated !== undefined) throw new SpecError(`"${repeated}" is declared twice among the ${kind}. Rename one.`);
  return { ...declared, [kind]: { ...declared[kind], ...added } };
}

/** A lowered model before its declarations are woven in. */
export interface Mechanics extends Pick<
  System,
  "kind" | "slots" | "start" | "rules" | "actions" | "symmetric" | "filteredFaults"
> {
  /** Bounds that the rules enforce by themselves. */
  readonly bounds: readonly string[];
  /** What the network, the faults and the budgets add to that and to the declarations. */
  readonly implied: Premises;
  /** What properties see. */
  world(reader: Reader): unknown;
  picture(reader: Reader): Picture;
  shownEnvelope<Shown extends Envelope>(envelope: Shown): Shown;
}

export function assemble(mechanics: Mechanics, declared: Declarations, options: LowerOptions): System {
  const world = (reader: Reader): never => mechanics.world(reader) as never;
  const transition = (transaction: Transaction, step: StepRecord, after = transaction.after()): never => {
    const sides: Record<string, unknown> = {};
    const read = (side: string): unknown =>
      side === "after" ? worldAfter() : (sides.before ??= world(transaction.before));
    // A machine's world is its state, and every item of a quantifier that asks for it must record why it is that object.
    const worldAfter = (): unknown => (mechanics.kind === "machine" ? world(after) : (sides.after ??= world(after)));
    return transaction.lender.onDemand(
      Object.assign({ before: UNREAD, after: UNREAD }, copyOfStep(step)),
      read,
      "a step",
    ) as never;
  };

  const stepChecks: ((subject: never, transaction: Transaction) => void)[] = [];
  let marks = 0;
  const lowerProperty = ([name, property]: [string, Property<never, never>]): SystemProperty => {
    const claim = (property.ofStates ?? property.ofSteps) as NonNullable<typeof property.ofStates>;
    const title = `property "${name}"`;
    const conditions = claim.predicates.map((predicate): Condition => {
      const mark = marks++;
      const check = (subject: never, transaction: Transaction): undefined => {
        transaction.enter(predicate, property.ofSteps && title);
        if (expectBoolean(predicate(subject), "it") !== isMetWhenFalse(property.kind)) transaction.marks.push(mark);
      };
      if (property.ofSteps) stepChecks.push(check);
      const judge: Rule = {
        kind: "judge",
        key: ["judge", mark],
        title,
        run: (transaction) => check(world(transaction), transaction),
      };
      return { mark, judge: property.ofStates ? judge : undefined };
    });
    const explain: SystemProperty["explain"] = (transaction, step) =>
      claim.explain?.(property.ofSteps && step ? transition(transaction, step) : world(transaction));
    return { name, kind: property.kind, description: claim.description, conditions, explain };
  };
  const properties = Object.entries(declared.properties)
    .filter(([name]) => options.properties?.includes(name) ?? true)
    .map(lowerProperty);

  const bounds = Object.entries(declared.bounds);
  const assumptions = Object.entries(declared.assumptions);
  const removedBy = new Map<RuleKind, Set<string>>();
  const enforceBounds = (transaction: Transaction): void => {
    for (const [name, isWithin] of bounds) {
      transaction.enter(isWithin, `bound "${name}"`);
      if (!expectBoolean(isWithin(world(transaction)), "it")) transaction.cut(name);
    }
  };
  const runChecked = (rule: Rule, transaction: Transaction): StepRecord | undefined => {
    const step = rule.run(transaction);
    if (!step) return undefined;
    let after: Reader | undefined;
    const subject = (): never => transition(transaction, step, (after ??= transaction.after()));
    for (const [name, holds] of assumptions) {
      transaction.enter(holds, `assumption "${name}"`);
      if (!expectBoolean(holds(subject()), "it")) {
        removedBy.set(rule.kind, (removedBy.get(rule.kind) ?? new Set<string>()).add(name));
        return undefined;
      }
    }
    enforceBounds(transaction);
    for (const check of stepChecks) check(subject(), transaction);
    return step;
  };
  const runStart = (transaction: Transaction): StepRecord | undefined => {
    const step = mechanics.start.run(transaction);
    enforceBounds(transaction);
    if (step && isEventful(step)) for (const check of stepChecks) check(transition(transaction, step), transaction);
    return step;
  };

  const figures = (valueOf: (slot: Slot) => unknown): Record<string, unknown> => {
    const subject = world(new Transaction(valueOf));
    return Object.fromEntries(Object.entries(declared.figures).map(([name, of]) => [name, snapshot(of(subject))]));
  };
  const cutting = [...mechanics.bounds, ...Object.keys(declared.bounds)];
  return {
    kind: mechanics.kind,
    slots: mechanics.slots,
    orders: mechanics.slots.orders,
    filteredFaults: mechanics.filteredFaults,
    checksOrder: options.checksOrder ?? false,
    start: { ...mechanics.start, run: runStart },
    rules: mechanics.rules.map((rule) => ({ ...rule, run: (transaction) => runChecked(rule, transaction) })),
    properties,
    actions: mechanics.actions,
    symmetric: mechanics.symmetric.filter((group) => group.length > 1),
    bounds: cutting,
    premises: {
      switchedOff: mechanics.implied.switchedOff,
      assumptions: [
        ...Object.keys(declared.assumptions),
        ...mechanics.implied.assumptions,
        ...fairnessAssumptions(mechanics.rules, properties),
      ],
      bounds: [...cutting, ...mechanics.implied.bounds],
    },
    removedBy,
    shown: (step) => ({
      ...step,
      subject: step.kind === "action" || step.kind === "environment" ? snapshot(step.subject) : step.subject,
      chosen: snapshot(step.chosen),
      events: step.events.map(({ node, event }) => ({ node, event: snapshot(event) })),
      delivered: step.delivered && mechanics.shownEnvelope(step.delivered),
      sent: step.sent.map(mechanics.shownEnvelope),
      lost: step.lost.map(mechanics.shownEnvelope),
    }),
    picture: (valueOf) => mechanics.picture(new Transaction(valueOf)),
    figures,
  };
}
