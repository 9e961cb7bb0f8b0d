/**
 * A bag of cubes as a trie, sorted by level. Small tries are immutable and hash-consed, so that the cases which end alike
 * share their work. A wide one changes in place, as does all above it, and keeps its serial.
 */
import { ANY_ID, type Clause, type Cube } from "./clause.js";
import { BOTTOM, Support } from "./support.js";

const MOST_SHARED_ARCS = 12;
const NO_ARCS: readonly Arc[] = [];

export interface Arc {
  readonly clause: Clause;
  /** Undefined once its cubes have been taken out. */
  next: Trie | undefined;
}

export class Trie {
  /** Like `serial`, but a wide trie gets a new one whenever it changes. */
  version: number;
  /** For a shared trie, once `Tries.supportOf` has been asked. */
  support: Support | undefined = undefined;
  /** For a wide trie: its arcs by clause, those that pin no id, and for each id the arcs that may admit it. */
  private byClause: Map<Clause, Arc> | undefined = undefined;
  private loose: Arc[] | undefined = undefined;
  private byId: (Candidates | undefined)[] | undefined = undefined;

  constructor(
    readonly serial: number,
    readonly level: number,
    readonly arcs: readonly Arc[],
    /** The cubes that ask nothing of this level. */
    public skip: Trie | undefined,
    /** At the bottom, how many cubes end here. */
    readonly weight: number,
    readonly isShared: boolean,
  ) {
    this.version = serial;
    if (isShared) return;
    [this.byClause, this.loose, this.byId, this.arcs] = [new Map(), [], [], NO_ARCS];
    for (const { clause, next } of arcs) this.setArc(clause, next);
  }

  /** All the arcs that admit an id at a level, and maybe others. */
  arcsFor(level: number, id: number): readonly Arc[] {
    if (level !== this.level) return NO_ARCS;
    const { loose } = this;
    if (loose === undefined) return this.arcs;
    const candidates = this.candidatesFor(id);
    for (; candidates.scanned < loose.length; candidates.scanned++) {
      const arc = loose[candidates.scanned];
      if (arc.next !== undefined && arc.clause.admits(id)) candidates.arcs.push(arc);
    }
    return candidates.arcs;
  }

  /** The cubes that leave a level as it is. */
  past(level: number): Trie | undefined {
    return level === this.level ? this.skip : this;
  }

  nextBy(clause: Clause): Trie | undefined {
    return (this.byClause?.get(clause) ?? this.arcs.find((arc) => arc.clause === clause))?.next;
  }

  setArc(clause: Clause, next: Trie | undefined): void {
    const known = this.byClause?.get(clause);
    if (known && next) return void (known.next = next);
    if (known) return void ((known.next = undefined), this.byClause?.delete(clause));
    const arc = { clause, next };
    this.byClause?.set(clause, arc);
    (clause.pinned === ANY_ID ? this.loose : this.candidatesFor(clause.pinned).arcs)?.push(arc);
  }

  private candidatesFor(id: number): Candidates {
    const byId = this.byId ?? [];
    // Holes far past the end would turn the array into a dictionary.
    while (byId.length <= id) byId.push(undefined);
    return (byId[id] ??= { arcs: [], scanned: 0 });
  }
}

interface Candidates {
  readonly arcs: Arc[];
  /** How many of the loose arcs have been tried. */
  scanned: number;
}

/** Makes the tries of any number of relations, which then have serials in common. */
export class Tries {
  private count = 0;
  private readonly shared = new Map<number, Trie[]>();
  private readonly noLevels = new Support();

  /** Leaves every level as it is, without ending. */
  readonly identity = new Trie(this.count++, BOTTOM - 1, NO_ARCS, undefined, 0, true);

  /** Of a shared trie. */
  supportOf(trie: Trie | undefined): Support {
    if (trie === undefined || trie.level === BOTTOM) return this.noLevels;
    return (trie.support ??= trie.arcs
      .reduce((levels, { next }) => levels.union(this.supportOf(next)), this.supportOf(trie.skip))
      .under(trie.level));
  }

  wide(level: number, arcs: readonly Arc[], skip: Trie | undefined): Trie {
    return new Trie(this.count++, level, arcs, skip, 0, false);
  }

  /** The trie with `copies` more of the cube, from its clause at `from` on. A negative number takes copies out. */
  adding(trie: Trie | undefined, cube: Cube, copies: number, from = 0): Trie | undefined {
    const level = from < cube.length ? cube[from].level : BOTTOM;
    if (level === BOTTOM && (!trie || trie.level === BOTTOM)) {
      const weight = (trie?.weight ?? 0) + copies;
      return weight === 0 ? undefined : this.of(BOTTOM, NO_ARCS, undefined, weight);
    }
    const clause = cube[from];
    if (!trie || level < trie.level)
      return this.of(level, [{ clause, next: this.adding(undefined, cube, copies, from + 1) }], trie);
    if (!trie.isShared) trie.version = this.count++;
    if (level > trie.level) {
      const skip = this.adding(trie.skip, cube, copies, from);
      if (trie.isShared) return this.of(trie.level, trie.arcs, skip);
      trie.skip = skip;
      return trie;
    }
    const next = this.adding(trie.nextBy(clause), cube, copies, from + 1);
    if (!trie.isShared) return (trie.setArc(clause, next), trie);
    const arcs = trie.arcs.filter((arc) => arc.clause !== clause);
    const place = arcs.findLastIndex((arc) => arc.clause.serial < clause.serial) + 1;
    if (next) arcs.splice(place, 0, { clause, next });
    return arcs.length === 0 ? trie.skip : this.of(level, arcs, trie.skip);
  }

  private of(level: number, arcs: readonly Arc[], skip: Trie | undefined, weight = 0): Trie {
    let isShared = arcs.length <= MOST_SHARED_ARCS && (skip?.isShared ?? true);
    let hash = weight + Math.imul(skip?.serial ?? 0, 0x85ebca6b);
    for (const { clause, next } of arcs) {
      isShared &&= next?.isShared ?? true;
      hash = Math.imul(Math.imul(hash + clause.serial, 0x9e3779b1) + (next?.serial ?? 0), 0xc2b2ae35) >> 2;
    }
    if (!isShared) return this.wide(level, arcs, skip);
    const isAlike = (other: Trie): boolean =>
      other.skip === skip &&
      other.weight === weight &&
      other.arcs.length === arcs.length &&
      other.arcs.every(({ clause, next }, at) => clause === arcs[at].clause && next === arcs[at].next);
    const bucket = this.shared.get(hash);
    const known = bucket?.find(isAlike);
    if (known) return known;
    const trie = new Trie(this.count++, level, arcs, skip, weight, true);
    if (bucket) bucket.push(trie);
    else this.shared.set(hash, [trie]);
    return trie;
  }
}

/** A bag of cubes, by the top level that each touches. */
export class Relation {
  /** For each level, the cubes that begin there. Each skips to the next, so the first holds them all. */
  readonly tops: Trie[] = [];

  constructor(
    private readonly tries: Tries,
    depth: number,
  ) {
    for (let level = depth - 1; level >= 0; level--) this.tops.push(tries.wide(level, NO_ARCS, this.tops.at(-1)));
    this.tops.reverse();
  }

  get whole(): Trie {
    return this.tops[0];
  }

  add(cube: Cube, copies = 1): void {
    this.tries.adding(this.tops[cube[0]?.level ?? this.tops.length - 1], cube, copies);
  }
}
