import type { Task } from "../../../runtime/task.js";
import { NodeMemo, MISSING } from "../diagrams/memo.js";
import { ACCEPT, HEADER, EMPTY } from "../diagrams/nodes.js";
import { Pile } from "../diagrams/pile.js";
import type { Sets } from "../diagrams/sets.js";
import type { Relation, Trie } from "./relation.js";
import { BOTTOM } from "./support.js";

/** A node with this many times the edges of the targets, as that of a counter has, is not gone through edge by edge. */
const FAR_WIDER = 256;

/** Steps taken backward, within a set. It is good until the next collection, and while the relation stays as it is. */
export class Preimages {
  private readonly plain = new NodeMemo();
  private readonly saturated = new NodeMemo();
  private readonly closures = new NodeMemo();
  /** For a wide node and a trie: the places of the edges from which a step may lead to each id. */
  private readonly sources = new Map<string, Map<number, number[]>>();

  constructor(
    private readonly sets: Sets,
    readonly relation: Relation,
  ) {}

  /** The members of `within` that have a step into `targets`. */
  *before(targets: number, within: number): Task<number> {
    return yield* this.sets.paced(() => this.step(0, within, targets, this.relation.whole, false));
  }

  /** The members of `within` that can reach one of `targets`, which it holds, without leaving it. */
  *reaching(targets: number, within: number): Task<number> {
    return yield* this.sets.paced(() => this.saturate(0, within, targets));
  }

  private step(level: number, within: number, targets: number, trie: Trie, saturates: boolean): number {
    if (targets === EMPTY) return EMPTY;
    const { sets } = this;
    const memo = saturates ? this.saturated : this.plain;
    let found = trie.level === BOTTOM ? sets.intersection(within, targets) : memo.get(within, targets, trie.serial);
    if (found === MISSING) {
      found = memo.set(
        within,
        targets,
        trie.serial,
        this.stepAt(level, within, targets, trie, trie.past(level), saturates),
      );
      sets.effort.add(2);
    }
    return saturates ? this.saturate(level, within, found) : found;
  }

  /** `rest` holds the steps that leave this level as it is, if they are wanted. */
  private stepAt(
    level: number,
    within: number,
    targets: number,
    trie: Trie,
    rest: Trie | undefined,
    saturates: boolean,
  ): number {
    const { sets } = this;
    const { words, top } = sets;
    const few = words[within] > FAR_WIDER * words[targets] ? this.edgesToward(level, within, targets, trie) : undefined;
    const count = few?.length ?? words[within] >> 1;
    for (let edge = 0; edge < count; edge++) {
      const at = few ? few[edge] : within + HEADER + 2 * edge;
      const id = words[at];
      let found = rest ? this.step(level + 1, words[at + 1], sets.childOf(targets, id), rest, saturates) : EMPTY;
      for (const { clause, next } of trie.arcsFor(level, id)) {
        if (!next || !clause.admits(id)) continue;
        const after = sets.childOf(targets, clause.afterIfTaken(id));
        found = sets.union(found, this.step(level + 1, words[at + 1], after, next, saturates));
      }
      sets.push(id, found);
    }
    sets.effort.done += count >> 1;
    return sets.make(top);
  }

  /** The places of the edges that have, or have a step to, an id of the targets. They are in order. */
  private edgesToward(level: number, within: number, targets: number, trie: Trie): number[] {
    const { sets } = this;
    const name = `${within} ${trie.serial}`;
    const sources = this.sources.get(name) ?? this.sourcesIn(level, within, trie);
    this.sources.set(name, sources);
    const edges = new Set<number>();
    for (let at = targets + HEADER; at < sets.endOf(targets); at += 2)
      sources.get(sets.words[at])?.forEach((edge) => edges.add(edge));
    return [...edges].sort((left, right) => left - right);
  }

  private sourcesIn(level: number, within: number, trie: Trie): Map<number, number[]> {
    const { sets } = this;
    const sources = new Map<number, number[]>();
    for (let at = within + HEADER; at < sets.endOf(within); at += 2) {
      const id = sets.words[at];
      const arcs = trie.arcsFor(level, id).filter(({ clause, next }) => next && clause.admits(id));
      for (const after of [id, ...arcs.map(({ clause }) => clause.afterIfTaken(id))])
        if (!sources.get(after)?.push(at)) sources.set(after, [at]);
    }
    return sources;
  }

  /** Constrained saturation (Zhao and Ciardo): the levels below are closed first, and again after each step. */
  private saturate(level: number, within: number, targets: number): number {
    if (targets <= ACCEPT || targets === within) return targets;
    const known = this.closures.get(within, targets);
    if (known !== MISSING) return known;
    const { sets } = this;
    const { words, top } = sets;
    for (let at = targets + HEADER, end = sets.endOf(targets); at < end; at += 2)
      sets.push(words[at], this.saturate(level + 1, sets.childOf(within, words[at]), words[at + 1]));
    const closure = new Pile(sets);
    for (let fresh = closure.add(sets.make(top)); fresh !== EMPTY;)
      fresh = closure.add(this.stepAt(level, within, fresh, this.relation.tops[level], undefined, true));
    return this.closures.set(within, targets, 0, closure.whole());
  }
}
