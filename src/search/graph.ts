import type { Condition } from "../model/system.js";
import type { Records } from "../tables/records.js";
import type { Exploration, Finding } from "./exploration.js";
import { StateNumbers } from "./state-numbers.js";
import { sameState } from "./state-set.js";
import type { Sweeper } from "./sweeper.js";
import type { Task } from "./task.js";
import type { Walk } from "./walk.js";
import { type Levels, WayBack } from "./way-back.js";

/** The target of a step that a bound cut. */
export const CUT = -1;

/** What a property that needs the whole graph comes to. */
export type Judgement = Omit<Finding, "name"> & Pick<Exploration, "failure">;

/** Every state, numbered level by level, with the steps that change it. A step that changes nothing has no edge. */
export class Graph {
  size = 0;
  states: Int32Array = new Int32Array(0);
  /** The edges of state n are `firstEdge[n]` up to `firstEdge[n + 1]`. */
  firstEdge: Uint32Array = new Uint32Array(0);
  targets: Int32Array = new Int32Array(0);
  rules: Uint8Array | Uint32Array = new Uint8Array(0);
  private readonly levelStarts = [0];

  constructor(readonly sweeper: Sweeper) {}

  get initialCount(): number {
    return this.levelStarts[1];
  }

  *gather(levels: Levels, depth: number, size: number): Task {
    const { words } = this.sweeper;
    this.states = new Int32Array(size * words);
    for (let level = 0; level <= depth; level++) {
      for (const states of yield* levels(level)) {
        this.states.set(states, this.size * words);
        this.size += states.length / words;
      }
      this.levelStarts.push(this.size);
      yield;
    }
  }

  /** `mostEdges` may be generous: memory that is never written costs nothing. */
  *connect(mostEdges: number): Task {
    const { sweeper, states } = this;
    const numbers = new StateNumbers(states, sweeper.words);
    yield* numbers.fill();
    const roots = sweeper.tables.stepRoots();
    this.firstEdge = new Uint32Array(this.size + 1);
    this.targets = new Int32Array(mostEdges);
    this.rules = roots.length <= 256 ? new Uint8Array(mostEdges) : new Uint32Array(mostEdges);
    yield* sweeper.sweep(roots, states, (records, first, count) => {
      this.addEdges(records, numbers.numbersOf(records), first, count);
    });
  }

  /** A 1 for each state, of all or of those given, that meets the condition; or the failure, if its predicate is broken. */
  *statesMeeting(condition: Condition, among?: Uint8Array): Task<Uint8Array | NonNullable<Exploration["failure"]>> {
    const { sweeper } = this;
    const meeting = new Uint8Array(this.size);
    const broken = new Uint8Array(this.size);
    let error: NonNullable<Exploration["failure"]>["error"] | undefined;
    const chosen = among && Int32Array.from(positionsOfOnes(among));
    const states = chosen ? this.statesAt(chosen) : this.states;
    yield* sweeper.sweep(sweeper.tables.judgeRoots([condition]), states, (records, first) => {
      for (let record = 0; record < records.end; record += records.stride) {
        const tally = sweeper.tallyOf(records, record);
        const position = first + sweeper.sourceOf(records, record);
        (tally.error ? broken : meeting)[chosen ? chosen[position] : position] = 1;
        error ??= tally.error;
      }
    });
    return error ? { error, route: (yield* this.walkToNearest(broken)).route } : meeting;
  }

  /** The first shortest run to a state that has a 1, of which there must be one. */
  *walkToNearest(wanted: Uint8Array): Task<Walk> {
    const { sweeper, states, levelStarts } = this;
    const nearest = wanted.indexOf(1);
    const depth = levelStarts.findLastIndex((start) => start <= nearest);
    const levels: Levels = function* (level) {
      yield;
      return [states.subarray(levelStarts[level] * sweeper.words, levelStarts[level + 1] * sweeper.words)];
    };
    const wayBack = new WayBack(sweeper, levels, depth);
    for (let state = nearest; state < levelStarts[depth + 1]; state++) {
      if (wanted[state] === 1) wayBack.addTarget(states, state * sweeper.words);
    }
    return yield* wayBack.walk();
  }

  is(state: number, packed: Int32Array): boolean {
    return sameState(this.states, state * packed.length, packed, 0, packed.length);
  }

  /** Where one rule's steps out of a state lead. */
  targetsBy(state: number, rule: number): number[] {
    const found: number[] = [];
    for (let edge = this.firstEdge[state]; edge < this.firstEdge[state + 1]; edge++) {
      if (this.rules[edge] === rule) found.push(this.targets[edge]);
    }
    return found;
  }

  private statesAt(numbers: Int32Array): Int32Array {
    const { words } = this.sweeper;
    const states = new Int32Array(numbers.length * words);
    return states.map((_, at) => this.states[numbers[Math.floor(at / words)] * words + (at % words)]);
  }

  /** Records come in no set order, so they are counted by source and then placed. */
  private addEdges(records: Records, found: Int32Array, first: number, count: number): void {
    const { sweeper, firstEdge, targets, rules } = this;
    const { end, stride } = records;
    const next = new Uint32Array(count + 1);
    const SKIP = CUT - 1;
    for (let record = 0, index = 0; record < end; record += stride, index++) {
      const source = sweeper.sourceOf(records, record);
      if (found[index] === first + source)
        found[index] = sweeper.tallyOf(records, record).cutBy === undefined ? SKIP : CUT;
      if (found[index] !== SKIP) next[source + 1]++;
    }
    next[0] = firstEdge[first];
    for (let source = 1; source <= count; source++) firstEdge[first + source] = next[source] += next[source - 1];
    for (let record = 0, index = 0; record < end; record += stride, index++) {
      if (found[index] === SKIP) continue;
      const edge = next[sweeper.sourceOf(records, record)]++;
      targets[edge] = found[index];
      rules[edge] = sweeper.ruleOf(records, record);
    }
  }
}

function* positionsOfOnes(flags: Uint8Array): Generator<number> {
  for (let position = flags.indexOf(1); position >= 0; position = flags.indexOf(1, position + 1)) yield position;
}
