/**
 * Saturation (Ciardo, Lüttgen and Siminiceanu), learning as it goes. A node is saturated when the steps that begin at its
 * level or below add nothing to it, and it is in no gap that begins there.
 *
 * A new cube lies inside the gap that it closes, so it begins no lower, and it holds no state that was ever found clear.
 * So learning leaves every saturated node saturated.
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
import type { Trie } from "./relation/relation.js";
import { Shadows } from "./relation/shadows.js";
import { BOTTOM } from "./relation/support.js";

/** In place of a trie: what a node grows to when it is saturated. */
const SATURATED = -1;

/** The work under way at one level. Nodes move in a pause, so they are kept here and not in variables. */
class Frame {
  source = EMPTY;
  /** The row as it was before it was saturated. */
  unsaturated = EMPTY;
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
  private readonly shadows: Shadows;
  private readonly finder: GapFinder;
  private readonly frames: readonly Frame[];
  /** How many frames are in use. */
  private active = 0;
  private result = EMPTY;

  constructor(
    private readonly sets: Sets,
    private readonly levels: SlotLevels,
    private readonly cases: Pick<Cases, "tries" | "steps" | "gaps" | "news" | "cover">,
    public initial: number,
  ) {
    this.frames = levels.slots.map(() => new Frame(new Row(sets)));
    this.shadows = new Shadows(sets, cases.tries);
    this.finder = new GapFinder(sets, this.shadows, cases.gaps, (vector, top) => this.closeGap(vector, top));
  }

  get footprint(): number {
    return this.images.words + this.shadows.footprint + this.finder.footprint;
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
    this.shadows.keep(mark, isMarked);
  }

  follow(moved: (node: number) => number): void {
    this.mapNodes(moved);
    this.images.relocate(moved, moved);
    this.shadows.follow(moved);
    this.finder.follow(moved);
  }

  /** The image of a saturated node under a trie, saturated in its turn. It must not be empty. */
  private *fire(level: number, source: number, trie: Trie): Task<number> {
    const { sets } = this;
    const frame = this.frames[level];
    const { row } = frame;
    const { version } = trie;
    frame.source = source;
    frame.unsaturated = EMPTY;
    this.active = level + 1;
    for (let at = HEADER, end = HEADER + sets.words[source]; at < end; at += 2) {
      const id = (frame.id = sets.words[frame.source + at]);
      const arcs = trie.arcsFor(level, id);
      sets.effort.done += 1 + arcs.length;
      for (let position = 0; position <= arcs.length; position++) {
        const clause = position < arcs.length ? arcs[position].clause : undefined;
        const next = clause ? arcs[position].next : trie.past(level);
        if (next === undefined || clause?.admits(id) === false) continue;
        const child = sets.words[frame.source + at + 1];
        let image = this.knownImage(level + 1, child, next);
        frame.clause = clause;
        if (image === MISSING) image = yield* this.fire(level + 1, child, next);
        if (image !== EMPTY) row.add(frame.target, image);
      }
    }
    frame.unsaturated = row.toNode();
    let image = this.images.get(frame.unsaturated, SATURATED);
    if (image === MISSING) {
      yield* this.saturate(level);
      image = this.images.set(frame.unsaturated, SATURATED, 0, row.toNode());
      this.images.set(image, SATURATED, 0, image);
    }
    row.clear();
    this.active = level;
    return this.images.set(frame.source, version, 0, image);
  }

  /** Fires the steps that begin at a level on its row, until they add nothing. */
  private *saturate(level: number): Task {
    const frame = this.frames[level];
    const { row } = frame;
    const steps = this.cases.steps.tops[level];
    for (let id = row.take(); id !== NO_ID; id = row.take()) {
      if (this.isPauseDue) yield;
      const { version } = steps;
      const arcs = steps.arcsFor(level, id);
      this.sets.effort.done += 1 + arcs.length;
      frame.id = id;
      // First the steps that keep the id. The others wait until those are done, so that they do not fire on every stage.
      for (let round = 0; round < 2; round++) {
        for (let position = 0; position < arcs.length; position++) {
          const { clause, next } = arcs[position];
          if (next === undefined || clause.writes !== (round === 1) || !clause.admits(id)) continue;
          let image = this.knownImage(level + 1, row.childOf(id), next);
          frame.clause = clause;
          if (image === MISSING) image = yield* this.fire(level + 1, row.childOf(id), next);
          if (image !== EMPTY) row.add(clause.after(id), image);
        }
        if (round === 1 || row.isWaiting(id)) break;
        while (!this.finder.isClear(level, id, row.childOf(id))) if (this.isPauseDue) yield;
        if (steps.version === version) continue;
        row.wake(id);
        break;
      }
    }
  }

  private get isPauseDue(): boolean {
    return this.sets.effort.isPauseDue || this.cases.news.length > 0;
  }

  /** `MISSING` unless the image is known or empty. Most are empty, and plain recursion shows that faster than `fire`. */
  private knownImage(level: number, node: number, trie: Trie): number {
    if (trie.level === BOTTOM || node === ACCEPT) return node;
    const known = this.images.get(node, trie.version);
    if (known !== MISSING) return known;
    if (trie === this.cases.tries.identity) return MISSING;
    if (trie.isShared) return this.shadows.meets(level, node, trie) ? MISSING : EMPTY;
    const { words, effort } = this.sets;
    const rest = trie.past(level);
    for (let at = node + HEADER, end = at + words[node]; at < end; at += 2) {
      if (rest !== undefined && this.knownImage(level + 1, words[at + 1], rest) !== EMPTY) return MISSING;
      const arcs = trie.arcsFor(level, words[at]);
      effort.done += 1 + arcs.length;
      for (let position = 0; position < arcs.length; position++) {
        const { clause, next } = arcs[position];
        if (next === undefined || !clause.admits(words[at])) continue;
        if (this.knownImage(level + 1, words[at + 1], next) !== EMPTY) return MISSING;
      }
    }
    return this.images.set(node, trie.version, 0, EMPTY);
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
      frame.unsaturated = newNode(frame.unsaturated);
      frame.row.mapChildren(newNode);
    }
  }
}
