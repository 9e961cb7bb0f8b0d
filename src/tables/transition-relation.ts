import { eachInitialState, lookUp, START } from "../model/concrete.js";
import type { Slot } from "../model/slots.js";
import { SpecError } from "../model/spec-error.js";
import type { Condition, System } from "../model/system.js";
import type { Reduction } from "./compile/walker.js";
import { pack, type SlotMask, slotMask, unpack } from "./layout.js";
import { MAX_VALUES } from "./learn/domains.js";
import type { Label } from "./learn/labels.js";
import { Learner } from "./learn/learner.js";
import { MissResolver } from "./miss-resolver.js";
import { exportTables, layoutOf, type Packing, packingOf } from "./portable.js";
import { ReExpander } from "./re-expander.js";
import { Stepper } from "./stepper.js";
import { LearningGenerator } from "./successor-generator.js";
import { type SharedTables, type TableOptions, Tables } from "./tables.js";
import { TreeView } from "./tree-view.js";

interface RelationOptions extends TableOptions {
  readonly freeLeaves: number;
  readonly compileAfter: number;
}

/** One way in which a system can start. */
interface InitialState {
  readonly choices: readonly number[];
  /** Present if the start met a condition on steps. */
  readonly label: Label | undefined;
  /** By slot, which no new layout changes. */
  readonly ids: Int32Array;
}

/** A system's next-state function over packed states, learned on the fly from the user's code, as in LTSmin's PINS. */
export class TransitionRelation {
  /** The roots of the trees of `system.rules`, in order. */
  readonly stepRoots: readonly number[];
  /** For each start that gives no initial state, the bound that cut it. */
  initialCuts: readonly string[] = [];
  private readonly tables: Tables;
  private readonly learner: Learner;
  private readonly resolver: MissResolver;
  private initial: readonly InitialState[] = [];

  constructor(
    readonly system: System,
    private readonly options: RelationOptions,
  ) {
    this.tables = new Tables(system, options);
    this.learner = new Learner(this.tables, options.freeLeaves);
    this.resolver = new MissResolver(this.tables, this.learner);
    this.stepRoots = this.tables.stepRoots();
  }

  /** Runs the system's start. It comes before any expanding. */
  start(): void {
    const { tables } = this;
    const starts = Array.from(eachInitialState(this.system), ({ move, state, transaction, cutBy, error }) => {
      if (error) throw error;
      return { choices: move.choices, marks: transaction.marks, state, cutBy };
    });
    this.initialCuts = starts.flatMap(({ cutBy }) => cutBy ?? []);
    const taken = starts.filter(({ cutBy }) => cutBy === undefined);
    tables.symmetry?.expectSymmetricStart(this.system.startsMidway ? [] : taken.map(({ state }) => lookUp(state)));
    this.initial = taken.map(({ choices, marks, state }) => ({
      choices,
      label: tables.labels.of(START, { marks }),
      ids: tables.idsOf(state),
    }));
    if (this.initial.length === 0)
      throw new SpecError(`There is no initial state within the bound "${starts[0].cutBy}".`);
    tables.relayOut();
  }

  /** For each initial state, the choices of `System.start` that give it, and what they met. */
  get starts(): readonly Omit<InitialState, "ids">[] {
    return this.initial;
  }

  /** The initial states, packed one after another. */
  initialStates(): Int32Array {
    return this.packAll(this.initial.map(({ ids }) => ids));
  }

  /** Whether a state stands for its whole orbit. */
  get isSymmetric(): boolean {
    return this.tables.symmetry !== undefined;
  }

  /** Every label met so far, by its index. */
  get labels(): readonly Label[] {
    return this.tables.labels.list;
  }

  /** Those with an error or a mark. */
  get notableLabels(): readonly Label[] {
    return this.tables.labels.notable;
  }

  /** The roots of the trees that judge states for these conditions. */
  judgeRoots(conditions: readonly Condition[]): number[] {
    return this.tables.judgeRoots(conditions);
  }

  /** What a `SuccessorGenerator` on another thread needs. The same object until something in it changes. */
  get shared(): SharedTables {
    return this.tables.shared;
  }

  /** For expanding batches of new states. */
  generator(reduction: Reduction): LearningGenerator {
    return new LearningGenerator(this.resolver, reduction, this.options.compileAfter);
  }

  /** For listing the edges of stored states. */
  reExpander(): ReExpander {
    return new ReExpander(this.resolver, this.options.compileAfter);
  }

  /** For taking one step at a time. */
  stepper(): Stepper {
    const initial = this.initial.map(({ ids }) => ids);
    return new Stepper(this.resolver, initial, this.options.compileAfter);
  }

  /** For working on sets of states. */
  treeView(): TreeView {
    const initial = this.initial.map(({ ids }) => ids);
    return new TreeView(this.resolver, initial);
  }

  /** How many states have been expanded in all, by which to judge whether learning a rule pays. Its own generators add theirs. */
  noteExpanded(states: number): void {
    this.learner.statesExpanded = states;
  }

  /** After user code has hung or thrown past the learner: the packed state that it was running on, if that is known. */
  stateAtFault(): Int32Array | undefined {
    const { learner, tables } = this;
    const ids = learner.isInUserCode ? learner.ids : this.resolver.audit.ids;
    return ids && !tables.domains.outgrowsLayout ? this.packAll([ids]) : undefined;
  }

  /** Whether some slot has as many values as can be numbered. */
  get isFull(): boolean {
    return this.tables.domains.mostValues >= MAX_VALUES;
  }

  /** The values that a slot has taken, in the order in which they were met. */
  valuesOf(slot: Slot): readonly unknown[] {
    return this.tables.domains.valuesOf(slot);
  }

  /** Writes each slot's position among its values. A slot that has had one value is left as it is. */
  unpack(states: Int32Array, start: number, ids: Int32Array): void {
    unpack(this.tables.layout, states, start, ids);
  }

  maskOf({ index }: Slot): SlotMask {
    const { layout } = this.tables;
    return slotMask(layout, index, () => this.tables.layout === layout);
  }

  /** How states are packed now. */
  get packing(): Packing {
    return packingOf(this.tables.layout);
  }

  /** For `ImportedTables`, in another process. */
  exported(): Int32Array[] {
    return exportTables(this.shared, this.tables.heap.used);
  }

  /** Under symmetry: the values met so far, in the order that breaks ties between the states of an orbit. */
  get ranking(): Iterable<{ readonly slot: Slot; readonly value: unknown }> {
    return this.tables.symmetry?.ranking ?? [];
  }

  /** Before `start`, to go on with the states of an earlier search: gives a value its id. */
  recallValue(slot: Slot, value: unknown): number {
    return this.tables.domains.idOfCopy(slot, value);
  }

  /** Likewise gives a value the next place in the `ranking`, so that orbits keep their representatives. */
  recallRank(slot: Slot, value: unknown): void {
    this.tables.symmetry?.rank(slot, value);
  }

  /** Likewise asks for states to be packed as they were, if the values fit. */
  recallPacking(packing: Packing): void {
    this.tables.layout = layoutOf(packing, this.system.slots.list.length, this.tables.layout.version);
  }

  /** A label to count the steps, cuts or marks of an earlier search under. */
  recallLabel(rule: number, met: Pick<Label, "action" | "cutBy" | "marks">): Label | undefined {
    return this.tables.labels.of(rule, met);
  }

  private packAll(states: readonly Int32Array[]): Int32Array {
    const { layout } = this.tables;
    const packed = new Int32Array(states.length * layout.words);
    states.forEach((ids, index) => pack(layout, ids, packed, index * layout.words));
    return packed;
  }
}
