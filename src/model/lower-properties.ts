/** Turns declared properties into conditions: judges of states, and checks that every step makes. */
import { AS_INSERTED } from "../values/arrangement.js";
import { snapshot } from "../values/snapshot.js";
import { Monitor } from "./consistency/monitor.js";
import { type PredicateClaim, isMetWhenFalse, type Property, type PropertyKind } from "./properties.js";
import { anArray } from "./settings.js";
import type { Slots } from "./slots.js";
import { blame, expectBoolean, SpecError } from "./spec-error.js";
import { isEventful, type NodeId, type StepRecord } from "./step.js";
import type { Condition, Rule, SystemProperty } from "./system.js";
import type { Reader } from "./readers.js";
import type { Transaction } from "./transaction.js";

/** What properties are shown of a model. */
export interface Subjects {
  readonly slots: Slots;
  /** Only a cluster has them. */
  readonly ids?: (role?: string) => readonly NodeId[];
  world(reader: Reader): never;
  transition(transaction: Transaction, step: StepRecord): never;
}

type AnyProperty = Property<never, never>;
type Test = (subject: never, transaction: Transaction) => undefined;

export class LoweredProperties {
  readonly list: SystemProperty[] = [];
  private marks = 0;
  private readonly stepTests: Test[] = [];
  private readonly startTests: ((step: StepRecord, transaction: Transaction) => unknown)[] = [];
  private readonly monitors: Monitor[] = [];

  /** A monitor is part of the state even if its property is not `wanted`, so that a trace means the same either way. */
  constructor(
    declared: Readonly<Record<string, AnyProperty>>,
    wanted: readonly string[] | undefined,
    private readonly subjects: Subjects,
  ) {
    for (const [name, property] of Object.entries(declared)) {
      const monitor = property.ofCalls && new Monitor(name, property.ofCalls, subjects.slots);
      if (monitor) this.monitors.push(monitor);
      if (wanted?.includes(name) ?? true)
        this.list.push(monitor ? this.aboutCalls(name, property, monitor) : this.withCases(name, property));
    }
  }

  /** For a step that the assumptions and the bounds have let through. */
  afterStep(step: StepRecord, transaction: Transaction, transition: () => never): void {
    for (const test of this.stepTests) test(transition(), transaction);
    for (const monitor of this.monitors) monitor.follow(step, transaction);
  }

  afterStart(step: StepRecord, transaction: Transaction): void {
    for (const test of this.startTests) test(step, transaction);
    for (const monitor of this.monitors) monitor.follow(step, transaction);
  }

  private withCases(name: string, property: AnyProperty): SystemProperty {
    const { each } = property.ofStates ?? property.ofSteps ?? {};
    if (!each) return this.forItem(name, property, undefined as never);
    const cases = this.itemsOf(name, each).map((item) => ({ ...this.forItem(name, property, item as never), item }));
    return { ...cases[0], item: undefined, conditions: cases.flatMap(({ conditions }) => conditions), cases };
  }

  private itemsOf(name: string, each: NonNullable<PredicateClaim<never>["each"]>): readonly unknown[] {
    const { ids } = this.subjects;
    try {
      if (typeof each === "function" && !ids) throw new SpecError("a machine has no nodes. Give a list.");
      const items = typeof each === "function" ? ids && each({ ids }) : each;
      anArray(items, "its result");
      if (!items?.length) throw new SpecError("there is no item, so nothing would be checked. Give at least one.");
      return snapshot(items, undefined, AS_INSERTED);
    } catch (thrown) {
      throw blame(`"each" of property "${name}"`, thrown);
    }
  }

  private forItem(name: string, { kind, ofStates, ofSteps, ofStart }: AnyProperty, item: never): SystemProperty {
    const { world, transition } = this.subjects;
    const { predicates = [], description, explain } = ofStates ?? ofSteps ?? {};
    const conditions = predicates.map((predicate, position): Condition => {
      const mark = this.marks++;
      const testOf = (code: typeof predicate): Test => this.test(kind, mark, code, item, ofSteps && titleOf(name));
      const test = testOf(predicate);
      if (!ofSteps) return judged(name, mark, (transaction) => test(world(transaction), transaction));
      const testStart = ofStart && testOf(ofStart.predicates[position]);
      this.stepTests.push(test);
      this.startTests.push((step, transaction) =>
        testStart
          ? testStart(world(transaction), transaction)
          : isEventful(step) && test(transition(transaction, step), transaction),
      );
      return { mark };
    });
    return {
      name,
      kind,
      description,
      conditions,
      testsStart: ofStart !== undefined,
      explain(transaction, step) {
        if (ofStart && step?.kind === "start") return ofStart.explain?.(world(transaction), item);
        if (ofSteps) return step && explain?.(transition(transaction, step), item);
        return explain?.(world(transaction), item);
      },
    };
  }

  private test(
    kind: PropertyKind,
    mark: number,
    predicate: PredicateClaim<never>["predicates"][number],
    item: never,
    culprit: string | undefined,
  ): Test {
    return (subject, transaction) => {
      transaction.enter(predicate, culprit);
      if (expectBoolean(predicate(subject, item), "it") !== isMetWhenFalse(kind)) transaction.marks.push(mark);
    };
  }

  private aboutCalls(name: string, { kind, ofCalls }: AnyProperty, monitor: Monitor): SystemProperty {
    const [broken, answerMark] = [this.marks++, this.marks++];
    monitor.answerMark = answerMark;
    const judge = (transaction: Transaction): undefined => {
      if (!monitor.holds(transaction)) transaction.marks.push(broken);
    };
    return {
      name,
      kind,
      description: ofCalls?.description,
      conditions: [judged(name, broken, judge)],
      explain: (transaction) => ofCalls?.explain?.(this.subjects.world(transaction)),
      calls: { answerMark, conflictIn: (transaction, step) => monitor.conflictIn(step, transaction) },
    };
  }
}

function titleOf(name: string): string {
  return `property "${name}"`;
}

function judged(name: string, mark: number, run: Rule["run"]): Condition {
  return { mark, judge: { kind: "judge", key: ["judge", mark], title: titleOf(name), run } };
}

/** The property for each of its items, or just itself. */
export function casesOf(property: SystemProperty): readonly SystemProperty[] {
  return property.cases ?? [property];
}
