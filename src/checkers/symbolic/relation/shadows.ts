import { NodeMemo, MISSING } from "../diagrams/memo.js";
import { ACCEPT, EMPTY, HEADER, type Holder } from "../diagrams/nodes.js";
import type { Sets } from "../diagrams/sets.js";
import type { Trie, Tries } from "./relation.js";
import { BOTTOM, type Support } from "./support.js";

/**
 * Says whether a node has a member in some cube of a shared trie, from its shadow on just the levels that those touch.
 * Thousands of tries have a few supports between them, and many nodes cast the same shadow.
 */
export class Shadows implements Holder {
  private readonly shadows = new NodeMemo();
  /** The shadows that no cube of a trie meets. Cubes may shrink, but never grow. */
  private readonly clear = new NodeMemo();

  constructor(
    private readonly sets: Sets,
    private readonly tries: Tries,
  ) {}

  get footprint(): number {
    return this.shadows.words + this.clear.words;
  }

  meets(level: number, node: number, trie: Trie): boolean {
    const support = trie.support ?? this.tries.supportOf(trie);
    return this.isMet(this.shadowOf(level, node, support), support, trie);
  }

  keep(mark: (node: number) => void, isMarked: (node: number) => boolean): void {
    const useful: number[] = [];
    this.shadows.forEach((node, shadow) => void (isMarked(node) && useful.push(shadow)));
    useful.forEach(mark);
  }

  follow(moved: (node: number) => number): void {
    this.shadows.relocate(moved, moved);
    this.clear.relocate(moved);
  }

  private shadowOf(level: number, node: number, support: Support): number {
    if (support.level === BOTTOM) return ACCEPT;
    const known = this.shadows.get(node, support.serial);
    if (known !== MISSING) return known;
    const { sets } = this;
    const { words, top } = sets;
    const end = sets.endOf(node);
    if (level === support.level) {
      for (let at = node + HEADER; at < end; at += 2)
        sets.push(words[at], this.shadowOf(level + 1, words[at + 1], support.rest));
      return sets.finish(top, this.shadows, node, support.serial);
    }
    let shadow = EMPTY;
    for (let at = node + HEADER; at < end; at += 2)
      shadow = sets.union(shadow, this.shadowOf(level + 1, words[at + 1], support));
    sets.effort.add(2 + (words[node] >> 1));
    return this.shadows.set(node, support.serial, 0, shadow);
  }

  private isMet(shadow: number, support: Support, trie: Trie): boolean {
    if (trie.level === BOTTOM) return true;
    if (this.clear.get(shadow, trie.serial, support.serial) !== MISSING) return false;
    const { words, effort } = this.sets;
    const { level, rest } = support;
    const past = trie.past(level);
    for (let at = shadow + HEADER, end = at + words[shadow]; at < end; at += 2) {
      const arcs = trie.arcsFor(level, words[at]);
      for (let position = 0; position < arcs.length; position++) {
        const { clause, next } = arcs[position];
        if (next !== undefined && clause.admits(words[at]) && this.isMet(words[at + 1], rest, next)) return true;
      }
      if (past !== undefined && this.isMet(words[at + 1], rest, past)) return true;
    }
    this.clear.set(shadow, trie.serial, support.serial, 1);
    effort.add(2 + (words[shadow] >> 1));
    return false;
  }
}
