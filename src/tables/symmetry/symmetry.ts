import type { Branch, ValueOf } from "../../model/branches.js";
import type { Slot } from "../../model/slots.js";
import type { Rule, System } from "../../model/system.js";
import type { CodeHeap } from "../code-heap.js";
import { idAt, type Layout } from "../layout.js";
import type { Domains } from "../learn/domains.js";
import { Labels } from "../learn/labels.js";
import { CELL, NO_REPRESENTATIVE, type Records } from "../records.js";
import { type Assignment, Assignments } from "./assignments.js";
import type { Run } from "./image.js";
import { Asymmetry, type Swap, swapsOf } from "./permutation.js";
import { Rows } from "./rows.js";
import type { SymmetryPlan } from "./swap-code.js";

/** A system's symmetry group, and the representatives of its states. */
export class Symmetry {
  /** The symmetric nodes, group after group. */
  readonly nodes: readonly string[];
  readonly swaps: readonly Swap[];
  readonly assignments: Assignments;
  private readonly rows: Rows;
  /** Those of images, which the search never counts. */
  private readonly labels = new Labels();

  constructor(
    readonly system: System,
    readonly rules: readonly Rule[],
    heap: CodeHeap,
    domains: Domains,
  ) {
    this.nodes = system.symmetric.flat();
    this.swaps = swapsOf(system, rules);
    this.assignments = new Assignments(domains);
    this.rows = new Rows(system, this.swaps, this.assignments, domains, heap);
  }

  /** Throws unless every swap turns rules into rules, and initial states into initial states. */
  expectSymmetricStart(initial: readonly ValueOf[]): void {
    const states = initial.map((valueOf) => this.stateOf(valueOf));
    const keyOf = (state: readonly Assignment[]): string =>
      state
        .map(({ index }) => index)
        .sort()
        .join();
    const keys = new Set(states.map(keyOf));
    for (const swap of this.swaps) {
      this.rules.forEach((_, rule) => swap.rule(rule));
      if (!states.every((state) => keys.has(keyOf(state.map((part) => this.assignments.image(part, swap)))))) {
        // Renaming a record gives its keys a second order, and from then on they are sorted.
        this.system.slots.expectCurrent();
        throw new Asymmetry("an initial state is no longer one", [swap]);
      }
    }
  }

  /** Keeps the slots closed under permutations, after a set has met a new member. */
  closeSlots(): void {
    this.rows.addSlots();
  }

  planFor(layout: Layout): SymmetryPlan {
    return this.rows.planFor(layout);
  }

  get ranking(): Iterable<Assignment> {
    return this.rows.ranking;
  }

  rank(slot: Slot, value: unknown): void {
    this.closeSlots();
    this.rows.rowOf(this.assignments.ofCopy(slot, value));
  }

  /** The ids of a state's representative. They may outgrow the layout. */
  representativeOf(valueOf: ValueOf): Int32Array {
    return this.rows.representative(this.stateOf(valueOf));
  }

  /**
   * If the last miss is the canonicalizer's, tables what it lacked and makes it a successor again. The representative's
   * ids may outgrow the layout, and then it misses once more.
   */
  resolveMiss(misses: Records, successors: Records, { words, fields }: Layout): boolean {
    const { data } = misses;
    const start = misses.end - misses.stride;
    if (data[start + words + CELL] !== NO_REPRESENTATIVE) return false;
    const { rows } = this;
    rows.representative(this.system.slots.list.map((slot) => rows.withId(slot, idAt(data, start, fields[slot.index]))));
    successors.append(data.subarray(start, start + successors.stride));
    misses.end = start;
    return true;
  }

  runOf(rule: number, branch: Branch): Run {
    const writes = Array.from(branch.effects, ([slot, { change, value }]) =>
      change ? { slot, change } : this.assignments.of(slot, value),
    );
    return { reads: branch.reads, listed: branch.listed, label: this.labels.of(rule, branch), writes };
  }

  private stateOf(valueOf: ValueOf): Assignment[] {
    this.closeSlots();
    return this.system.slots.list.map((slot) => this.assignments.ofCopy(slot, valueOf(slot)));
  }
}
