import type { Move, Route } from "../../model/concrete.js";
import type { Task } from "../../runtime/task.js";
import type { TransitionRelation, TreeView } from "../../tables/index.js";
import { below, scramble } from "../../values/scramble.js";
import type { Effort } from "./diagrams/effort.js";

/** One step in this many leaves the current walk for a state that was passed by. */
const JUMP_ODDS = 40;
const ATTEMPT = 5;
/** No property is judged meanwhile, and a few slots do not take long to order. */
const MOST_STATES_PER_SLOT = 300;

interface Visit {
  readonly ids: Int32Array;
  readonly start?: readonly number[];
  readonly from?: Visit;
  readonly move?: Move;
}

/** The slots that one step reads or writes. */
export interface Footprint {
  readonly rule: number;
  readonly slots: readonly number[];
  /** How often it was met. */
  count: number;
}

/** A few random walks, which show what slots there are and which of them the steps touch together. */
export class Survey {
  readonly footprints = new Map<string, Footprint>();
  private readonly seen = new Set<string>();
  private readonly unvisited: Visit[] = [];
  private visiting: Visit | undefined;
  private rolls = 0;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly trees: TreeView,
    private readonly effort: Effort,
  ) {
    trees.initial.forEach((ids, at) => this.offer({ ids, start: relation.starts[at].choices }));
  }

  /** The way to the state that user code is running on. */
  get routeToFault(): Route | undefined {
    const moves: Move[] = [];
    let visit = this.visiting;
    for (; visit?.move; visit = visit.from) moves.push(visit.move);
    return visit?.start && { start: visit.start, moves: moves.reverse() };
  }

  /** Walks on, from a reachable state if one is given, until it has tried this many rules since it last met a new slot. */
  *run(from: Int32Array | undefined, attempts: number): Task {
    const { unvisited, effort, trees } = this;
    const { rules, slots } = this.relation.system;
    const states = Math.min(attempts / rules.length, MOST_STATES_PER_SLOT * (slots.list.length + 1));
    if (from) unvisited.push({ ids: from });
    let fresh = from ? 1 : 0;
    for (let left = states; left > 0 && unvisited.length > 0; left--) {
      const [visit] = unvisited.splice(this.nextPlace(fresh), 1);
      const [waiting, lessons, slotCount] = [unvisited.length, trees.lessons, slots.list.length];
      this.visiting = visit;
      for (let rule = 0; rule < rules.length; rule++) this.attempt(visit, { rule, choices: [] }, []);
      this.visiting = undefined;
      fresh = unvisited.length - waiting;
      if (slots.list.length > slotCount) left = states;
      effort.addLessons(trees.lessons - lessons);
      if (effort.isPauseDue) yield* effort.pause();
    }
  }

  /**
   * Where in `unvisited` to go on, given how many states the last step added. Nearly all of them lie past the first
   * walk's crash or other step that cannot be undone, so half of the jumps go back to the oldest.
   */
  private nextPlace(fresh: number): number {
    const { length } = this.unvisited;
    if (fresh > 0 && this.roll(JUMP_ODDS) > 0) return length - 1 - this.roll(fresh);
    return this.roll(2) === 0 ? 0 : this.roll(length);
  }

  private attempt(from: Visit, move: Move, readSoFar: readonly number[]): void {
    const { rule, choices } = move;
    const { tests, options, leaves } = this.trees.passageOf(rule, choices, from.ids);
    this.effort.add(ATTEMPT);
    if (options === 0 && leaves.length === 0) return;
    const read = [...readSoFar, ...tests.map(({ slot }) => slot)];
    for (let option = 0; option < options; option++) this.attempt(from, { rule, choices: [...choices, option] }, read);
    for (const { label, writes } of leaves) {
      if (label.action === undefined) continue;
      const slots = [...new Set([...read, ...writes.map(({ slot }) => slot)])].sort((left, right) => left - right);
      const name = `${rule} ${slots.join()}`;
      const footprint = this.footprints.get(name) ?? { rule, slots, count: 0 };
      this.footprints.set(name, footprint);
      footprint.count++;
      this.effort.add(10 * ATTEMPT);
      // Branches that were merged have no choices to name them by.
      if (leaves.length > 1) continue;
      const ids = new Int32Array(this.relation.system.slots.list.length);
      ids.set(from.ids);
      for (const { slot, result } of writes) ids[slot] = this.trees.written(result, ids[slot]);
      this.offer({ ids, from, move });
    }
  }

  private offer(visit: Visit): void {
    const name = visit.ids.join();
    if (!this.seen.has(name)) this.unvisited.push(visit);
    this.seen.add(name);
  }

  private roll(limit: number): number {
    return below(scramble(++this.rolls), limit);
  }
}
