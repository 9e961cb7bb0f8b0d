/**
 * Saturation (Ciardo, Lüttgen and Siminiceanu), learning as it goes. A node is saturated when the steps that begin at its
 * level or below add nothing to it, and it is in no gap that begins there.
 *
 * A new cube lies inside the gap that it closes, so it begins no lower, and it holds no state that was ever found clear.
 * So learning leaves every saturated node saturated, and every remembered image right.
 */
import assert from "node:assert";
import type { Task } from "../../runtime/task.js";
import { NodeMemo, MISSING } from "./diagrams/memo.js";
import { ACCEPT, HEADER, EMPTY, type Holder } from "./diagrams/nodes.js";
import { NO_ID, Row } from "./diagrams/row.js";
import type { Sets, Vector } from "./diagrams/sets.js";
import { GapFinder } from "./gap-finder.js";
import type { SlotLevels } from "./levels.js";
import type { Cases } from "./relation/cases.js";
import type { Clause } from "./relation/clause.js";
import { BOTTOM, type Trie } from "./relation/relation.js";

/** The work under way at one level. Nodes move in a pause, so they are kept here and not in variables. */
class Frame {
  source = EMPTY;
  /** The child that steps are being fired on. */
  child = EMPTY;
  /** The edge and the clause that the level below is working for. */
  id = 0;
  clause: Clause | undefined = undefined;

  constructor(readonly row: Row) {}

  get target(): number {
    return this.clause ? this.clause.after(this.id) : this.id;
  }
}

export class Saturation implements Holder {
  /** The state that user code is running on. */
  learningIn: Int32Array | undefined;
  private readonly images = new NodeMemo();
  private readonly finder: GapFinder;
  private readonly frames: readonly Frame[];
  /** How many frames are in use. */
  private active = 0;
  private result = EMPTY;

  constructor(
    private readonly sets: Sets,
    private readonly levels: SlotLevels,
    private readonly cases: Cases,
    public initial: number,
  ) {
    this.frames = levels.slots.map(() => new Frame(new Row(sets)));
    this.finder = new GapFinder(sets, cases.gaps, (vector, top) => this.closeGap(vector, top));
  }

  get footprint(): number {
    return this.images.words + this.finder.footprint;
  }

  /** It yields when a pause is due or the cases have news. */
  *run(): Task<number> {
    this.learnIn(this.sets.first(this.initial));
    return (this.result = yield* this.fire(0, this.initial, this.cases.tries.identity));
  }

  /** The states found so far. Each is reached from an initial state by way of the others. */
  reached(): number {
    const { sets } = this;
    let found = EMPTY;
    for (let level = this.active - 1; level >= 0; level--) {
      const frame = this.frames[level];
      found = sets.union(frame.row.toNode(), found === EMPTY ? EMPTY : sets.single(frame.target, found));
    }
    return sets.unionOf([found, this.initial, this.result]);
  }

  keep(mark: (node: number) => void, isMarked: (node: number) => boolean): void {
    this.mapNodes((node) => (mark(node), node));
    const useful: number[] = [];
    this.images.forEach((source, image) => void (isMarked(source) && useful.push(image)));
    useful.forEach(mark);
  }

  follow(moved: (node: number) => number): void {
    this.mapNodes(moved);
    this.images.relocate(moved, moved);
    this.finder.follow(moved);
  }

  /** The image of a saturated node under a trie, saturated in its turn. */
  private *fire(level: number, source: number, trie: Trie): Task<number> {
    const { sets, cases } = this;
    const frame = this.frames[level];
    const { row } = frame;
    const size = sets.words[source];
    frame.source = source;
    this.active = level + 1;

    // First the source's edges go through the trie. Then the row's own go through the steps that begin at this level.
    for (let at = 0; ; at += 2) {
      const isImaging = at < size;
      const id = isImaging ? sets.words[frame.source + HEADER + at] : row.take();
      if (id === NO_ID) break;
      frame.id = id;
      frame.child = isImaging ? sets.words[frame.source + HEADER + at + 1] : row.childOf(id);
      if (!isImaging) {
        while (!this.finder.isClear(level, id, frame.child)) if (this.isPauseDue) yield;
        if (this.isPauseDue) yield;
      }
      const arcs = (isImaging ? trie : cases.steps.tops[level]).arcsFor(level, id);
      sets.effort.done += 1 + arcs.length;
      for (let position = 0; position < arcs.length; position++) {
        const { clause, next } = arcs[position];
        if (next === undefined || !clause.admits(id)) continue;
        let image = this.knownImage(frame.child, next);
        if (image === MISSING) {
          frame.clause = clause;
          image = yield* this.fire(level + 1, frame.child, next);
        }
        if (image !== EMPTY) row.add(clause.after(id), image);
      }
      const rest = isImaging ? trie.past(level) : undefined;
      if (rest === undefined) continue;
      let image = this.knownImage(frame.child, rest);
      if (image === MISSING) {
        frame.clause = undefined;
        image = yield* this.fire(level + 1, frame.child, rest);
      }
      if (image !== EMPTY) row.add(id, image);
    }

    const image = this.images.set(frame.source, trie.serial, 0, row.toNode());
    row.clear();
    this.active = level;
    return image;
  }

  private get isPauseDue(): boolean {
    return this.sets.effort.isPauseDue || this.cases.news.length > 0;
  }

  private knownImage(node: number, trie: Trie): number {
    return trie.level === BOTTOM || node === ACCEPT ? node : this.images.get(node, trie.serial);
  }

  /** The frames above lead to the row, so with their ids the vector is a reachable state. */
  private closeGap(vector: Vector, top: number): boolean {
    for (let level = 0; level < top; level++) vector[level] = this.frames[level].target;
    assert(this.learnIn(vector), "A state in a gap has a case to learn.");
    return !this.isPauseDue;
  }

  private learnIn(vector: Vector): boolean {
    this.learningIn = this.levels.idsOf(vector);
    const hasLearned = this.cases.cover(this.learningIn);
    this.learningIn = undefined;
    return hasLearned;
  }

  private mapNodes(newNode: (node: number) => number): void {
    this.initial = newNode(this.initial);
    this.result = newNode(this.result);
    for (const frame of this.frames.slice(0, this.active)) {
      frame.source = newNode(frame.source);
      frame.child = newNode(frame.child);
      frame.row.mapChildren(newNode);
    }
  }
}
