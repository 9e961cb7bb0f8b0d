import { lookUp, type State } from "../model/concrete.js";
import type { ValueOf } from "../model/branches.js";
import { Prober, type Study } from "../model/prober.js";
import type { Condition, Rule, System } from "../model/system.js";
import type { SymmetryPlan } from "./symmetry/swap-code.js";
import { CodeHeap } from "./code-heap.js";
import { Domains } from "./learn/domains.js";
import { Forest } from "./learn/forest.js";
import { type Layout, layOut } from "./layout.js";
import type { Path, Write } from "./learn/path.js";
import { Symmetry } from "./symmetry/symmetry.js";
import { Labels } from "./learn/labels.js";
import { TransformMaps } from "./learn/transform-maps.js";

/** All that a thread needs in order to expand states. Plain data, so it can be posted. */
export interface SharedTables {
  readonly code: Int32Array;
  readonly layout: Layout;
  /** No label's index reaches this. */
  readonly labelLimit: number;
  readonly symmetry: SymmetryPlan | undefined;
}

export interface TableOptions {
  readonly symmetry: boolean;
  /** Table what nodes do apart from their rules. Filling a view or a change may then run user code. */
  readonly reactions: boolean;
  readonly keptReactions: number;
}

/** Everything learned about one system. */
export class Tables {
  readonly heap = new CodeHeap();
  readonly labels = new Labels();
  readonly domains: Domains;
  readonly maps: TransformMaps;
  readonly forest: Forest;
  readonly symmetry: Symmetry | undefined;
  readonly prober: Prober;
  /** The system's rules, then the judges of its conditions. */
  readonly rules: readonly Rule[];
  layout: Layout;
  private published: SharedTables | undefined;

  constructor(
    readonly system: System,
    { symmetry: useSymmetry, reactions, keptReactions }: TableOptions,
  ) {
    const judges = system.properties.flatMap(({ conditions }) => conditions.flatMap(({ judge }) => judge ?? []));
    this.rules = [...system.rules, ...judges];
    this.domains = new Domains(system.slots);
    this.maps = new TransformMaps(this.heap, this.domains);
    this.forest = new Forest(this.heap, this.maps, this.rules.length);
    const forget = (rule: Rule): void => this.forest.forget(this.rules.indexOf(rule));
    this.prober = new Prober(
      { ...system, symmetric: useSymmetry ? system.symmetric : [] },
      forget,
      reactions && !system.dropping ? keptReactions : 0,
    );
    this.layout = layOut([], () => false);
    const isSymmetric = useSymmetry && system.symmetric.length > 0;
    this.symmetry = isSymmetric ? new Symmetry(system, this.rules, this.heap, this.domains) : undefined;
  }

  /** The cells of the roots of every rule that makes steps. */
  stepRoots(): number[] {
    return this.system.rules.map((_, rule) => this.forest.firstRoot + rule);
  }

  judgeRoots(conditions: readonly Condition[]): number[] {
    return conditions.flatMap(({ judge }) => (judge ? this.forest.firstRoot + this.rules.indexOf(judge) : []));
  }

  /** The same object until something in it changes. */
  get shared(): SharedTables {
    const { published, layout } = this;
    const symmetry = this.symmetry?.planFor(layout);
    const { code } = this.heap;
    const isCurrent = published?.code === code && published.layout === layout && published.symmetry === symmetry;
    if (isCurrent && published.labelLimit >= this.labels.list.length) return published;
    return (this.published = { code, layout, symmetry, labelLimit: 64 + 2 * this.labels.list.length });
  }

  /** A layout with room for every id. */
  nextLayout(): Layout {
    this.symmetry?.closeSlots();
    const isFlag = (slot: number): boolean => typeof this.system.slots.list[slot].initial === "boolean";
    return layOut(this.domains.sizes(), isFlag, this.layout);
  }

  /** States packed before must be repacked, unless the two layouts pack alike. */
  relayOut(): void {
    this.layout = this.nextLayout();
    this.domains.fitInto(this.layout);
  }

  /** Under symmetry, those of the state's representative. */
  idsOf(state: State): Int32Array {
    const valueOf = lookUp(state);
    if (this.symmetry) return this.symmetry.representativeOf(valueOf);
    return Int32Array.from(this.system.slots.list, (slot) => this.domains.idOfCopy(slot, valueOf(slot)));
  }

  valuesIn(ids: Int32Array): ValueOf {
    return (slot) => this.domains.valuesOf(slot)[ids[slot.index] ?? 0];
  }

  /** What a rule did on the state that has these ids, in ids. */
  numbered(rule: number, ids: Int32Array, { list, extraReads }: Study): Path[] {
    const { domains, maps, labels } = this;
    return list.map((branch) => {
      const writes: Write[] = [];
      for (const [slot, { change, value }] of branch.effects) {
        if (!change) writes.push({ slot, id: domains.idOf(slot, value) });
        else writes.push({ slot, id: maps.apply(maps.changeMap(slot, change), ids[slot.index] ?? 0), change });
      }
      const { reads, forks, listed, code, copies } = branch;
      return { reads, forks, listed, code, copies, label: labels.of(rule, branch), writes, extraReads };
    });
  }
}
