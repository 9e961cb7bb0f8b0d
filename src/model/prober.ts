/**
 * Finds out what a rule does in a state, and what that depends on. A probe runs it on stand-ins, which note each read.
 * Plain values have the last word: a rule that does anything else on them is given plain values from then on, and so
 * depends on all that it is handed.
 */
import {
  type Branches,
  describeBranch,
  gather,
  nameOfTest,
  sameEffects,
  sameOutputs,
  sameResults,
  sameSteps,
  unmatched,
  type ValueOf,
} from "./branches.js";
import { isDueToConfirm } from "./confirming.js";
import { everyBranch, hasFewBranches } from "./enumeration.js";
import type { Exposure } from "./exposure.js";
import type { Reordering } from "./lender.js";
import { isMetWhenFalse } from "./properties.js";
import { sameLists, sameReads, type TestRead, testsIn } from "./reads.js";
import { OtherOrders } from "./reorderings.js";
import { Reshape } from "./slots.js";
import { SpecError } from "./spec-error.js";
import { escapes } from "./stand-in.js";
import type { Rule, System } from "./system.js";
import type { Choices, TransactionOptions } from "./transaction.js";

/** A rule that does not repeat itself. */
export class Impurity extends SpecError {
  constructor(rule: Rule, first: string, second: string, code: unknown) {
    super(
      `${rule.title} did two different things in the same situation: once it ${first}, and once it ${second}. It must ` +
        "depend on nothing but its arguments: move any variable that it changes, such as a counter in a closure, into the state.",
      { code },
    );
  }
}

export interface Study extends Branches {
  /** What the rule read in other orders. Order is known not to matter only where these agree too. */
  readonly extraReads?: readonly TestRead[];
}

interface OrderComparison {
  readonly sorted: Branches;
  /** The runs in other orders that came to the same result by another way. */
  readonly others: readonly Branches[];
}

export class Prober {
  private readonly needPlainValues = new Set<Rule>();
  private readonly needPlainLoops = new Set<Rule>();
  /** Rules whose branches a search can show free of order only all together. */
  private readonly entangled = new Set<Rule>();
  private readonly probes = new Map<Rule, number>();
  private readonly otherOrders = new OtherOrders();

  /** `onChange` is told when a rule's reads take another form, so that what was learned of it no longer fits. */
  constructor(
    private readonly system: System,
    private readonly onChange: (rule: Rule) => void = () => undefined,
    /** At 0, none is tabled. */
    private readonly keptReactions = 0,
  ) {}

  /** Has the rule's quantifiers run as plain loops. Returns false if they already do. */
  usePlainLoops(rule: Rule): boolean {
    if (this.hasPlainLoops(rule)) return false;
    this.needPlainLoops.add(rule);
    this.onChange(rule);
    return true;
  }

  /** Has a rule probed as another is that runs the same code. */
  probeLike(rule: Rule, other: Rule): void {
    if (this.needPlainValues.has(other) && !this.needPlainValues.has(rule)) this.usePlainValues(rule);
    if (this.hasPlainLoops(other)) this.usePlainLoops(rule);
  }

  hasPlainValues(rule: Rule): boolean {
    return this.needPlainValues.has(rule);
  }

  private hasPlainLoops(rule: Rule): boolean {
    return this.needPlainLoops.has(rule) || this.needPlainValues.has(rule);
  }

  /** What the rule does on plain values, unchecked. */
  runPlainly(rule: Rule, valueOf: ValueOf, choices: Choices = []): Branches {
    return this.run(rule, valueOf, choices, {});
  }

  /** What the rule does on plain values. Throws `Reshape` if that depends on an order which the state has lost. */
  evaluate(rule: Rule, valueOf: ValueOf, choices: Choices): Branches {
    const branches = this.run(rule, valueOf, choices, { watchesOrder: true });
    if (branches.exposed.size > 0) this.checkOrder(rule, valueOf, choices, this.probe(rule, valueOf, choices));
    return branches;
  }

  /** The branches that begin with `choices`, or else all, with reads on which a table can rely. Throws `Impurity`. */
  study(rule: Rule, valueOf: ValueOf, choices: Choices): Study {
    for (;;) {
      const slotsBefore = this.system.slots.list.length;
      const wanted = this.entangled.has(rule) && typeof choices !== "function" ? [] : choices;
      const probed = this.probe(rule, valueOf, wanted);
      const study = this.confirm(rule, valueOf, wanted, probed) && this.checkOrder(rule, valueOf, wanted, probed);
      // A run that met a new member may have listed the set without it.
      if (study && this.system.slots.list.length === slotsBefore) return study;
    }
  }

  /** One recorded run of each branch, unchecked. */
  probe(rule: Rule, valueOf: ValueOf, choices: Choices, reordering?: Reordering): Branches {
    if (this.needPlainValues.has(rule)) {
      return this.run(rule, valueOf, choices, { record: "flat", isPlain: true, watchesOrder: true, reordering });
    }
    const record = this.needPlainLoops.has(rule) ? "flat" : "nested";
    const { system, keptReactions } = this;
    const tablesReactionsOf = keptReactions > 0 && !system.watch?.writesOutside() ? system : undefined;
    const options = { record, watchesOrder: true, reordering, tablesReactionsOf, keptReactions } as const;
    const escapesBefore = escapes.count;
    const branches = this.run(rule, valueOf, choices, options);
    if (
      escapes.count === escapesBefore &&
      !(hasThrown(branches) && this.isSparedOnPlainValues(branches, rule, valueOf, choices, reordering))
    ) {
      return branches;
    }
    this.usePlainValues(rule);
    return this.probe(rule, valueOf, choices, reordering);
  }

  private impurity(rule: Rule, valueOf: ValueOf, left: Branches, right: Branches): Impurity {
    const [one, other] = unmatched(left.list, right.list, valueOf) ?? [];
    const words = [one, other].map((branch) => describeBranch(branch, valueOf, (mark) => this.wordFor(mark)));
    const [first, second] = one ? words : words.reverse();
    return new Impurity(rule, first, second, (one ?? other ?? left.list[0]).code);
  }

  wordFor(mark: number): string {
    const property = this.system.properties.find(({ conditions }) => conditions.some((one) => one.mark === mark));
    return `found "${property?.name}" ${property && isMetWhenFalse(property.kind) ? "false" : "true"}`;
  }

  private run(rule: Rule, valueOf: ValueOf, choices: Choices, options: TransactionOptions): Branches {
    return gather(everyBranch(this.system, rule, valueOf, choices, options));
  }

  private usePlainValues(rule: Rule): void {
    this.needPlainValues.add(rule);
    this.onChange(rule);
  }

  /** A built-in such as `structuredClone` throws on a proxy. */
  private isSparedOnPlainValues(
    probed: Branches,
    rule: Rule,
    valueOf: ValueOf,
    choices: Choices,
    reordering?: Reordering,
  ): boolean {
    const messagesOf = ({ list }: Branches): unknown[] => list.map(({ error }) => error?.message);
    const plain = this.run(rule, valueOf, choices, { watchesOrder: true, reordering });
    return !sameLists(messagesOf(probed), messagesOf(plain), Object.is);
  }

  /** Holds a probe against a run on plain values. Returns false if the rule is to be probed again. */
  private confirm(rule: Rule, valueOf: ValueOf, choices: Choices, probed: Branches): boolean {
    const probes = (this.probes.get(rule) ?? 0) + 1;
    this.probes.set(rule, probes);
    const isDue = isDueToConfirm(probes) || probed.needsConfirming;
    if (!isDue || probed.list.some(({ error }) => error)) return true;
    const plain = this.runPlainly(rule, valueOf, choices);
    if (sameResults(probed, plain, valueOf)) return true;
    const repeats = (earlier: Branches, again: Branches): boolean => sameResults(earlier, again, valueOf);
    const isPure =
      !this.needPlainValues.has(rule) &&
      repeats(probed, this.probe(rule, valueOf, choices)) &&
      repeats(plain, this.runPlainly(rule, valueOf, choices));
    if (!isPure) throw this.impurity(rule, valueOf, probed, plain);
    this.usePlainValues(rule);
    return false;
  }

  /**
   * Runs the rule with each sorted container that it listed in other orders. Where the result changes, that place
   * keeps its order and the search starts again. Returns undefined if the rule is to be probed again.
   */
  private checkOrder(rule: Rule, valueOf: ValueOf, choices: Choices, probed: Branches): Study | undefined {
    if (this.system.isScouted) return probed;
    if (probed.exposed.size === 0) return this.entangled.has(rule) ? { ...probed, extraReads: [] } : probed;
    // Another order may number the branches otherwise, so a search compares all of them. A simulation tries its own first.
    const { sorted, others } =
      typeof choices === "function" || choices.length === 0
        ? this.compareOrders(rule, valueOf, choices, probed)
        : this.compareOrders(rule, valueOf, [], this.probe(rule, valueOf, []));
    if (others.length === 0 && !this.entangled.has(rule)) return probed;
    const hasSum = ({ list }: Branches): boolean => list.some(({ reads }) => reads.some(({ kind }) => kind === "sum"));
    if (others.length > 0 && [sorted, ...others].some(hasSum) && this.usePlainLoops(rule)) return undefined;
    this.entangled.add(rule);
    const listed = [...new Set([sorted, ...others].flatMap(({ list }) => list.flatMap((branch) => branch.listed)))];
    return {
      ...sorted,
      list: sorted.list.map((branch) => ({ ...branch, listed })),
      extraReads: readsBehind(sorted, others),
    };
  }

  private compareOrders(rule: Rule, valueOf: ValueOf, choices: Choices, sorted: Branches): OrderComparison {
    const exposed = new Map<string, Exposure>(sorted.exposed);
    const others: Branches[] = [];
    const trials = this.otherOrders.tryEach(exposed, sorted.tally, (reordering) =>
      this.probe(rule, valueOf, choices, reordering),
    );
    for (const { reordering, result: other } of trials) {
      const readsAlike = sameLists(sorted.list, other.list, (one, two) => sameReads(one.reads, two.reads));
      const doesAlike = sameOutputs(sorted, other) && sameEffects(sorted, other);
      if (doesAlike && readsAlike) continue;
      if (doesAlike || sameSteps(sorted, other, valueOf)) others.push(other);
      else if (typeof choices === "function" && hasFewBranches(this.system, rule, valueOf)) {
        // The branches may only have changed places. Where they are too many to tell, keeping the order is always right.
        return this.compareOrders(rule, valueOf, [], this.probe(rule, valueOf, []));
      } else {
        const exposures = Array.from(reordering.keys(), (name) => exposed.get(name));
        this.keepOrder(rule, valueOf, choices, sorted, exposures);
      }
    }
    return { sorted, others };
  }

  private keepOrder(
    rule: Rule,
    valueOf: ValueOf,
    choices: Choices,
    sorted: Branches,
    exposures: (Exposure | undefined)[],
  ): never {
    const again = this.probe(rule, valueOf, choices);
    if (!sameResults(sorted, again, valueOf)) throw this.impurity(rule, valueOf, sorted, again);
    for (const exposure of exposures) exposure?.place.keep();
    throw new Reshape();
  }
}

/** Whether user code threw something other than one of the checker's own refusals. */
function hasThrown({ list }: Branches): boolean {
  return list.some(({ error }) => error && !(error.cause instanceof SpecError));
}

/** All that decides that the other runs agree with the sorted one. Written slots count unless the writes match. */
function readsBehind(sorted: Branches, others: readonly Branches[]): TestRead[] {
  if (others.length === 0) return [];
  const branches = [sorted, ...others].flatMap(({ list }) => list);
  const tests = branches.flatMap(({ reads }) => testsIn(reads));
  if (!others.every((other) => sameEffects(sorted, other))) {
    for (const { effects } of branches)
      for (const slot of effects.keys()) tests.push({ kind: "test", slot, view: undefined });
  }
  return [...new Map(tests.map((test) => [nameOfTest(test), test])).values()];
}
