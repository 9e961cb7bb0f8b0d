import assert from "node:assert";
import type { SpecError } from "../../../model/spec-error.js";
import { type Condition, type System, TIME_PASSES } from "../../../model/system.js";
import { type Task, YIELD_MASK } from "../../../runtime/task.js";
import type { StateStore } from "../../../store/index.js";
import type { Edges, ReExpander, TransitionRelation } from "../../../tables/index.js";
import type { Failure } from "../../checker.js";
import { Ancestors } from "../path-reconstruction.js";
import { RouteBuilder } from "../../route-builder.js";

/** The target of a step that a bound cut. */
export const CUT = -1;
const NO_EDGE = -2;

/** Tells steps apart by the conditions that they meet. */
export type StepTest = (marks: readonly number[]) => boolean;

/**
 * Every state, numbered level by level, with the steps that change it. A step that changes nothing has an edge only if
 * marks are kept, and that edge has the number after the last rule's: it counts for no fairness.
 */
export class Graph {
  readonly system: System;
  readonly size: number;
  readonly initialCount: number;
  /** The edges of state n are `firstEdge[n]` up to `firstEdge[n + 1]`. */
  readonly firstEdge: Uint32Array;
  hasCuts = false;
  targets: Int32Array = new Int32Array(0);
  rules: Uint8Array | Uint32Array = new Uint8Array(0);
  /** If marks are kept: the ways to start, and the label of each edge. */
  starts: readonly { readonly state: number; readonly marks: readonly number[] }[] = [];
  private labels: Int32Array = new Int32Array(0);
  /** Only in a cluster that keeps time. */
  private signs: Uint8Array | undefined;
  private readonly reExpander: ReExpander;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly store: StateStore,
    private readonly keepsMarks: boolean,
  ) {
    this.system = relation.system;
    this.reExpander = relation.reExpander();
    this.size = store.size;
    this.initialCount = store.levelEnd(0);
    this.firstEdge = new Uint32Array(this.size + 1);
  }

  /** `mostEdges` may be generous: memory that is never written costs nothing. */
  *connect(mostEdges: number): Task {
    const roots = this.relation.stepRoots;
    this.targets = new Int32Array(mostEdges);
    this.rules = roots.length < 256 ? new Uint8Array(mostEdges) : new Uint32Array(mostEdges);
    if (this.keepsMarks) this.labels = new Int32Array(mostEdges);
    let found = new Int32Array(0);
    yield* this.expandAll(roots, (edges, first, count) => {
      if (found.length < edges.count) found = new Int32Array(2 * edges.count);
      const { data, stride } = edges.targets;
      this.store.numbersOf(data, edges.count, stride, found);
      this.addEdges(edges, found, first, count);
    });
    if (this.keepsMarks) this.numberStarts();
    yield* this.readSigns();
    this.store.seal();
  }

  /** Which signs of passing time a state shows. Where no time is kept, it passes anywhere. */
  signsAt(state: number): number {
    return this.signs?.[state] ?? TIME_PASSES;
  }

  /** Whether time can go on without end in a loop through these states. */
  letsTimePass(states: Iterable<number>): boolean {
    let shown = 0;
    for (const state of states) if ((shown |= this.signsAt(state)) === TIME_PASSES) return true;
    return false;
  }

  /** Whether the state with this number is the packed one. */
  holds(state: number, packed: Int32Array): boolean {
    return this.store.holds(state, packed, 0);
  }

  newRoute(): RouteBuilder {
    return new RouteBuilder(this.system, this.reExpander);
  }

  /** A 1 for each state that meets the condition, among all or those given; or the failure of its predicate there. */
  *statesMeeting(condition: Condition, among?: Uint8Array): Task<Uint8Array | Failure> {
    const meeting = new Uint8Array(this.size);
    const broken = new Uint8Array(this.size);
    let error: SpecError | undefined;
    const note = (edges: Edges, first: number): void => {
      for (let edge = 0, { count } = edges; edge < count; edge++) {
        const label = edges.labelOf(edge);
        (label.error ? broken : meeting)[first + edges.sourceOf(edge)] = 1;
        error ??= label.error;
      }
    };
    const roots = this.relation.judgeRoots([condition]);
    if (!among) yield* this.expandAll(roots, note);
    for (let start = among?.indexOf(1) ?? -1; among && start >= 0;) {
      const gap = among.indexOf(0, start);
      yield* this.expandAll(roots, note, start, gap < 0 ? this.size : gap);
      start = gap < 0 ? -1 : among.indexOf(1, gap);
    }
    return error ? { error, route: (yield* this.walkToNearest(broken)).route } : meeting;
  }

  /** The first shortest run to a state that has a 1, of which there must be one. */
  *walkToNearest(wanted: Uint8Array): Task<RouteBuilder> {
    const { store } = this;
    const nearest = wanted.indexOf(1);
    let depth = 0;
    while (store.levelEnd(depth) <= nearest) depth++;
    const ancestors = new Ancestors(this.relation, depth);
    const leadsThere = new Uint8Array(this.size);
    for (let level = depth; level >= 0; level--) {
      const end = store.levelEnd(level);
      const isNext = (target: number): boolean => target >= end && leadsThere[target] === 1;
      for (let state = store.levelEnd(level - 1); state < end; state++) {
        if ((state & YIELD_MASK) === 0) yield;
        if (level === depth ? wanted[state] !== 1 : !this.hasTarget(state, isNext)) continue;
        leadsThere[state] = 1;
        ancestors.addTarget(store.views(state, state + 1)[0], 0, level);
      }
    }
    return yield* ancestors.walk();
  }

  /** The states that the steps out of one lead to: all steps, or those that pass a test. */
  targetsOf(state: number, test?: StepTest): number[] {
    return this.targetsBy(state, undefined, test).filter((target) => target !== CUT);
  }

  /** Where some rules' steps out of a state lead, which may be to `CUT`. */
  targetsBy(state: number, rules: readonly number[] | undefined, test?: StepTest): number[] {
    const found: number[] = [];
    for (let edge = this.firstEdge[state]; edge < this.firstEdge[state + 1]; edge++) {
      if (rules && !rules.includes(this.rules[edge])) continue;
      if (!test || test(this.relation.labels[this.labels[edge]].marks)) found.push(this.targets[edge]);
    }
    return found;
  }

  /** A 1 for each edge whose step passes the test, and is not cut. */
  edgesThat(test: StepTest): Uint8Array {
    const byLabel = Uint8Array.from(this.relation.labels, ({ marks, cutBy }) =>
      Number(cutBy === undefined && test(marks)),
    );
    const passing = new Uint8Array(this.firstEdge[this.size]);
    for (let edge = 0; edge < passing.length; edge++) passing[edge] = byLabel[this.labels[edge]];
    return passing;
  }

  /** A 1 for each state that such a step leads to, the start included. */
  statesAfter(test: StepTest): Uint8Array {
    const after = new Uint8Array(this.size);
    const passing = this.edgesThat(test);
    for (let edge = 0; edge < passing.length; edge++) if (passing[edge] === 1) after[this.targets[edge]] = 1;
    for (const { state, marks } of this.starts) if (test(marks)) after[state] = 1;
    return after;
  }

  private hasTarget(state: number, isWanted: (target: number) => boolean): boolean {
    for (let edge = this.firstEdge[state]; edge < this.firstEdge[state + 1]; edge++) {
      if (isWanted(this.targets[edge])) return true;
    }
    return false;
  }

  private *readSigns(): Task {
    const { timing } = this.system;
    if (!timing) return;
    const byClass = this.relation.valuesOf(timing.slot).map(timing.signsOf);
    const mask = this.relation.maskOf(timing.slot);
    const rest = new Int32Array(mask.words);
    const signs = (this.signs = new Uint8Array(this.size));
    let state = 0;
    for (const states of this.store.views(0, this.size)) {
      for (let start = 0; start < states.length; start += mask.words)
        signs[state++] = byClass[mask.split(states, start, rest, 0)];
      yield;
    }
  }

  private numberStarts(): void {
    const { starts } = this.relation;
    const numbers = new Int32Array(starts.length);
    this.store.numbersOf(this.relation.initialStates(), starts.length, this.reExpander.words, numbers);
    this.starts = starts.map(({ label }, at) => ({ state: numbers[at], marks: label?.marks ?? [] }));
  }

  /** Like `ReExpander.expand`, with `first` as a state's number. */
  private *expandAll(
    roots: readonly number[],
    visit: (edges: Edges, first: number, count: number) => void,
    start = 0,
    end = this.size,
  ): Task {
    let offset = start;
    for (const states of this.store.views(start, end)) {
      yield* this.reExpander.expand(roots, states, (edges, first, count) => visit(edges, offset + first, count));
      // The search has audited the steps, but it never ran these judges.
      if (roots !== this.relation.stepRoots) yield* this.reExpander.audit(roots, states);
      offset += states.length / this.reExpander.words;
    }
  }

  /** Edges come in no set order, so they are counted by source and then placed. */
  private addEdges(edges: Edges, found: Int32Array, first: number, count: number): void {
    const { firstEdge, targets, rules, keepsMarks } = this;
    const idle = this.system.rules.length;
    const total = edges.count;
    const next = firstEdge.subarray(first + 1, first + count + 1);
    for (let index = 0; index < total; index++) {
      const source = edges.sourceOf(index);
      if (found[index] < 0) assert.fail("A step leads to a state that the search did not find.");
      if (found[index] === first + source) {
        if (edges.labelOf(index).cutBy !== undefined) found[index] = CUT;
        else if (!keepsMarks) found[index] = NO_EDGE;
        this.hasCuts ||= found[index] === CUT;
      }
      if (found[index] !== NO_EDGE) next[source]++;
    }
    // Each count becomes where the source's edges start. Placing them moves it on to where the next source's start.
    for (let source = 0, edge = firstEdge[first]; source < count; source++) {
      const leaving = next[source];
      next[source] = edge;
      edge += leaving;
    }
    for (let index = 0; index < total; index++) {
      if (found[index] === NO_EDGE) continue;
      const source = edges.sourceOf(index);
      const edge = next[source]++;
      targets[edge] = found[index];
      rules[edge] = found[index] === first + source ? idle : edges.ruleOf(index);
      if (keepsMarks) this.labels[edge] = edges.labelOf(index).index;
    }
  }
}
