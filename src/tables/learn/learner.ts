import { SpecError } from "../../model/spec-error.js";
import type { Expander } from "../compile/expander.js";
import { type Branch, Contradiction } from "./forest.js";
import { idAt, setId, unpack } from "../layout.js";
import { OrbitCheck } from "../symmetry/orbit-check.js";
import { type Path, samePaths } from "./path.js";
import { Asymmetry } from "../symmetry/permutation.js";
import type { Tables } from "../tables.js";
import type { Label } from "./labels.js";
import type { Walker } from "../compile/walker.js";

/** Past this many words of trees, new situations are evaluated and not kept. */
const MAX_CODE_WORDS = 2 ** 26;
/** Learning a miss costs about three plain evaluations, so it pays while fewer than a third of the states miss. */
const WORTHWHILE_MISS_RATE = 1 / 3;
/** A rule whose tree does not pay yet still learns this many times the square root of the states, in case it comes to. */
const TRICKLE = 16;

/** A run of a rule that is ready to be applied, and the leaf that stands for it. */
type Answer = Pick<Path, "writes"> & { readonly label: Label; readonly leaf: number };

/** Answers the walks that ran off the tables by calling user code, and extends the tables with what it did. */
export class Learner {
  /** How many states the search has expanded, by which to judge whether a tree pays. */
  statesExpanded = 0;
  /** The state being resolved, by slot. */
  ids = new Int32Array(0);
  isInUserCode = false;
  private readonly evaluated: Float64Array;
  private readonly learned: Float64Array;
  /** Rules whose quantifiers are learned as plain loops. */
  private readonly flat = new Set<number>();
  /** Rules whose trees hold a sum. */
  private readonly summing = new Set<number>();
  private readonly orbitCheck: OrbitCheck | undefined;

  constructor(
    private readonly tables: Tables,
    private readonly freeLeaves: number,
  ) {
    this.evaluated = new Float64Array(tables.rules.length);
    this.learned = new Float64Array(tables.rules.length);
    this.orbitCheck = tables.symmetry && new OrbitCheck(tables.symmetry);
  }

  /** Resolves the expander's last miss. If that outgrows the layout, the miss stays until there is a new one. */
  resolveOne(expander: Expander): void {
    const { tables } = this;
    const { walker } = expander;
    const cell = walker.resumeMiss();
    for (;;) {
      walker.missingMap = 0;
      if (walker.follow(walker.code[cell])) return;
      const map = walker.missingMap;
      let answers: Answer[] | undefined;
      this.isInUserCode = map === 0;
      if (map === 0) answers = this.answer(tables.forest.branchAt(cell), walker);
      else tables.maps.apply(map, idAt(walker.state, 0, tables.layout.fields[tables.maps.slotOf(map).index]));
      this.isInUserCode = false;
      tables.symmetry?.closeSlots();
      tables.forest.forgetOutdated();
      if (tables.domains.outgrowsLayout) return walker.recordMiss(cell);
      expander.adopt(tables.shared);
      if (answers) return this.apply(answers, walker);
    }
  }

  private apply(answers: readonly Answer[], walker: Walker): void {
    for (const { label, writes, leaf } of answers) {
      walker.counts[label.index]++;
      if (walker.isCoveredByOtherOrder(leaf)) continue;
      const start = walker.startSuccessor();
      for (const { slot, id } of writes) setId(walker.successors.data, start, walker.layout.fields[slot.index], id);
      walker.keep(start, leaf);
    }
  }

  private answer({ rule, choices }: Branch, walker: Walker): Answer[] {
    const { forest, layout, labels, rules } = this.tables;
    if (this.ids.length !== layout.fields.length) this.ids = new Int32Array(layout.fields.length);
    unpack(layout, walker.state, 0, this.ids);
    const keeps = this.isWorthKeeping(rule);
    try {
      const isChecked = keeps || this.orbitCheck;
      const paths = isChecked
        ? this.runChecked(rule, choices, keeps)
        : this.tables.pathsOf(rule, this.ids, choices, {});
      const isSound = keeps && !paths.some((path) => path.label?.error);
      const answers: Answer[] = [];
      for (const path of paths) {
        const { label, writes, reads } = path;
        if (isSound && reads.some((read) => read.kind === "sum")) this.summing.add(rule);
        const leaf = isSound ? forest.insert(rule, path, this.ids) : label && forest.bareLeaf(label);
        const forks = reads.filter((read) => read.kind === "fork");
        const isWanted = !isChecked || choices.every((choice, fork) => forks[fork]?.choice === choice);
        if (label && isWanted) answers.push({ label, writes, leaf: leaf as number });
      }
      return answers;
    } catch (thrown) {
      // A pure rule may still not fit its sums, as when a predicate throws in some states and the rule catches that.
      if (thrown instanceof Contradiction && this.summing.delete(rule)) {
        this.flatten(rule);
        return this.answer({ rule, choices }, walker);
      }
      if (!(thrown instanceof Contradiction || thrown instanceof Asymmetry)) throw thrown;
      const { code } = this.tables.pathsOf(rule, this.ids, choices, {})[0];
      const message = thrown instanceof Asymmetry ? thrown.message : impurity(rules[rule].title);
      const label = labels.ofError(rule, new SpecError(message, { code }));
      return [{ label, writes: [], leaf: forest.bareLeaf(label) }];
    }
  }

  /** Runs the rule with its reads recorded, twice if it is to be kept, and on its orbit under symmetry. */
  private runChecked(rule: number, choices: readonly number[], twice: boolean): Path[] {
    const { tables, ids, orbitCheck } = this;
    const slots = tables.system.slots.list;
    for (;;) {
      const slotsBefore = slots.length;
      const record = this.flat.has(rule) ? "flat" : "nested";
      const run = (): Path[] => tables.pathsOf(rule, ids, orbitCheck ? [] : choices, { record });
      const paths = run();
      tables.symmetry?.closeSlots();
      // A run that met a new member may have listed the set without it.
      if (slots.length > slotsBefore) continue;
      if (twice && !samePaths(paths, run())) throw new Contradiction();
      if (orbitCheck?.verify(rule, ids, paths, record) === "needs-flat") {
        this.flatten(rule);
      } else if (slots.length === slotsBefore) {
        tables.forest.forgetOutdated();
        return paths;
      }
    }
  }

  private flatten(rule: number): void {
    this.flat.add(rule);
    this.tables.forest.forget(rule);
  }

  private isWorthKeeping(rule: number): boolean {
    const { statesExpanded, freeLeaves } = this;
    const pays = ++this.evaluated[rule] < statesExpanded * WORTHWHILE_MISS_RATE;
    const isAllowed = pays || this.learned[rule] < freeLeaves + Math.sqrt(statesExpanded) * TRICKLE;
    if (freeLeaves === 0 || !isAllowed || this.tables.heap.used > MAX_CODE_WORDS) return false;
    this.learned[rule]++;
    return true;
  }
}

function impurity(title: string): string {
  return (
    `${title} did two different things in the same situation. It must depend on nothing but its arguments: ` +
    "move any variable that it changes, such as a counter in a closure, into the state."
  );
}
