import { Impurity } from "../../model/prober.js";
import type { Choices } from "../../model/transaction.js";
import { SpecError } from "../../model/spec-error.js";
import type { Expander } from "../compile/expander.js";
import { Contradiction } from "./forest.js";
import { setId, unpack } from "../layout.js";
import { OrbitCheck } from "../symmetry/orbit-check.js";
import type { Path } from "./path.js";
import { Asymmetry } from "../symmetry/permutation.js";
import type { Tables } from "../tables.js";
import type { Walker } from "../compile/walker.js";

/** Past this many words of trees, new situations are evaluated and not kept. */
const MAX_CODE_WORDS = 2 ** 26;
/** Learning a miss costs about three plain evaluations, so it pays while fewer than a third of the states miss. */
const WORTHWHILE_MISS_RATE = 1 / 3;
/** A rule that has missed in nearly every one of this many states reads all that tells them apart, and gets no free leaves. */
const FAIR_TRIAL = 2000;
const HOPELESS_MISS_RATE = 0.9;
/** A rule whose tree does not pay yet still learns this many times the square root of the states, in case it comes to. */
const TRICKLE = 16;

/** A run of a rule that is ready to be applied, and the leaf that stands for it. */
type Answer = Path & { leaf?: number };

/** Answers the walks that ran off the tables by calling user code, and extends the tables with what it did. */
export class Learner {
  /** How many states the search has expanded, by which to judge whether a tree pays. */
  statesExpanded = 0;
  /** The state being resolved, by slot. */
  ids = new Int32Array(0);
  isInUserCode = false;
  private readonly evaluated: Float64Array;
  private readonly learned: Float64Array;
  /** Rules whose trees hold a sum. */
  private readonly summing = new Set<number>();
  private readonly orbitCheck: OrbitCheck | undefined;

  constructor(
    private readonly tables: Tables,
    private readonly freeLeaves: number,
  ) {
    this.evaluated = new Float64Array(tables.rules.length);
    this.learned = new Float64Array(tables.rules.length);
    this.orbitCheck =
      tables.symmetry && !tables.system.isScouted ? new OrbitCheck(tables.symmetry, tables.prober) : undefined;
  }

  /** Resolves the expander's last miss. If that outgrows the layout, the miss stays until there is a new one. */
  resolveOne(expander: Expander): void {
    const { tables } = this;
    const { walker } = expander;
    const cell = walker.resumeMiss();
    for (;;) {
      walker.missingMap = 0;
      if (walker.follow(walker.code[cell])) return;
      const { rule, choices } = tables.forest.branchAt(cell);
      const answers = this.fillMissingMap(walker) ? undefined : this.answer(rule, choices, walker);
      tables.symmetry?.closeSlots();
      tables.forest.forgetOutdated();
      if (tables.domains.outgrowsLayout) return walker.recordMiss(cell);
      expander.adopt(tables.shared);
      if (answers) return this.apply(answers, walker);
    }
  }

  /** If the walker's last walk lacked only an entry of a view or a change, supplies it. */
  fillMissingMap(walker: Walker): boolean {
    const { maps } = this.tables;
    const map = walker.missingMap;
    if (map === 0) return false;
    this.enterUserCode(walker);
    maps.apply(map, this.ids[maps.slotOf(map).index]);
    this.isInUserCode = false;
    return true;
  }

  /** The runs of a rule that begin with these choices, in the walker's state. They are learned if that pays. */
  answer(rule: number, choices: Choices, walker: Walker): Answer[] {
    this.enterUserCode(walker);
    return this.answerInIds(rule, choices, this.isWorthKeeping(rule));
  }

  /** The same in the state with these ids, for a search that needs every run in the trees. */
  learnIn(rule: number, choices: Choices, ids: Int32Array): Path[] {
    this.ids = ids.slice();
    return this.answerInIds(rule, choices, true);
  }

  private answerInIds(rule: number, choices: Choices, keeps: boolean): Answer[] {
    const { labels, forest, prober, rules } = this.tables;
    let answers: Answer[];
    try {
      answers = keeps || this.orbitCheck ? this.learn(rule, choices, keeps) : this.evaluate(rule, choices);
    } catch (thrown) {
      if (!(thrown instanceof Impurity || thrown instanceof Asymmetry)) throw thrown;
      this.tables.system.slots.expectCurrent();
      const code = thrown.code ?? prober.runPlainly(rules[rule], this.tables.valuesIn(this.ids), () => 0).list[0].code;
      const label = labels.ofError(rule, new SpecError(thrown.message, { code }));
      answers = [{ label, code, reads: [], listed: [], writes: [], forks: [], copies: 1 }];
    }
    this.isInUserCode = false;
    for (const answer of answers) answer.leaf ??= answer.label && forest.bareLeaf(answer.label);
    forest.forgetOutdated();
    return answers;
  }

  private enterUserCode({ state }: Walker): void {
    const { layout } = this.tables;
    if (this.ids.length !== layout.fields.length) this.ids = new Int32Array(layout.fields.length);
    unpack(layout, state, 0, this.ids);
    this.isInUserCode = true;
  }

  private apply(answers: readonly Answer[], walker: Walker): void {
    for (const { label, writes, copies, leaf } of answers) {
      if (!label || leaf === undefined) continue;
      walker.counts[label.index] += copies;
      if (walker.isCoveredByOtherOrder(leaf)) continue;
      const start = walker.startSuccessor();
      for (const { slot, id } of writes) setId(walker.successors.data, start, walker.layout.fields[slot.index], id);
      walker.keep(start, leaf);
    }
  }

  private evaluate(rule: number, choices: Choices): Path[] {
    const { tables, ids } = this;
    return tables.numbered(rule, ids, tables.prober.evaluate(tables.rules[rule], tables.valuesIn(ids), choices));
  }

  private learn(rule: number, choices: Choices, keeps: boolean): Answer[] {
    const { forest, prober, rules, system } = this.tables;
    const { paths, isMerged } = this.runChecked(rule, choices);
    if (isMerged && (typeof choices === "function" || choices.length > 0)) return this.evaluate(rule, choices);
    if (!keeps || isMerged || paths.some((path) => path.label?.error))
      return paths.filter((path) => takes(choices, path));
    if (paths.some(({ reads }) => reads.some((read) => read.kind === "sum"))) this.summing.add(rule);
    try {
      const answers = paths.map((path) => ({ leaf: forest.insert(rule, path, this.ids), ...path }));
      return answers.filter((answer) => takes(choices, answer));
    } catch (thrown) {
      if (!(thrown instanceof Contradiction)) throw thrown;
      // A pure rule may still not fit its sums, as when a predicate throws in some states and the rule catches that.
      if (this.summing.delete(rule) && prober.usePlainLoops(rules[rule])) return this.learn(rule, choices, keeps);
      const [earlier, now] = [thrown.node, thrown.read].map((at) => forest.describe(system.slots.list, at));
      throw new Impurity(rules[rule], earlier, now, paths[0].code);
    }
  }

  /** Runs the rule with its reads recorded, and under symmetry on its orbit. */
  private runChecked(rule: number, choices: Choices): { paths: Path[]; isMerged: boolean } {
    const { tables, ids, orbitCheck } = this;
    const { prober, rules } = tables;
    const slots = tables.system.slots.list;
    for (;;) {
      const wasPlain = prober.hasPlainValues(rules[rule]);
      const study = prober.study(rules[rule], tables.valuesIn(ids), orbitCheck ? [] : choices);
      const slotsBefore = slots.length;
      const paths = tables.numbered(rule, ids, study);
      tables.symmetry?.closeSlots();
      // A run that met a new member may have listed the set without it.
      if (slots.length > slotsBefore) continue;
      if (orbitCheck?.verify(rule, ids, paths) === "needs-flat") {
        prober.usePlainLoops(rules[rule]);
      } else if (slots.length === slotsBefore && prober.hasPlainValues(rules[rule]) === wasPlain) {
        // Otherwise a run in another order, or on an image, came to need plain values, and these reads are out of date.
        tables.forest.forgetOutdated();
        return { paths, isMerged: study.isMerged };
      }
    }
  }

  private isWorthKeeping(rule: number): boolean {
    const { statesExpanded, freeLeaves } = this;
    const pays = ++this.evaluated[rule] < statesExpanded * WORTHWHILE_MISS_RATE;
    const isHopeless = this.evaluated[rule] > Math.max(FAIR_TRIAL, statesExpanded * HOPELESS_MISS_RATE);
    const isAllowed = pays || this.learned[rule] < (isHopeless ? 0 : freeLeaves) + Math.sqrt(statesExpanded) * TRICKLE;
    if (freeLeaves === 0 || !isAllowed || this.tables.heap.used > MAX_CODE_WORDS) return false;
    this.learned[rule]++;
    return true;
  }
}

function takes(choices: Choices, { forks }: Answer): boolean {
  if (typeof choices === "function")
    return forks.every(({ options, choice }, fork) => choice === choices(fork, options));
  return choices.every((choice, fork) => forks[fork]?.choice === choice);
}
