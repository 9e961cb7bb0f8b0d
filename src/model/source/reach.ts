/** Everything that a model's code can get at through its closures: the user's functions, and the data that they read. */
import { types } from "node:util";
import type { Node } from "estree";
import { objectionTo, withoutGuard } from "../purity.js";
import { SpecError } from "../spec-error.js";
import { isMap, isProxy, isSet, isStandIn } from "../stand-in.js";
import { canBeEmptied } from "./caches.js";
import { baseOf, callOf, memberOf } from "./expressions.js";
import { isScratch, memoKindOf } from "./memo.js";
import { promisedBy } from "./origin.js";
import {
  type Closure,
  closureOf,
  type FollowedField,
  hasFields,
  isModule,
  type KnownPrefix,
  Resolver,
} from "./resolver.js";
import type { Root } from "./root.js";
import { type Code, hasSource, isCode, type Syntax } from "./syntax.js";
import { ANY_KEY, DeadEnds, type Mutation, writeFrom } from "./uses.js";

/** Who reads something outside the state, and by what name. */
export interface Reading {
  readonly name: string;
  readonly reader: Code;
  /** The reader fills it on first use. */
  readonly isLazy?: boolean;
}

interface Use {
  readonly closure: Closure;
  readonly start: Node;
  readonly place: KnownPrefix;
  readonly name: string;
  readonly write?: Mutation;
}

const COLLECTIONS: readonly unknown[] = [Object, Array, Set, Map, Date].map(({ prototype }) => prototype);
/** The loader adds it to a file for `import()`. It keeps a cache, and replaces itself when first called. */
const IMPORT_HELPER = "_interopRequireWildcard";
const ITERATOR: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

export class Reach {
  readonly resolver: Resolver;
  readonly functions = new Map<Code, Syntax>();
  /** Read in a way that matters: variables of closures, single fields, and objects as a whole. */
  readonly variables: (Reading & { readonly variable: string })[] = [];
  readonly fields: (Reading & FollowedField)[] = [];
  readonly objects = new Map<object, Reading>();
  /** The tables that are used as caches, and can be tested. */
  readonly caches = new Map<unknown, Reading>();
  readonly weakCollections = new Map<WeakMap<object, unknown> | WeakSet<object>, Reading>();
  /** The objects, and the names of the variables, that some function is seen to change. */
  readonly writers = new Map<unknown, Code>();
  /** The keys under which those objects and their classes have functions of the user's, and getters. */
  readonly methodNames = new Set<string | symbol>();
  readonly getterNames = new Set<string | symbol>();
  /** Whether it reads an instance of a class that is not the user's, which may hide data or functions. */
  readsForeignObject = false;
  private readonly visits = new Map<Code, unknown[][]>();
  /** Caches and scratch space in the fields of an instance, which do not count when it is read as a whole. */
  private readonly claimed = new Set<unknown>();
  private readonly writes: Use[] = [];
  /** Objects are opened after the functions that are known, so that those have claimed their caches. */
  private readonly unopened: (() => void)[] = [];

  /**
   * The code of live nodes has a clock, chance and iterators of its own. It may also await between filling a cache or
   * scratch space and reading it, so those count as state.
   */
  constructor(
    roots: readonly Root[],
    private readonly options: { readonly isLive?: boolean } = {},
  ) {
    this.resolver = new Resolver(roots.map(({ code }) => [promisedBy(code), code].find(isCode) as Code));
    for (const { code, self, isHandler } of roots) {
      this.visitFunction(code, self, !isHandler, { name: code.name, reader: code });
    }
    this.openAll();
    for (const use of this.writes) if (this.changesKeptArgument(use)) this.noteRead(use);
    this.openAll();
  }

  private openAll(): void {
    for (const open of this.unopened) open();
    this.unopened.length = 0;
  }

  private visitFunction(code: Code, self: unknown, isResultUsed: boolean, reading: Reading): void {
    if (withoutGuard(code) !== code || isStandIn(code) || !this.isFirstVisit(code, self, isResultUsed)) return;
    if (code.name === IMPORT_HELPER) return;
    const promised = promisedBy(code);
    if (isCode(promised)) return this.visitFunction(promised, undefined, true, reading);
    if (!hasSource(code)) {
      if (!isProxy(code) && !code.name.startsWith("bound ")) return;
      const { target, boundThis, extras } = this.resolver.internalsOf(code);
      if (!isCode(target)) return;
      this.expectGuarded(target, reading);
      this.visitFunction(target, boundThis, isResultUsed, reading);
      if (!hasSource(target) && isResultUsed) this.noteValue(boundThis, reading);
      return this.noteValue(extras, reading);
    }
    const closure = this.resolver.isUsers(code) && closureOf(code, self);
    if (!closure) return;
    const { syntax } = closure;
    this.functions.set(code, syntax);
    const resolve = (start: Node): KnownPrefix => this.resolver.resolve(closure, start);
    this.visitUses(closure, syntax.outward, resolve, isResultUsed);
    if (hasFields(self) && syntax.nodes.some(({ type }) => type === "Super")) this.visitMethods(self, reading);
  }

  private visitUses(
    closure: Closure,
    starts: readonly Node[],
    resolve: (start: Node) => KnownPrefix,
    isResultUsed: boolean,
    alias?: string,
  ): void {
    const { syntax } = closure;
    const deadEnds = new DeadEnds(syntax, [...syntax.outward, ...starts], isResultUsed);
    const uses = starts.map((start): Use => {
      const place = resolve(start);
      return { closure, start, place, name: alias ?? nameOf(syntax, start, place), write: writeFrom(syntax, start) };
    });
    for (const use of uses) {
      const { node, value, getter, fields } = use.place;
      const reading = { name: use.name, reader: closure.code };
      if (use.write) this.noteWrite(use);
      if (getter && hasFields(value) && value !== globalThis) this.visitFunction(getter, value, true, reading);
      if (isCode(value) && !isPlatform(fields[0])) {
        const call = callOf(syntax, node);
        if (!memberOf(syntax, node) || !hasSource(value)) this.expectGuarded(value, reading);
        this.visitFunction(value, fields.at(-1)?.owner, !call || !deadEnds.isDropped(call), reading);
      }
      if (deadEnds.has(use.start)) continue;
      const same = uses.filter((other) => syntax.textOf(other.place.node) === syntax.textOf(node));
      const nodes = same.map((other) => other.place.node);
      const reads = same.filter((other) => !deadEnds.has(other.start)).map((other) => other.place.node);
      const isWritten = !this.options.isLive && same.some(({ write }) => write);
      const memo = isWritten && !isScratch(syntax, nodes) ? memoKindOf(syntax, nodes, reads) : undefined;
      const isTested = memo !== undefined && memo !== "lazy value" && canBeEmptied(value);
      if (isTested) this.caches.set(value, reading);
      if (isTested || memo === "cache" || (isWritten && isScratch(syntax, nodes))) {
        if (use.start.type === "ThisExpression") this.claimed.add(value);
      } else this.noteRead(use, this.followsArgument(use, deadEnds), memo === "lazy value");
    }
  }

  /** An object that is handed to a helper is used as the helper uses it. */
  private followsArgument({ closure, place: { node, value }, name }: Use, deadEnds: DeadEnds): boolean {
    const call = closure.syntax.parentOf(node);
    if (call.type !== "CallExpression" || !hasFields(value) || isCode(value)) return false;
    const position = (call.arguments as Node[]).indexOf(node);
    if (position < 0 || call.arguments.some(({ type }) => type === "SpreadElement")) return false;
    const helper = this.resolver.calleeOf(closure, call);
    const parameter = helper?.syntax.own?.params[position];
    if (!helper || parameter?.type !== "Identifier") return false;
    const [{ references }] = helper.syntax.variablesIn(parameter);
    if (references.some((reference) => reference.isWrite())) return false;
    const isResultUsed = !deadEnds.isDropped(call);
    if (this.isFirstVisit(helper.code, value, isResultUsed, position)) {
      const starts = references.map(({ identifier }) => identifier as Node);
      this.visitUses(helper, starts, (start) => this.resolver.follow(helper.syntax, start, value), isResultUsed, name);
    }
    return true;
  }

  private noteWrite(use: Use): void {
    const { closure, start, place, write } = use;
    this.writes.push(use);
    if (start.type === "Identifier" && write?.keys.length === 0) this.writers.set(start.name, closure.code);
    for (const changed of [place.value, place.fields.at(-1)?.owner]) {
      if (hasFields(changed)) this.writers.set(changed, closure.code);
    }
  }

  private noteRead({ closure, start, place, name }: Use, isFollowed = false, isLazy = false): void {
    const reading = { name, reader: closure.code };
    if (start.type === "Identifier" && closure.syntax.isFree(start)) {
      this.variables.push({ ...reading, variable: start.name, isLazy });
    }
    for (const { code, syntax } of place.exports) {
      this.variables.push({ name, reader: code, variable: syntax.textOf(syntax.outward[0]) });
    }
    if (isPlatform(place.fields[0]) && place.fields[1]?.key !== "env") return;
    for (const field of place.fields) this.fields.push({ ...reading, ...field, isLazy });
    this.readsForeignObject ||= place.fields.some(({ owner }) => this.isForeign(owner));
    const isCalled = isCode(place.value) && !memberOf(closure.syntax, place.node);
    if (!isFollowed && !place.getter && !isCalled) this.noteValue(place.value, reading, true);
  }

  private noteValue(value: unknown, reading: Reading, isNamed = false): void {
    if (!hasFields(value) || value === globalThis || withoutGuard(value) !== value || isStandIn(value)) return;
    this.unopened.push(() => {
      if (!this.objects.has(value) && (isNamed || !this.claimed.has(value))) this.open(value, reading);
    });
  }

  private open(value: object, reading: Reading): void {
    if (isProxy(value)) return this.noteValue(this.resolver.internalsOf(value).target, reading);
    if (isIterator(value) && !this.options.isLive) throw changedOutside(reading.name, reading.reader);
    if (types.isWeakMap(value) || types.isWeakSet(value)) this.weakCollections.set(value, reading);
    this.readsForeignObject ||= this.isForeign(value);
    const isUsers = isCode(value) ? hasSource(value) && this.resolver.isUsers(value) : this.isUsersData(value);
    if (!isUsers) return;
    this.objects.set(value, reading);
    const visit = (item: unknown, self?: unknown): void => {
      if (isCode(item)) this.visitFunction(item, self, true, reading);
      else this.noteValue(item, reading);
    };
    if (Array.isArray(value)) value.forEach((item) => visit(item));
    else if (!ArrayBuffer.isView(value)) {
      for (const item of heldIn(value)) visit(item);
      for (const item of this.visitProperties(value, value, reading)) visit(item);
    }
    this.visitMethods(value, reading);
  }

  private visitMethods(self: object, reading: Reading): void {
    for (let at = Object.getPrototypeOf(self); at && !COLLECTIONS.includes(at); at = Object.getPrototypeOf(at)) {
      if (this.isUsersClass(at)) this.visitProperties(at, self, reading);
    }
  }

  /** Returns the values that are not functions. */
  private visitProperties(owner: object, self: object, reading: Reading): unknown[] {
    return Reflect.ownKeys(owner).flatMap((key) => {
      const { value, get, set } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
      if (key === "constructor" || (key === "prototype" && isCode(owner))) return [];
      if (!isModule(owner) && (get || isCode(value))) (get ? this.getterNames : this.methodNames).add(key);
      for (const code of [value, get, set].filter(isCode)) this.visitFunction(code, self, true, reading);
      return isCode(value) ? [] : [value];
    });
  }

  /** What an instance of a package's class keeps inside, such as a logger's buffer, is the package's affair. */
  private isUsersData(value: object): boolean {
    if (value === process.env) return true;
    const prototype = Object.getPrototypeOf(value);
    return !prototype || COLLECTIONS.includes(prototype) || ArrayBuffer.isView(value) || this.isUsersClass(prototype);
  }

  private isForeign(value: object): boolean {
    return !isCode(value) && value !== globalThis && !this.isUsersData(value);
  }

  private isUsersClass(prototype: object): boolean {
    const maker: unknown = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
    return isCode(maker) && hasSource(maker) && this.resolver.isUsers(maker);
  }

  /** As in `saved.n++` after `saved = me`: it looks like a debug counter, and is meant for the state of another step. */
  private changesKeptArgument({ closure, start, write }: Use): boolean {
    const keys = write?.keys ?? [];
    return this.writes.some(({ closure: { syntax }, start: otherStart, write: other }) => {
      if (!other?.stored || other.keys.length >= keys.length) return false;
      if (syntax.textOf(otherStart) !== closure.syntax.textOf(start)) return false;
      const isOnTheWay = other.keys.every((key, at) => key === keys[at] || key === ANY_KEY || keys[at] === ANY_KEY);
      return isOnTheWay && syntax.variableOf(baseOf(other.stored))?.defs[0]?.type === "Parameter";
    });
  }

  private expectGuarded(code: Code, { name, reader }: Reading): void {
    const objection = !this.options.isLive && objectionTo(code);
    if (objection) throw new SpecError(`The model's code uses "${name}", through which ${objection}`, { code: reader });
  }

  private isFirstVisit(code: Code, ...manner: unknown[]): boolean {
    const earlier = this.visits.get(code) ?? [];
    if (earlier.some((other) => other.length === manner.length && other.every((part, at) => part === manner[at]))) {
      return false;
    }
    this.visits.set(code, [...earlier, manner]);
    return true;
  }
}

/** The members of a `Set`, or the keys and values of a `Map`, whatever a subclass overrides. */
export function heldIn(value: object): unknown[] {
  if (isSet(value)) return [...Set.prototype.values.call(value)];
  return isMap(value) ? [...Map.prototype.entries.call(value)].flat() : [];
}

/** Whether it is a global such as `Math` or `console`. Those that programs add are enumerable. */
function isPlatform(field: FollowedField | undefined): boolean {
  if (field?.owner !== globalThis || field.key === "globalThis") return false;
  return Object.getOwnPropertyDescriptor(globalThis, field.key)?.enumerable === false;
}

/** One of the platform's own, whose position cannot be read. To use it at all is to change it. */
function isIterator(value: object): boolean {
  return Object.prototype.isPrototypeOf.call(ITERATOR, value);
}

export function changedOutside(name: string, code: Code): SpecError {
  return new SpecError(
    `"${name}" is outside the state, but the model's code changes it and reads it. The search goes back and forth ` +
      "between runs, and such a variable does not go with it. Move it into the state, or into the ghost state.",
    { code },
  );
}

/** Leaves out the name that a loader gave to an imported module. */
function nameOf(syntax: Syntax, start: Node, { node }: KnownPrefix): string {
  const text = syntax.textOf(node);
  return node === start ? text : text.replace(/^(_[a-z]\w*|__vi\w+__)\./, "");
}
