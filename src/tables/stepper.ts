import { complete } from "../runtime/task.js";
import { below, scramble } from "../values/scramble.js";
import { Expander, NO_SLEEP_SETS } from "./compile/expander.js";
import type { Walker } from "./compile/walker.js";
import { idAt, type Layout, pack, setId } from "./layout.js";
import type { MissResolver } from "./miss-resolver.js";
import * as N from "./nodes.js";
import type { Tables } from "./tables.js";

/** The result of an attempt that met no label: the rule was not enabled. */
export const NO_LABEL = -1;
const IDLE_IDS = 256;

/** Holds one state and moves it along one branch of one rule at a time, on the same tables as the search. */
export class Stepper {
  /** Whether the last attempt changed the state. */
  hasMoved = false;
  /** The choices of the last attempt; empty unless `keepsChoices`. */
  choices: number[] = [];
  keepsChoices = false;
  private readonly tables: Tables;
  private readonly expander: Expander;
  private readonly walker: Walker;
  private readonly judging: Expander;
  /** What `idleAt` was filled for. */
  private generation = 0;
  private layout: Layout;
  private readonly stepRoots: readonly number[];
  private stepsToAudit = 0;
  /** For each rule, the field that its tree tests first, and a 1 for each id of it that rules the rule out. */
  private readonly rootFields: Int32Array;
  private readonly idleAt: Uint8Array;

  constructor(
    private readonly resolver: MissResolver,
    private readonly initial: readonly Int32Array[],
    compileAfter: number,
  ) {
    const tables = (this.tables = resolver.tables);
    this.layout = tables.layout;
    this.stepRoots = tables.stepRoots();
    this.judging = new Expander(tables.shared, "none", compileAfter);
    this.rootFields = new Int32Array(tables.rules.length);
    this.idleAt = new Uint8Array(tables.rules.length * IDLE_IDS);
    this.expander = new Expander(tables.shared, "self-loops", Infinity);
    this.walker = this.expander.walker;
  }

  /** Goes to the initial state of this number. */
  reset(start: number): void {
    pack(this.walker.layout, this.initial[start], this.walker.state, 0);
  }

  /** The position of a slot's value among its values. */
  idOf(slot: number): number {
    const { state, layout } = this.walker;
    return slot < layout.fields.length ? idAt(state, 0, layout.fields[slot]) : 0;
  }

  /** A quick look that spares most attempts. */
  isIdle(rule: number): boolean {
    const id = idAt(this.walker.state, 0, this.rootFields[rule]);
    return id < IDLE_IDS && this.idleAt[rule * IDLE_IDS + id] === 1;
  }

  /** Whether these judges are known to find nothing in the state. */
  passes(judgeRoots: readonly number[]): boolean {
    const { successors, misses } = this.judging.walker;
    this.audit(judgeRoots);
    successors.clear();
    misses.clear();
    this.judging.run(judgeRoots, this.walker.state, NO_SLEEP_SETS, 0, 1);
    return successors.end === 0 && misses.end === 0;
  }

  /**
   * Runs a rule, forking by `roll` or as planned, and returns the label that it met. What it does never depends on
   * how much has been learned, so a seed always gives the same run.
   */
  attempt(rule: number, roll: number, planned?: readonly number[]): number {
    const root = this.tables.forest.firstRoot + rule;
    for (;;) {
      this.walker.missingMap = 0;
      const label = this.attemptOnTables(root, roll, planned);
      if (label !== undefined) return label;
      if (!this.resolver.learner.fillMissingMap(this.walker)) return this.attemptOnHandlers(rule, roll, planned);
      this.makeRoom();
    }
  }

  /** Runs one judge, and returns the label that it met. */
  judge(root: number): number {
    return this.attempt(root - this.tables.forest.firstRoot, 0);
  }

  private attemptOnTables(root: number, roll: number, planned: readonly number[] | undefined): number | undefined {
    const { walker } = this;
    const { code, state } = walker;
    this.hasMoved = false;
    if (this.keepsChoices) this.choices = [];
    let node = walker.descend(code[root]);
    for (let fork = 0; node > N.COUNTS && code[node] === N.FORK; fork++) {
      const choice = choiceAt(fork, code[node + N.BRANCH_COUNT], roll, planned);
      if (this.keepsChoices) this.choices.push(choice);
      node = walker.descend(code[node + N.BRANCHES + choice]);
    }
    if (node === N.NOTHING) return this.noteIdle(root);
    if (node === N.UNKNOWN) return undefined;
    if (code[node] === N.STEP) {
      const changed = walker.write(node, state, 0);
      if (changed === undefined) return undefined;
      this.hasMoved = changed;
    }
    return code[node + N.LABEL];
  }

  private noteIdle(root: number): number {
    const { code, layout } = this.walker;
    const [test, rule] = [code[root], root - this.tables.forest.firstRoot];
    if (code[test] !== N.TEST) return NO_LABEL;
    const id = idAt(this.walker.state, 0, (this.rootFields[rule] = layout.fields[code[test + N.SLOT]]));
    if (id < IDLE_IDS && N.childFor(code, test, id) === N.NOTHING) this.idleAt[rule * IDLE_IDS + id] = 1;
    return NO_LABEL;
  }

  /** Runs and learns only the branch that is taken. A fault may have more than could ever be listed. */
  private attemptOnHandlers(rule: number, roll: number, planned: readonly number[] | undefined): number {
    const { walker } = this;
    const choose = (fork: number, options: number): number => choiceAt(fork, options, roll, planned);
    const [answer] = this.resolver.learner.answer(rule, choose, walker);
    // An error that the rule did not throw itself would not come back when the run is repeated.
    if (answer?.label?.error && answer.label.error.cause === undefined) throw answer.label.error;
    this.makeRoom();
    if (!answer) return NO_LABEL;
    if (this.keepsChoices) this.choices = answer.forks.map(({ choice }) => choice);
    for (const { slot, id } of answer.writes) {
      const field = walker.layout.fields[slot.index];
      this.hasMoved ||= id !== idAt(walker.state, 0, field);
      setId(walker.state, 0, field, id);
    }
    return answer.label?.index ?? NO_LABEL;
  }

  private audit(judgeRoots: readonly number[]): void {
    if (this.stepsToAudit-- > 0) return;
    const { audit } = this.resolver;
    const { layout, state } = this.walker;
    for (const roots of [judgeRoots, this.stepRoots]) audit.sample(roots, layout, state, 0, 1);
    if (audit.isDue) {
      while (audit.runNext());
      this.makeRoom();
    }
    this.stepsToAudit = audit.skipIdle([judgeRoots, this.stepRoots]);
  }

  private makeRoom(): void {
    const { tables } = this;
    tables.forest.forgetOutdated();
    complete(this.resolver.makeRoom(this.expander));
    this.judging.adopt(tables.shared);
    const generation = tables.heap.code[N.GENERATION];
    if (tables.layout !== this.layout || generation !== this.generation) this.idleAt.fill(0);
    [this.layout, this.generation] = [tables.layout, generation];
  }
}

function choiceAt(fork: number, options: number, roll: number, planned: readonly number[] | undefined): number {
  return planned ? (planned[fork] ?? 0) % options : below(scramble(roll + fork), options);
}
