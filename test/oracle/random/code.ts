/** Writes random expressions and statements as source text, so that a failing model can be read and pasted. */
import { anyBool, anyInt, anyWrite, detour } from "./built-ins.js";
import { fieldAt } from "./fields.js";
import { orderBool, orderWrite, reorder } from "./order.js";
import { twoOrMore } from "./side-effects.js";
import type { Tape } from "./tape.js";

/** `symmetric` code treats all ids alike. `skewed` code is declared symmetric, and now and then is not. */
export type Style = "plain" | "symmetric" | "skewed";

/** What holds for all the code of one model. */
export interface Dialect {
  readonly style: Style;
  /** Whether code may depend on insertion order. */
  readonly readsOrder: boolean;
  /** One use of a field in about this many goes through a built-in or a helper. */
  readonly builtInOdds: number;
}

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

/** What a quantifier ranges over. */
type Item = "id" | "int" | "record" | ((name: string) => Scope);

const MAX_DEPTH = 3;

export class Code {
  constructor(
    readonly tape: Tape,
    private readonly dialect: Dialect,
    private readonly scope: Scope = {},
    private readonly depth = 0,
  ) {}

  get readsOrder(): boolean {
    return this.dialect.readsOrder;
  }

  /** The same code with more in scope. */
  with(more: Scope, deeper = 0): Code {
    const scope = { ...this.scope };
    for (const key of Object.keys(more)) scope[key] = [...more[key], ...(scope[key] ?? [])];
    return this.within(scope, this.depth + deeper);
  }

  withoutChoice(): Code {
    return this.within({ ...this.scope, choose: [] }, this.depth);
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
    const curried = () => `atLeast(${this.tape.below(3)})(${inner.int()})`;
    const negate = () => `!${inner.bool()}`;
    return `(${this.tape.make(compare, this.tape.oneIn(3) ? curried : compare, known, known, known, relate, both, negate, overIds, ids.length > 0 && sameId)})`;
  }

  statement(): string {
    const { writes = [], effects = [] } = this.scope;
    const write = writes.length > 0 && (() => this.write(this.tape.pick(writes)));
    const effect = effects.length > 0 && (() => this.tape.pick(effects)(this));
    const inner = this.with({}, 1);
    const branch = () => `if (${inner.bool()}) { ${inner.statement()} }`;
    const capture = () => {
      const name = this.tape.name("kept");
      return `{ const ${name} = ${inner.int()}; ${inner.with({ ints: [() => name] }).block()} }`;
    };
    return this.tape.make(write, write, write, effect, effect, this.depth < 2 && branch, this.depth < 1 && capture);
  }

  /** A statement that can take a field through several values. */
  stir(path: string): string {
    return fieldAt(path).writes[0](
      path,
      this.with({ ints: [(code) => code.choosing((choose) => `${choose}([0, 1])`) || "1"] }, MAX_DEPTH + 1),
    );
  }

  block(): string {
    return this.tape.oneIn(2) ? `${this.statement()} ${this.statement()}` : this.statement();
  }

  /** Code that depends on the order of names, where the style allows it. */
  ordered(dependent: string, independent: string): string {
    return this.mayTellIdsApart() ? dependent : independent;
  }

  mayTellIdsApart(): boolean {
    return this.tape.oneIn({ plain: 2, skewed: 3, symmetric: 1e9 }[this.dialect.style]);
  }

  /** Code about some id: one in scope, or else one that is chosen, or quantified over as `over` says. */
  withId(use: (id: string) => string, over?: "some" | "count"): string {
    const [choose] = this.scope.choose ?? [];
    if (this.scope.ids?.length && !(choose && !over && this.tape.oneIn(5))) return use(this.id());
    const name = this.tape.name("id");
    if (over) return `${over}(IDS, (${name}) => ${over === "count" ? `${use(name)} > 0` : use(name)})`;
    return choose ? `{ const ${name} = ${choose}(IDS); ${use(name)} }` : "";
  }

  /** A statement that calls `choose`, where that is possible. */
  choosing(use: (choose: string) => string): string {
    return this.scope.choose?.length ? use(this.scope.choose[0]) : "";
  }

  /** Another path in scope that holds the same kind of field. */
  twinOf(path: string): string | undefined {
    const name = path.slice(path.lastIndexOf("."));
    const twins = (this.scope.reads ?? []).filter((other) => other !== path && other.endsWith(name));
    return twins.length > 0 && !this.tape.oneIn(4) ? this.tape.pick(twins) : undefined;
  }

  /** The same code, with a variable that holds an item. */
  holding(item: Item, name: string, deeper = 0): Code {
    return this.with(scopeOf(item, name), deeper);
  }

  count(items: string, item: Item): string {
    const predicate = this.predicate(item);
    return this.tape.make(
      () => `count(${items}, ${this.dressed(predicate)})`,
      () => `${this.filtering(items, predicate)}.length`,
      () => `(() => { let sum = 0; for (const item of ${items}) if ((${predicate})(item)) sum++; return sum; })()`,
    );
  }

  test(items: string, item: Item): string {
    const name = this.tape.name("x");
    const passes = this.claimAbout(item, name, false);
    const predicate = `(${name}) => ${passes}`;
    const quantified = () => `${this.tape.pick(["some", "every"])}(${items}, ${this.dressed(predicate)})`;
    const shortCircuit = () => `[...${items}].${this.tape.pick(["some", "every"])}(${predicate})`;
    const tallied = () => twoOrMore(this.tape, items, name, passes);
    return this.tape.make(quantified, quantified, quantified, quantified, shortCircuit, tallied, tallied);
  }

  filter(items: string, item: Item): string {
    return this.filtering(items, this.predicate(item));
  }

  /** An arrow function. With `isDirect` it is sure to look at its item, and at little else. */
  predicate(item: Item, isDirect = false): string {
    const name = this.tape.name("x");
    return `(${name}) => ${this.claimAbout(item, name, isDirect)}`;
  }

  private claimAbout(item: Item, name: string, isDirect: boolean): string {
    const bound = scopeOf(item, name);
    const inner = this.within({ ...this.scope, choose: [] }, this.depth + 1).with(bound);
    const own = this.within(bound, MAX_DEPTH - 1);
    if (item === "id") {
      const other = this.scope.ids?.length ? this.id() : this.ordered("IDS[0]", "");
      return other && (isDirect || this.tape.oneIn(3))
        ? `${name} ${this.tape.pick(["!==", "==="])} ${other}`
        : inner.bool();
    }
    const number = () => own.makersOf("ints")?.() ?? 1;
    if (isDirect) return `${number()} ${this.tape.pick(["===", "!=="])} ${this.tape.below(2)}`;
    return this.tape.oneIn(2) ? `${number()} <= ${inner.int()}` : own.bool();
  }

  /** A predicate as it is, or promised to be pure, or in a closure. */
  private dressed(predicate: string): string {
    return this.tape.pick([
      predicate,
      predicate,
      `pure(${predicate})`,
      `pure(${predicate})`,
      `either(() => false, ${predicate})`,
    ]);
  }

  private filtering(items: string, predicate: string): string {
    return this.tape.oneIn(3) ? `[...${items}].filter(${predicate})` : `filter(${items}, ${predicate})`;
  }

  private within(scope: Scope, depth: number): Code {
    return new Code(this.tape, this.dialect, scope, depth);
  }

  private id(): string {
    return this.ordered(`IDS.at(${this.tape.pick([0, -1])})`, this.tape.pick(this.scope.ids));
  }

  /** Picks among the scope's own makers of one type, and those of the fields that it can read. */
  private makersOf(type: "ints" | "bools"): (() => string) | undefined {
    const own = (this.scope[type] ?? []).map((maker) => () => maker(this));
    const ofFields = (this.scope.reads ?? [])
      .filter((path) => type === "ints" || fieldAt(path).bools)
      .map((path) => () => this.read(path, type));
    return own.length + ofFields.length > 0 ? () => this.tape.make(...own, ...ofFields) : undefined;
  }

  private read(path: string, type: "ints" | "bools"): string {
    const { tape } = this;
    const field = fieldAt(path);
    const asType = (bool: string) => (type === "ints" ? `(${bool} ? 1 : 0)` : bool);
    if (field.order && this.readsOrder && tape.oneIn(2)) return asType(`(${orderBool(path, field.order, this)})`);
    if (tape.oneIn(this.dialect.builtInOdds)) {
      return type === "ints" && tape.oneIn(2) ? `(${anyInt(path, this)})` : asType(`(${anyBool(path, this)})`);
    }
    const own = (f: string) =>
      field[type] ? `(${tape.pick(field[type])(f, this)})` : asType(`(${tape.pick(field.bools)(f, this)})`);
    if (!tape.oneIn(this.dialect.builtInOdds)) return own(path);
    const name = tape.name("value");
    return `((${name}) => ${own(name)})(${detour(path, this)})`;
  }

  private write(path: string): string {
    const { tape } = this;
    const { order, writes } = fieldAt(path);
    const own = (f: string) => tape.pick(writes)(f, this);
    if (order && this.readsOrder && this.depth < MAX_DEPTH && tape.oneIn(3)) return orderWrite(path, order, this);
    if (order && tape.oneIn(8)) return reorder(path, order, this);
    return tape.oneIn(this.dialect.builtInOdds) ? anyWrite(path, this, own) : own(path);
  }
}

function scopeOf(item: Item, name: string): Scope {
  if (typeof item === "function") return item(name);
  return item === "id" ? { ids: [name] } : { ints: [() => (item === "record" ? `${name}.v` : name)] };
}
