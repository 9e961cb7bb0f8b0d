import type { Rule } from "../../../model/system.js";
import { Components } from "./components.js";
import { CUT, type Graph } from "./graph.js";
import type { Task } from "../../../runtime/task.js";

/** Where a run that breaks a liveness property stays for ever. */
export interface Region {
  /** A 1 for each state that it may not enter. */
  readonly barred: Uint8Array | undefined;
  /** Whether it may come into the region at this state. */
  isEntry(state: number): boolean;
  /** Whether this is a state that it must pass again and again. */
  isRecurring(state: number): boolean;
}

/**
 * Finds the sets of states in a region that a fair run can stay in for ever, by refining strongly connected components
 * as for Streett automata (Emerson and Lei). A run may stutter, so a single state is such a set when no fair rule is
 * enabled in it. A cut step counts as enabled, so a bound is never taken for rest.
 */
export class FairLoops {
  /** For each state, the number of its fair component; 0 for none. */
  readonly componentOf: Int32Array;
  /** A 1 for each state from which a fair component can be reached within the region. */
  readonly doomed: Uint8Array;
  /** The states of the region in which a bound cut a fair step. */
  endsAtBound = 0;
  /** Whether some step leads from where a run can get in the region to a barred state. Noted only if there are cuts. */
  hasWayOut = false;
  private count = 0;
  private readonly rules: readonly Rule[];
  private readonly isFair: Uint8Array;
  private readonly components: Components;
  /** Parts of components, to be searched again without the states where a starved strongly fair rule is enabled. */
  private readonly remainders: Int32Array[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly region: Region,
  ) {
    this.rules = graph.system.rules;
    this.isFair = Uint8Array.from(this.rules, (rule) => (rule.fair ? 1 : 0));
    this.components = new Components(graph, new Uint8Array(this.rules.length).fill(1));
    this.componentOf = new Int32Array(graph.size);
    this.doomed = new Uint8Array(graph.size);
  }

  *find(): Task<boolean> {
    yield* this.searchRegion((states, from, to) => this.examine(states, from, to, true));
    for (let states = this.remainders.pop(); states; states = this.remainders.pop()) {
      const part = states;
      for (const state of part) this.components.admit(state);
      yield* this.components.search(
        part.length,
        (index) => part[index],
        (...component) => this.examine(...component, false),
      );
    }
    return this.count > 0;
  }

  /** After `find`: fills in `doomed`. */
  findDoomed(): Task {
    return this.searchRegion((states, from, to) => this.spreadDoom(states, from, to));
  }

  private *searchRegion(visit: (states: Int32Array, from: number, to: number) => void): Task {
    const { components, region } = this;
    const { size } = this.graph;
    for (let state = 0; state < size; state++) if (region.barred?.[state] !== 1) components.admit(state);
    // Deepest first: most steps lead deeper, so most searches end at once, in memory that was just used.
    yield* components.search(size, (index) => (region.isEntry(size - 1 - index) ? size - 1 - index : -1), visit);
  }

  private examine(states: Int32Array, from: number, to: number, isFirstLook: boolean): void {
    if (isFirstLook && this.graph.hasCuts) for (let index = from; index < to; index++) this.noteExits(states[index]);
    if (to - from === 1) {
      const state = states[from];
      if (!this.hasFairEdge(state) && this.region.isRecurring(state)) this.componentOf[state] = ++this.count;
      return;
    }
    const members = states.subarray(from, to);
    if (!members.some((state) => this.region.isRecurring(state))) return;
    const starved = this.starvedRules(members);
    if (!starved) return;
    if (starved.includes(1)) this.remainders.push(members.filter((state) => !this.hasEdgeOf(state, starved)));
    else {
      this.count++;
      for (const state of members) this.componentOf[state] = this.count;
    }
  }

  /** The strongly fair rules that are enabled here and never taken. Undefined if a weakly fair rule rules it all out. */
  private starvedRules(members: Int32Array): Uint8Array | undefined {
    const { firstEdge, targets, rules } = this.graph;
    const enabledIn = new Int32Array(this.rules.length);
    const lastSeenIn = new Int32Array(this.rules.length).fill(-1);
    const isTaken = new Uint8Array(this.rules.length);
    for (const state of members) {
      for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
        const rule = rules[edge];
        if (this.isFair[rule] === 0 || isTaken[rule] === 1) continue;
        if (lastSeenIn[rule] !== state) enabledIn[rule]++;
        lastSeenIn[rule] = state;
        if (this.components.isInCurrent(targets[edge])) isTaken[rule] = 1;
      }
    }
    if (this.rules.some(({ fair }, rule) => fair && !isTaken[rule] && enabledIn[rule] === members.length))
      return undefined;
    return isTaken.map((taken, rule) => (this.rules[rule].fair === "strong" && !taken && enabledIn[rule] > 0 ? 1 : 0));
  }

  private spreadDoom(states: Int32Array, from: number, to: number): void {
    const { firstEdge, targets } = this.graph;
    let isDoomed = false;
    for (let index = from; index < to && !isDoomed; index++) {
      const state = states[index];
      isDoomed = this.componentOf[state] !== 0;
      for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
        if (targets[edge] !== CUT && this.doomed[targets[edge]] === 1) isDoomed = true;
      }
    }
    for (let index = from; index < to && isDoomed; index++) this.doomed[states[index]] = 1;
  }

  private hasFairEdge(state: number): boolean {
    return this.hasEdgeOf(state, this.isFair);
  }

  private hasEdgeOf(state: number, among: Uint8Array): boolean {
    const { firstEdge, rules } = this.graph;
    for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) if (among[rules[edge]] === 1) return true;
    return false;
  }

  private noteExits(state: number): void {
    const { firstEdge, targets, rules } = this.graph;
    let hasFairCut = false;
    for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
      if (targets[edge] === CUT) hasFairCut ||= this.isFair[rules[edge]] === 1;
      else this.hasWayOut ||= this.region.barred?.[targets[edge]] === 1;
    }
    if (hasFairCut) this.endsAtBound++;
  }
}
