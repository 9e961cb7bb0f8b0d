import { demandsOf, type FairRules } from "../../../model/fairness.js";
import { TIME_PASSES } from "../../../model/system.js";
import { Components } from "./components.js";
import { CUT, type Graph } from "./graph.js";
import type { Region } from "./regions.js";
import type { Task } from "../../../runtime/task.js";

/**
 * Finds the sets of states in a region that a fair run can stay in for ever, by refining strongly connected components
 * as for Streett automata (Emerson and Lei). A run may stutter, so a single state is such a set when no fair rule is
 * enabled in it. A cut step counts as enabled, so a bound is never taken for rest. Time must be able to pass in the set.
 */
export class FairLoops {
  /** For each state, the number of its fair component; 0 for none. */
  readonly componentOf: Int32Array;
  /** A 1 for each state from which a fair component can be reached within the region. */
  readonly doomed: Uint8Array;
  /** The states of the region in which a bound cut a fair step, or any step while something is due. */
  endsAtBound = 0;
  /** Whether some step leads from where a run can get in the region to a barred state, or is barred. Noted only if there are cuts. */
  hasWayOut = false;
  private count = 0;
  private readonly demands: readonly FairRules[];
  /** For each rule, the positions of the demands that its steps meet. */
  private readonly demandsMetBy: readonly number[][];
  private readonly barredEdges: Uint8Array | undefined;
  private readonly recurringEdges: Uint8Array | undefined;
  private readonly isFair: Uint8Array;
  private readonly components: Components;
  /** Parts of components, to be searched again without the states where a starved strong demand is enabled. */
  private readonly remainders: Int32Array[] = [];

  constructor(
    private readonly graph: Graph,
    private readonly region: Region,
  ) {
    const { rules } = graph.system;
    this.demands = demandsOf(rules);
    // One more, for the steps that change nothing.
    this.demandsMetBy = Array.from({ length: rules.length + 1 }, () => []);
    this.demands.forEach((demand, at) => demand.rules.forEach((rule) => this.demandsMetBy[rule].push(at)));
    this.isFair = Uint8Array.from(this.demandsMetBy, (met) => Number(met.length > 0));
    this.barredEdges = region.barredSteps && graph.edgesThat(region.barredSteps);
    this.recurringEdges = region.recurringSteps && graph.edgesThat(region.recurringSteps);
    this.components = new Components(graph, new Uint8Array(rules.length + 1).fill(1), this.barredEdges);
    this.componentOf = new Int32Array(graph.size);
    this.doomed = new Uint8Array(graph.size);
  }

  *find(): Task<boolean> {
    yield* this.searchRegion((states, from, to) => this.examine(states, from, to, true));
    for (let part = this.remainders.pop(); part; part = this.remainders.pop())
      yield* this.components.searchAmong(part, (...component) => this.examine(...component, false));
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
      if (!this.hasFairEdge(state) && this.canWait(state) && this.recurs(state)) this.componentOf[state] = ++this.count;
      return;
    }
    const members = states.subarray(from, to);
    if (!this.graph.letsTimePass(members) || !members.some((state) => this.recurs(state))) return;
    const starved = this.starvedRules(members);
    if (!starved) return;
    if (starved.includes(1)) this.remainders.push(members.filter((state) => !this.hasEdgeOf(state, starved)));
    else {
      this.count++;
      for (const state of members) this.componentOf[state] = this.count;
    }
  }

  /** For a state of the component at hand. */
  private recurs(state: number): boolean {
    const { recurringEdges } = this;
    if (!recurringEdges) return this.region.isRecurring(state);
    const { firstEdge } = this.graph;
    for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++)
      if (recurringEdges[edge] === 1 && this.staysInside(edge)) return true;
    return false;
  }

  private staysInside(edge: number): boolean {
    return this.barredEdges?.[edge] !== 1 && this.components.isInCurrent(this.graph.targets[edge]);
  }

  /** The rules of the strong demands that are enabled here and never met. Undefined if a weak one rules it all out. */
  private starvedRules(members: Int32Array): Uint8Array | undefined {
    const { demands, demandsMetBy } = this;
    const { firstEdge, rules } = this.graph;
    const enabledIn = new Int32Array(demands.length);
    const lastSeenIn = new Int32Array(demands.length).fill(-1);
    const isMet = new Uint8Array(demands.length);
    for (const state of members) {
      for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
        for (const demand of demandsMetBy[rules[edge]]) {
          if (isMet[demand] === 1) continue;
          if (lastSeenIn[demand] !== state) enabledIn[demand]++;
          lastSeenIn[demand] = state;
          if (this.staysInside(edge)) isMet[demand] = 1;
        }
      }
    }
    if (demands.some((_, at) => !isMet[at] && enabledIn[at] === members.length)) return undefined;
    const isStarved = (at: number): boolean => demands[at].fair === "strong" && !isMet[at] && enabledIn[at] > 0;
    return Uint8Array.from(demandsMetBy, (met) => Number(met.some(isStarved)));
  }

  private spreadDoom(states: Int32Array, from: number, to: number): void {
    const { firstEdge, targets } = this.graph;
    let isDoomed = false;
    for (let index = from; index < to && !isDoomed; index++) {
      const state = states[index];
      isDoomed = this.componentOf[state] !== 0;
      for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
        if (targets[edge] !== CUT && this.barredEdges?.[edge] !== 1 && this.doomed[targets[edge]] === 1)
          isDoomed = true;
      }
    }
    for (let index = from; index < to && isDoomed; index++) this.doomed[states[index]] = 1;
  }

  private canWait(state: number): boolean {
    return this.graph.signsAt(state) === TIME_PASSES;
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
      if (targets[edge] === CUT) hasFairCut ||= this.isFair[rules[edge]] === 1 || !this.canWait(state);
      else this.hasWayOut ||= this.region.barred?.[targets[edge]] === 1 || this.barredEdges?.[edge] === 1;
    }
    if (hasFairCut) this.endsAtBound++;
  }
}
