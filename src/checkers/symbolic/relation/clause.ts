import { type TreeView, WHOLE_SLOT } from "../../../tables/index.js";
import { enlarged } from "../diagrams/words.js";

export const ANY_ID = -1;

/** A clause remembers what it made of the lowest ids. */
const REMEMBERED_IDS = 4096;
const ADMITTED = 1;
const REFUSED = 2;
const NO_VERDICTS = new Int32Array(0);

/** What a case asks of each slot that it touches, from the top level down. */
export type Cube = readonly Clause[];

interface Outcomes {
  has(outcome: number): boolean;
}

/** What a case asks of one slot, and what it does to it. Clauses that are derived alike are one object. */
export class Clause {
  /** The only id that it admits, if there is one. */
  pinned = ANY_ID;
  /** Pairs of a view and the outcome that it must have. */
  private tests: readonly number[] = [];
  /** A view that must have none of some outcomes. */
  private excludedView = WHOLE_SLOT;
  private excluded: Outcomes | undefined = undefined;
  /** As in a leaf: a new id, or a negated map. */
  private result: number | undefined = undefined;
  private mayShrink = false;
  private verdicts = NO_VERDICTS;
  private derived: Map<string, Clause> | undefined = undefined;

  constructor(
    readonly level: number,
    private readonly family: Clauses,
    readonly serial = family.count++,
  ) {}

  get writes(): boolean {
    return this.result !== undefined;
  }

  /** Whether it is known to write something new over every id that it admits. */
  get alwaysChanges(): boolean {
    return this.writes && this.pinned !== ANY_ID;
  }

  admits(id: number): boolean {
    if (this.pinned !== ANY_ID) return id === this.pinned;
    if (id >= REMEMBERED_IDS || this.mayShrink) return this.passes(id);
    if (id >= this.verdicts.length) this.verdicts = enlarged(this.verdicts, id + 1);
    return (this.verdicts[id] ||= this.passes(id) ? ADMITTED : REFUSED) === ADMITTED;
  }

  private passes(id: number): boolean {
    const { tests, excluded } = this;
    const { trees } = this.family;
    for (let at = 0; at < tests.length; at += 2) if (trees.apply(tests[at], id) !== tests[at + 1]) return false;
    return excluded === undefined || !excluded.has(trees.apply(this.excludedView, id));
  }

  /** The id that it makes of one that it admits. */
  after(id: number): number {
    const { result } = this;
    return result === undefined ? id : this.family.trees.written(result, id);
  }

  /** For a caller that does not know whether the step is ever taken with this id. If it never was, that may be no id. */
  afterIfTaken(id: number): number {
    const { result } = this;
    return result === undefined ? id : this.family.trees.writtenSoFar(result, id);
  }

  /** Whether all the ids that it admits look alike through a view. */
  settles(view: number): boolean {
    return this.pinned !== ANY_ID || this.tests.some((word, at) => at % 2 === 0 && word === view);
  }

  testing(view: number, outcome: number): Clause {
    if (view === WHOLE_SLOT) return this.family.at(this.level).derive(`=${outcome}`, (it) => (it.pinned = outcome));
    return this.derive(`${view}=${outcome}`, (it) => (it.tests = [...this.tests, view, outcome]));
  }

  /** With a name, the outcomes are fixed and the clause is shared. Without, they may grow. */
  excluding(view: number, outcomes: Outcomes, name?: string): Clause {
    return this.derive(name && `${view}!${name}`, (it) => {
      it.excludedView = view;
      it.excluded = outcomes;
      it.mayShrink = name === undefined;
    });
  }

  /** In a complete space: the clause that admits the ids which this one changes, and writes nothing. */
  changing(): Clause {
    return this.excluding(WHOLE_SLOT, { has: (id) => this.afterIfTaken(id) === id }, "unchanged");
  }

  writing(written: number): Clause {
    const { pinned } = this;
    const result = pinned === ANY_ID ? written : this.family.trees.written(written, pinned);
    return pinned !== ANY_ID && result === pinned ? this : this.derive(`>${result}`, (it) => (it.result = result));
  }

  private derive(name: string | undefined, change: (copy: Clause) => unknown): Clause {
    const known = name === undefined ? undefined : this.derived?.get(name);
    if (known) return known;
    const copy = new Clause(this.level, this.family);
    copy.pinned = this.pinned;
    copy.tests = this.tests;
    change(copy);
    if (name !== undefined) (this.derived ??= new Map()).set(name, copy);
    return copy;
  }
}

/** All the clauses for one order of the slots. */
export class Clauses {
  count = 0;
  private readonly open: readonly Clause[];

  constructor(
    readonly trees: TreeView,
    depth: number,
  ) {
    this.open = Array.from({ length: depth }, (_, level) => new Clause(level, this));
  }

  /** The clause that asks nothing. */
  at(level: number): Clause {
    return this.open[level];
  }

  on(cube: Cube, level: number): Clause {
    return cube.find((clause) => clause.level === level) ?? this.open[level];
  }
}

/** The cube with this clause, in place of any other for its level. */
export function withClause(cube: Cube, clause: Clause): Cube {
  let at = 0;
  while (at < cube.length && cube[at].level < clause.level) at++;
  return cube.toSpliced(at, cube[at]?.level === clause.level ? 1 : 0, clause);
}
