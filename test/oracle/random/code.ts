/** Writes random expressions and statements as source text, so that a failing model can be read and pasted. */
import { FIELDS } from "./fields.js";
import type { Tape } from "./tape.js";

/** `symmetric` code treats all ids alike. `skewed` code is declared symmetric, and now and then is not. */
export type Style = "plain" | "symmetric" | "skewed";

export type Maker = (code: Code) => string;

/** What a piece of code can see and do. */
export interface Scope {
  /** Paths of fields, each ending in a key of `FIELDS`. */
  readonly reads?: readonly string[];
  readonly writes?: readonly string[];
  readonly ints?: readonly Maker[];
  readonly bools?: readonly Maker[];
  readonly ids?: readonly string[];
  readonly effects?: readonly Maker[];
  /** Holds the name of `choose`, where it may be called. */
  readonly choose?: readonly string[];
}

/** What a quantifier ranges over. The order of a `bag` of numbers may depend on names. */
type Item = "id" | "int" | "bag" | "record" | ((name: string) => Scope);

const MAX_DEPTH = 3;

export class Code {
  constructor(
    readonly tape: Tape,
    readonly style: Style,
    private readonly scope: Scope = {},
    private readonly depth = 0,
  ) {}

  /** The same code with more in scope. */
  with(more: Scope, deeper = 0): Code {
    const scope = { ...this.scope };
    for (const key of Object.keys(more)) scope[key] = [...more[key], ...(scope[key] ?? [])];
    return new Code(this.tape, this.style, scope, this.depth + deeper);
  }

  int(): string {
    const inner = this.with({}, 1);
    const constant = () => String(this.tape.below(3));
    if (this.depth > MAX_DEPTH) return this.scope.ints?.[0]?.(inner) ?? constant();
    const known = inner.makersOf("ints");
    const sum = () => `(${inner.int()} + ${inner.int()})`;
    const branch = () => `(${inner.bool()} ? ${inner.int()} : ${constant()})`;
    return this.tape.make(constant, known, known, known, known, this.depth < 2 && sum, branch);
  }

  /** A number below K. */
  small(): string {
    const [choose] = this.scope.choose ?? [];
    return choose && this.tape.oneIn(5) ? `${choose}([0, 1])` : `(${this.int()}) % K`;
  }

  bool(): string {
    const inner = this.with({}, 1);
    const compare = () => `${inner.int()} ${this.tape.pick(["===", "!==", "<", ">="])} ${this.tape.pick([1, 0, 2, 1])}`;
    if (this.depth > MAX_DEPTH) return `(${compare()})`;
    const known = inner.makersOf("bools");
    const relate = () => `${inner.int()} ${this.tape.pick(["===", "<="])} ${inner.int()}`;
    const both = () => `${inner.bool()} ${this.tape.pick(["&&", "||"])} ${inner.bool()}`;
    const ids = this.scope.ids ?? [];
    const sameId = () => `${this.tape.pick(ids)} ${this.ordered("<", "===")} ${inner.id()}`;
    const overIds = () => inner.test("IDS", "id");
    const negate = () => `!${inner.bool()}`;
    return `(${this.tape.make(compare, compare, known, known, known, relate, both, negate, overIds, ids.length > 0 && sameId)})`;
  }

  statement(): string {
    const { writes = [], effects = [] } = this.scope;
    const write = writes.length > 0 && (() => this.fieldCode(this.tape.pick(writes), "writes"));
    const effect = effects.length > 0 && (() => this.tape.pick(effects)(this));
    const inner = this.with({}, 1);
    const branch = () => `if (${inner.bool()}) { ${inner.statement()} }`;
    const capture = () => {
      const name = this.tape.name("kept");
      return `{ const ${name} = ${inner.int()}; ${inner.with({ ints: [() => name] }).block()} }`;
    };
    return this.tape.make(write, write, write, effect, effect, this.depth < 2 && branch, this.depth < 1 && capture);
  }

  block(): string {
    return this.tape.oneIn(2) ? `${this.statement()} ${this.statement()}` : this.statement();
  }

  /** Code that depends on the order of names, where the style allows it. */
  ordered(dependent: string, independent: string): string {
    return this.tape.oneIn({ plain: 2, skewed: 3, symmetric: 1e9 }[this.style]) ? dependent : independent;
  }

  /** Code about some id: one in scope, or else one that is chosen, or quantified over as `over` says. */
  withId(use: (id: string) => string, over?: "some" | "count"): string {
    const [choose] = this.scope.choose ?? [];
    if (this.scope.ids?.length && !(choose && !over && this.tape.oneIn(5))) return use(this.id());
    const name = this.tape.name("id");
    if (over) return `${over}(IDS, (${name}) => ${over === "count" ? `${use(name)} > 0` : use(name)})`;
    return choose ? `{ const ${name} = ${choose}(IDS); ${use(name)} }` : "";
  }

  count(items: string, item: Item): string {
    const predicate = this.predicate(item);
    const loop = `(() => { let sum = 0; for (const item of ${items}) if ((${predicate})(item)) sum++; return sum; })()`;
    return this.tape.pick([
      `count(${items}, ${this.perhapsPure(predicate)})`,
      `${this.filtering(items, predicate)}.length`,
      loop,
    ]);
  }

  test(items: string, item: Item): string {
    const predicate = this.predicate(item);
    // A predicate that keeps a tally, in the open or in a helper, must be run as a plain loop.
    const tally = `(() => { let hits = 0; return some(${items}, (item) => (${predicate})(item) && ++hits > 1); })()`;
    const hidden = `((twice) => some(${items}, (item) => (${predicate})(item) && twice()))(fromSecondCall())`;
    const given = this.perhapsPure(predicate);
    const [some, every] = [`some(${items}, ${given})`, `every(${items}, ${given})`];
    return this.tape.pick([some, every, some, every, some, every, `[...${items}].some(${predicate})`, tally, hidden]);
  }

  filter(items: string, item: Item): string {
    return this.filtering(items, this.predicate(item));
  }

  private perhapsPure(predicate: string): string {
    return this.tape.oneIn(2) ? `pure(${predicate})` : predicate;
  }

  private filtering(items: string, predicate: string): string {
    return this.tape.oneIn(3) ? `[...${items}].filter(${predicate})` : `filter(${items}, ${predicate})`;
  }

  private predicate(item: Item): string {
    const name = this.tape.name("x");
    const number = item === "record" ? `${name}.v` : name;
    const bound = typeof item === "function" ? item(name) : item === "id" ? { ids: [name] } : { ints: [() => number] };
    const inner = new Code(this.tape, this.style, { ...this.scope, choose: [] }, this.depth + 1).with(bound);
    const own = new Code(this.tape, this.style, bound, MAX_DEPTH - 1);
    if (item === "id") return `(${name}) => ${inner.bool()}`;
    return `(${name}) => ${this.tape.oneIn(2) ? `${own.makersOf("ints")?.() ?? 1} <= ${inner.int()}` : own.bool()}`;
  }

  private id(): string {
    return this.ordered(`IDS.at(${this.tape.pick([0, -1])})`, this.tape.pick(this.scope.ids));
  }

  /** Picks among the scope's own makers of one type, and those of the fields that it can read. */
  private makersOf(type: "ints" | "bools"): (() => string) | undefined {
    const own = (this.scope[type] ?? []).map((maker) => () => maker(this));
    const ofFields = (this.scope.reads ?? []).flatMap((path) => {
      if (fieldAt(path)[type]) return [() => this.fieldCode(path, type)];
      return type === "ints" ? [() => `(${this.fieldCode(path, "bools")} ? 1 : 0)`] : [];
    });
    return own.length + ofFields.length > 0 ? () => this.tape.make(...own, ...ofFields) : undefined;
  }

  private fieldCode(path: string, use: "ints" | "bools" | "writes"): string {
    const code = this.tape.pick(fieldAt(path)[use])(path, this);
    return use === "writes" ? code : `(${code})`;
  }
}

function fieldAt(path: string) {
  return FIELDS[path.slice(path.lastIndexOf(".") + 1)];
}

export function pickFields(tape: Tape, count: number): string[] {
  return [...new Set(Array.from({ length: count }, () => tape.pick(["n", "n", "flag", ...Object.keys(FIELDS)])))];
}

export function initialValue(tape: Tape, fields: readonly string[]): string {
  return `{ ${fields.map((field) => `${field}: ${tape.pick(FIELDS[field].inits)}`).join(", ")} }`;
}

export function fieldsOf(path: string, fields: readonly string[]): string[] {
  return fields.map((field) => `${path}.${field}`);
}
