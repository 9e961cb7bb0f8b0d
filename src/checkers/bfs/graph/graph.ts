import type { SpecError } from "../../../model/spec-error.js";
import type { Condition } from "../../../model/system.js";
import type { Records } from "../../../tables/records.js";
import type { Failure, Finding } from "../../exploration.js";
import type { VisitedSet } from "../../../store/visited-set.js";
import type { Frontier } from "../../../store/frontier.js";
import type { ReExpander } from "../../../tables/re-expander.js";
import type { Task } from "../../../runtime/task.js";
import type { RouteBuilder } from "../route-builder.js";
import { PathReconstruction } from "../path-reconstruction.js";

/** The target of a step that a bound cut. */
export const CUT = -1;
const NO_EDGE = -2;

/** What a property that needs the whole graph comes to. */
export type Judgement = Omit<Finding, "name"> & { readonly failure?: Failure };

/** Every state, numbered level by level, with the steps that change it. A step that changes nothing has no edge. */
export class Graph {
  readonly size: number;
  readonly initialCount: number;
  /** The edges of state n are `firstEdge[n]` up to `firstEdge[n + 1]`. */
  readonly firstEdge: Uint32Array;
  hasCuts = false;
  targets: Int32Array = new Int32Array(0);
  rules: Uint8Array | Uint32Array = new Uint8Array(0);

  constructor(
    readonly reExpander: ReExpander,
    readonly log: Frontier,
  ) {
    this.size = log.length;
    this.initialCount = log.levelEnd(0);
    this.firstEdge = new Uint32Array(this.size + 1);
  }

  /** `mostEdges` may be generous: memory that is never written costs nothing. */
  *connect(index: VisitedSet, mostEdges: number): Task {
    const roots = this.reExpander.tables.stepRoots();
    this.targets = new Int32Array(mostEdges);
    this.rules = roots.length <= 256 ? new Uint8Array(mostEdges) : new Uint32Array(mostEdges);
    let found = new Int32Array(0);
    yield* this.sweepAll(roots, (records, first, count) => {
      if (found.length < records.count) found = new Int32Array(2 * records.count);
      index.numbersOf(records.data, records.count, records.stride, found);
      this.addEdges(records, found, first, count);
    });
  }

  /** A 1 for each state that meets the condition, among all or those given; or the failure of its predicate there. */
  *statesMeeting(condition: Condition, among?: Uint8Array): Task<Uint8Array | Failure> {
    const { reExpander } = this;
    const meeting = new Uint8Array(this.size);
    const broken = new Uint8Array(this.size);
    let error: SpecError | undefined;
    const note = (records: Records, first: number): void => {
      for (let record = 0; record < records.end; record += records.stride) {
        const label = reExpander.labelOf(records, record);
        (label.error ? broken : meeting)[first + reExpander.sourceOf(records, record)] = 1;
        error ??= label.error;
      }
    };
    const roots = reExpander.tables.judgeRoots([condition]);
    if (!among) yield* this.sweepAll(roots, note);
    for (let start = among?.indexOf(1) ?? -1; among && start >= 0;) {
      const gap = among.indexOf(0, start);
      yield* this.sweepAll(roots, note, start, gap < 0 ? this.size : gap);
      start = gap < 0 ? -1 : among.indexOf(1, gap);
    }
    return error ? { error, route: (yield* this.walkToNearest(broken)).route } : meeting;
  }

  /** The first shortest run to a state that has a 1, of which there must be one. */
  *walkToNearest(wanted: Uint8Array): Task<RouteBuilder> {
    const { log } = this;
    const nearest = wanted.indexOf(1);
    let depth = 0;
    while (log.levelEnd(depth) <= nearest) depth++;
    function* levels(level: number): Task<Int32Array[]> {
      yield;
      return log.level(level);
    }
    const reconstruction = new PathReconstruction(this.reExpander, levels, depth);
    for (let state = nearest; state < log.levelEnd(depth); state++) {
      if (wanted[state] === 1) reconstruction.addTarget(log.views(state, state + 1)[0], 0);
    }
    return yield* reconstruction.walk();
  }

  /** Where one rule's steps out of a state lead. */
  targetsBy(state: number, rule: number): number[] {
    const found: number[] = [];
    for (let edge = this.firstEdge[state]; edge < this.firstEdge[state + 1]; edge++) {
      if (this.rules[edge] === rule) found.push(this.targets[edge]);
    }
    return found;
  }

  /** Like `ReExpander.sweep`, with `first` as a state's number. */
  private *sweepAll(
    roots: readonly number[],
    visit: (records: Records, first: number, count: number) => void,
    start = 0,
    end = this.size,
  ): Task {
    let offset = start;
    for (const states of this.log.views(start, end)) {
      yield* this.reExpander.sweep(roots, states, (records, first, count) => visit(records, offset + first, count));
      offset += states.length / this.log.words;
    }
  }

  /** Records come in no set order, so they are counted by source and then placed. */
  private addEdges(records: Records, found: Int32Array, first: number, count: number): void {
    const { reExpander, firstEdge, targets, rules } = this;
    const { end, stride } = records;
    const next = firstEdge.subarray(first + 1, first + count + 1);
    for (let record = 0, index = 0; record < end; record += stride, index++) {
      const source = reExpander.sourceOf(records, record);
      if (found[index] < 0) throw new Error("A step leads to a state that the search did not find.");
      if (found[index] === first + source) {
        found[index] = reExpander.labelOf(records, record).cutBy === undefined ? NO_EDGE : CUT;
        this.hasCuts ||= found[index] === CUT;
      }
      if (found[index] !== NO_EDGE) next[source]++;
    }
    // Each count becomes where the source's edges start. Placing them moves it on to where the next source's start.
    for (let source = 0, edge = firstEdge[first]; source < count; source++) {
      const edges = next[source];
      next[source] = edge;
      edge += edges;
    }
    for (let record = 0, index = 0; record < end; record += stride, index++) {
      if (found[index] === NO_EDGE) continue;
      const edge = next[reExpander.sourceOf(records, record)]++;
      targets[edge] = found[index];
      rules[edge] = reExpander.ruleOf(records, record);
    }
  }
}
