import { NodeMemo, MISSING } from "./diagrams/memo.js";
import { HEADER } from "./diagrams/nodes.js";
import type { Sets, Vector } from "./diagrams/sets.js";
import type { Shadows } from "./relation/shadows.js";
import type { Relation, Trie } from "./relation/relation.js";
import { BOTTOM } from "./relation/support.js";

/** Looks among reachable states for those that are in a gap, and has each gap closed on the spot. */
export class GapFinder {
  /** For a node that is in no cube of a wide trie, the pass that saw so. */
  private readonly clear = new NodeMemo();
  /** Closing a gap opens smaller ones, maybe in a wide trie that the same pass has already been through. */
  private readonly spoiledPasses = new Set<number>();
  private pass = 0;
  private readonly vector: Vector;
  private top = 0;
  private lastSpoiled = MISSING;
  private mayGoOn = true;

  /** `close` is given a vector from a level down, and returns whether the search may go on without a pause. */
  constructor(
    private readonly sets: Sets,
    private readonly shadows: Shadows,
    private readonly gaps: Relation,
    private readonly close: (vector: Vector, top: number) => boolean,
  ) {
    this.vector = new Int32Array(sets.depth);
  }

  get footprint(): number {
    return this.clear.words;
  }

  /** One pass over the gaps that begin at a level, for an id and its child. Returns true if it met none. */
  isClear(level: number, id: number, child: number): boolean {
    const trie = this.gaps.tops[level];
    this.top = level;
    // A pass that a pause broke off goes on. Starting anew each time would take quadratic time.
    if (this.mayGoOn) this.pass = (this.pass + 1) & 0x3fffffff;
    this.mayGoOn = true;
    while (this.meetsByArc(level, id, child, trie) && this.mayGoOn);
    return this.lastSpoiled !== this.pass;
  }

  follow(moved: (node: number) => number): void {
    this.clear.relocate(moved);
  }

  private meetsByArc(level: number, id: number, child: number, trie: Trie): boolean {
    this.vector[level] = id;
    const arcs = trie.arcsFor(level, id);
    for (let at = 0; at < arcs.length; at++) {
      const { clause, next } = arcs[at];
      if (next !== undefined && clause.admits(id) && this.meets(level + 1, child, next)) return true;
    }
    return false;
  }

  /** It must look at the trie anew: a wide one under an arc closes gaps without saying so. */
  private meetsPast(level: number, child: number, trie: Trie): boolean {
    const rest = trie.past(level);
    return rest !== undefined && this.meets(level + 1, child, rest);
  }

  /** After a gap is closed, a shared trie is out of date. So it returns true, up to a wide one, which looks again. */
  private meets(level: number, node: number, trie: Trie): boolean {
    const { sets } = this;
    if (trie.level === BOTTOM) {
      this.spoiledPasses.add((this.lastSpoiled = this.pass));
      this.mayGoOn = this.close(sets.first(node, this.vector, level), this.top);
      return true;
    }
    if (trie.isShared && !this.shadows.meets(level, node, trie)) return false;
    const pass = trie.isShared ? MISSING : this.clear.get(node, trie.serial);
    if (pass !== MISSING && (pass === this.pass || !this.spoiledPasses.has(pass))) return false;
    const { words } = sets;
    for (let at = node + HEADER, end = sets.endOf(node); at < end;) {
      const hasMet =
        this.meetsByArc(level, words[at], words[at + 1], trie) || this.meetsPast(level, words[at + 1], trie);
      if (!hasMet) at += 2;
      else if (trie.isShared || !this.mayGoOn) return true;
    }
    this.clear.set(node, trie.serial, 0, this.pass);
    sets.effort.add(2 + (words[node] >> 1));
    return false;
  }
}
