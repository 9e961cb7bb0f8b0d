import type { Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import { MAX_STATES_PER_THREAD } from "../../store/index.js";
import { stateWorkIn } from "../work.js";
import type { StopReason } from "../checker.js";
import type { SearchFigures } from "../exploration.js";
import type { SearchContext } from "../search.js";
import { transitionsOf } from "../totals.js";
import { Agenda } from "./agenda.js";
import { Expansion } from "./expansion.js";
import { Inspector } from "./inspector.js";
import { stepsIn } from "./tree.js";

/** A batch is this share of the states expanded so far, so the search is nearly best-first and its overhead is small. */
const BATCH_SHARE = 1 / 256;
const LEAST_BATCH = 8;
const MOST_BATCH = 2048;
/** The work of ranking and judging a new state, and of following one edge. Under symmetry it is as in breadth-first search. */
const STATE_WORK = 2;
/** When memory is short, this share of the states is kept; and after this many times the search gives up. */
const KEPT_SHARE = 1 / 16;
const MOST_KEPT = 2 ** 18;
const MOST_FORGETTINGS = 8;

/** Expands the most promising states first, over a relation that has been started. */
export class BestFirstSearch {
  private readonly expansion: Expansion;
  private readonly agenda: Agenda;
  private readonly inspector: Inspector;
  private batch: readonly number[] = [];
  private expanded = 0;
  private states = 0;
  private depth = 0;
  private capacity = MAX_STATES_PER_THREAD;
  private forgettings = 0;

  constructor(readonly context: SearchContext) {
    this.expansion = new Expansion(context);
    this.agenda = new Agenda(context.relation, context.options.variant);
    this.inspector = new Inspector(context, this.expansion);
  }

  /** How often each label was reached. */
  get counts(): Float64Array {
    return this.expansion.generator.counts;
  }

  get threads(): number {
    return this.expansion.crew.size;
  }

  get isBuildingCounterexample(): boolean {
    return this.inspector.isBusy;
  }

  /** Returns nothing if it has seen every state. */
  *run(): Task<StopReason | undefined> {
    const { expansion, agenda, inspector } = this;
    const { relation, verdicts, options, spend } = this.context;
    expansion.seed();
    for (let first = 0; ;) {
      const found = expansion.tree.store.size - first;
      if (this.states + found > (options.maxStates ?? Infinity)) return "max-states";
      yield* this.admit(first);
      if (verdicts.failure) return "error";
      if (verdicts.isBroken && !options.keepGoing) return "violation";
      if (agenda.waiting === 0) return this.forgettings > 0 ? "max-memory" : undefined;
      if (expansion.tree.store.size > this.capacity) {
        if (this.forgettings++ === MOST_FORGETTINGS) return "max-memory";
        this.forget();
      }

      yield* spend((found + this.batch.length) * Math.max(STATE_WORK, stateWorkIn(relation)));
      first = expansion.tree.store.size;
      this.batch = agenda.take(Math.min(MOST_BATCH, Math.max(LEAST_BATCH, Math.floor(this.expanded * BATCH_SHARE))));
      this.expanded += this.batch.length;
      yield* inspector.examineSteps(yield* expansion.expand(this.batch), this.batch);
    }
  }

  /** From now on it holds no more states than it does now, unless those are few. */
  economize(): void {
    if (this.capacity === MAX_STATES_PER_THREAD)
      this.capacity = Math.max(this.expansion.tree.store.size, this.context.tuning.leastHeld);
  }

  progress(): SearchFigures {
    const transitions = transitionsOf(this.context.relation, this.counts);
    return { states: this.states, transitions, depth: this.depth };
  }

  routeToFault(): Task<Route | undefined> {
    return this.inspector.routeToFault();
  }

  *someStepMoves(rules: readonly number[]): Task<boolean> {
    const { relation } = this.context;
    const { store } = this.expansion.tree;
    const [reExpander, roots] = [relation.reExpander(), rules.map((rule) => relation.stepRoots[rule])];
    for (const states of store.views(0, store.size)) if (yield* reExpander.someStepMoves(roots, states)) return true;
    return false;
  }

  dispose(): void {
    this.expansion.crew.dismiss();
  }

  /** Ranks and judges the states from `first` on. */
  private *admit(first: number): Task {
    const { tree, words } = this.expansion;
    const fresh = this.agenda.addFrom(tree, first, words);
    this.states += fresh.length;
    for (const state of fresh) this.depth = Math.max(this.depth, stepsIn(tree.costs.get(state)));
    yield* this.inspector.examineStates(fresh);
  }

  private forget(): void {
    const { expansion, agenda } = this;
    const best = agenda.take(Math.min(MOST_KEPT, Math.ceil(this.capacity * KEPT_SHARE)));
    const { tree, kept } = expansion.tree.prunedTo(best, expansion.words);
    expansion.tree = tree;
    agenda.clear();
    for (const state of kept) agenda.add(tree, state, expansion.words);
  }
}
