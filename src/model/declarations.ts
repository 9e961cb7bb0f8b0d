/** What clusters and machines share: properties, bounds, assumptions and figures, and how they become rules. */
import { isObject } from "../values/plain.js";
import { snapshot } from "../values/snapshot.js";
import { aFairGroup, type FairGroup, withGroups } from "./fairness.js";
import { hiding } from "./hiding.js";
import { LoweredProperties } from "./lower-properties.js";
import { fairnessAssumptions } from "./premises.js";
import type { Property } from "./properties.js";
import { aFunction, anything, type Check, recordOf, that } from "./settings.js";
import type { Slot } from "./slots.js";
import { expectBoolean, SpecError } from "./spec-error.js";
import { UNREAD } from "./stand-in.js";
import { copyOfStep, type Envelope, type NodeId, type Step, type StepRecord } from "./step.js";
import type { LowerOptions, Picture, Premises, Rule, RuleKind, System } from "./system.js";
import type { Reader } from "./readers.js";
import { Transaction } from "./transaction.js";

/** A step with the states on either side of it. */
export type Transition<World, Happened = Step> = Happened & { readonly before: World; readonly after: World };

type Named<T> = Readonly<Record<string, T>>;

export interface Declarations {
  readonly properties: Named<Property<never, never>>;
  readonly bounds: Named<(world: never) => boolean>;
  readonly assumptions: Named<(transition: never) => boolean>;
  readonly figures: Named<(world: never) => unknown>;
  readonly fairness: Named<FairGroup>;
  readonly hidden: Named<true>;
}

export const NO_DECLARATIONS: Declarations = {
  properties: {},
  bounds: {},
  assumptions: {},
  figures: {},
  fairness: {},
  hidden: {},
};

const aProperty = that(
  (value) => isObject(value) && ("ofStates" in value || "ofSteps" in value || "ofCalls" in value),
  "wrapped in a word that says when it must hold, as in always(...)",
);

const CHECKS: Partial<Record<keyof Declarations, Check>> = {
  properties: aProperty,
  fairness: aFairGroup,
  hidden: anything,
};

/** Adds to one kind of declaration. A repeated name is refused: it would silently replace a check. */
export function declare<Kind extends keyof Declarations>(
  declared: Declarations,
  kind: Kind,
  added: Declarations[Kind],
): Declarations {
  recordOf(CHECKS[kind] ?? aFunction)(added, kind);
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
  /** Only a cluster has them. */
  readonly ids?: (role?: string) => readonly NodeId[];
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

  const subjects = { slots: mechanics.slots, ids: mechanics.ids, world, transition };
  const properties = new LoweredProperties(declared.properties, options.properties, subjects);
  const rules = withGroups(mechanics, declared.fairness);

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
    properties.afterStep(step, transaction, subject);
    return step;
  };
  const runStart = (transaction: Transaction): StepRecord | undefined => {
    const step = mechanics.start.run(transaction);
    enforceBounds(transaction);
    if (step) properties.afterStart(step, transaction);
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
    rules: rules.map((rule) => ({ ...rule, run: (transaction) => runChecked(rule, transaction) })),
    properties: properties.list,
    actions: mechanics.actions,
    symmetric: mechanics.symmetric.filter((group) => group.length > 1),
    bounds: cutting,
    premises: {
      switchedOff: mechanics.implied.switchedOff,
      assumptions: [
        ...Object.keys(declared.assumptions),
        ...mechanics.implied.assumptions,
        ...fairnessAssumptions(rules, properties.list, mechanics.implied.switchedOff),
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
    picture: hiding(Object.keys(declared.hidden), (valueOf) => mechanics.picture(new Transaction(valueOf))),
    figures,
  };
}
