/** Finds the real values that a function's names stand for, without running any of the user's code. */
import type { CallExpression, Node } from "estree";
import { isObject } from "../../values/plain.js";
import { withoutGuard } from "../purity.js";
import { isProxy, isStandIn } from "../stand-in.js";
import { baseOf, calleeOf, staticKeyOf, memberOf } from "./expressions.js";
import { type Internals, internalsOf, privateField, type Scope } from "./inspector.js";
import { isTrusted, isUsersScript } from "./origin.js";
import { type Code, hasSource, isCode, type Syntax, syntaxOf } from "./syntax.js";

export interface Closure {
  readonly code: Code;
  readonly syntax: Syntax;
  /** Its `this`. */
  readonly self: unknown;
}

export interface FollowedField {
  readonly owner: object;
  readonly key: string;
}

/** The longest part of an expression such as `a.b.c[i].d` whose value is known. */
export interface KnownPrefix {
  readonly node: Node;
  readonly value: unknown;
  /** The fields that were followed. */
  readonly fields: readonly FollowedField[];
  /** The getters through which it reached the variables of other modules. */
  readonly exports: readonly Closure[];
  /** A getter that the next key would call. */
  readonly getter?: Code;
}

const FORWARDING =
  /^((Expression|Block|Try|Return)Statement|(ArrowFunction|Function|Object|Member)Expression|Program|Property|CatchClause|Identifier|Literal)$/;

export function hasFields(value: unknown): value is object {
  return isObject(value) || isCode(value);
}

export function isModule(value: object): boolean {
  return Object.hasOwn(value, "__esModule") || ownValue(value, Symbol.toStringTag) === "Module";
}

/** Undefined for a getter, and for a variable that is not yet initialized. */
export function ownValue(owner: object, key: string | symbol): unknown {
  return typeof key === "string" && key.startsWith("#") && !Object.hasOwn(owner, key)
    ? privateField(owner, key)
    : descriptorOf(owner, key)?.value;
}

export function descriptorOf(owner: object, key: string | symbol): PropertyDescriptor | undefined {
  try {
    return Object.getOwnPropertyDescriptor(owner, key);
  } catch (error) {
    if ((error as Error).name === "ReferenceError") return { value: undefined };
    throw error;
  }
}

export function scopeWith(name: string, { scopes }: Internals): Scope | undefined {
  return scopes.find(({ object }) => descriptorOf(object, name));
}

/** It sees each function's variables as they were when it first looked. */
export class Resolver {
  private readonly internals = new Map<object, Internals>();

  /** The scripts of the `known` functions count as the user's, which spares most specs the listing of scripts. */
  constructor(private readonly known: readonly Code[]) {}

  internalsOf(value: object): Internals {
    let found = this.internals.get(value);
    if (!found) this.internals.set(value, (found = internalsOf(value)));
    return found;
  }

  isUsers(code: Code): boolean {
    if (isTrusted(code)) return false;
    if (this.known.includes(code)) return true;
    const { scriptId } = this.internalsOf(code);
    if (scriptId === undefined) return false;
    return this.known.some((other) => this.internalsOf(other).scriptId === scriptId) || isUsersScript(scriptId);
  }

  /** Follows one of a function's `outward` names. */
  resolve({ code, syntax, self }: Closure, start: Node): KnownPrefix {
    if (start.type !== "Identifier") return this.follow(syntax, start, self);
    if (!syntax.isFree(start)) return this.follow(syntax, start, code);
    const scope = scopeWith(start.name, this.internalsOf(code));
    if (scope) return this.follow(syntax, start, ownValue(scope.object, start.name));
    const global: PropertyDescriptor | undefined =
      start.name === "process" ? { value: process } : descriptorOf(globalThis, start.name);
    const place = this.follow(syntax, start, global?.value);
    return global?.get
      ? { ...place, getter: global.get }
      : { ...place, fields: [{ owner: globalThis, key: start.name }, ...place.fields] };
  }

  /** The user's function that a call goes to, if it is outside the caller. */
  calleeOf(caller: Closure, call: CallExpression): Closure | undefined {
    const callee = calleeOf(call);
    if (!caller.syntax.outward.includes(baseOf(callee))) return undefined;
    const { node, value, fields } = this.resolve(caller, baseOf(callee));
    if (node !== callee || !isCode(value) || !hasSource(value) || !this.isUsers(value)) return undefined;
    return closureOf(value, fields.at(-1)?.owner);
  }

  follow(syntax: Syntax, start: Node, value: unknown): KnownPrefix {
    let place: KnownPrefix = { node: start, value, fields: [], exports: [] };
    for (;;) {
      const member = memberOf(syntax, place.node);
      const key = member && staticKeyOf(member);
      const next = member && key !== undefined ? this.descend(place, member, key) : place;
      if (next.node === place.node) return next;
      place = next;
    }
  }

  /** Stays at the same node if the field's value cannot be known. */
  private descend(place: KnownPrefix, member: Node, key: string): KnownPrefix {
    const owner = withoutGuard(place.value);
    if (!hasFields(owner) || isProxy(owner) || isStandIn(owner)) return place;
    const { value, get, isInherited } = lookUp(owner, key);
    // A built-in method or getter works on the whole of its object.
    if (isInherited && isCode(get ?? value) && !hasSource(get ?? value)) return place;
    const next = get ? this.exportedBy(get) : { value, fields: [{ owner, key }], exports: [] };
    if (!next) return { ...place, getter: get };
    const fields = [...place.fields, ...next.fields];
    return { node: member, value: next.value, fields, exports: [...place.exports, ...next.exports] };
  }

  /** Loaders make an export a getter that returns `name`, `module.name` or `module[key]`, perhaps inside a `try`. */
  private exportedBy(getter: Code): KnownPrefix | undefined {
    const closure = closureOf(getter, undefined);
    if (!closure?.syntax.nodes.every(({ type }) => FORWARDING.test(type))) return undefined;
    const { syntax } = closure;
    const [start, keyName, ...more] = syntax.outward;
    if (!start || more.length > 0) return undefined;
    let place = this.resolve(closure, start);
    if (keyName) {
      const member = memberOf(syntax, place.node);
      const key = this.resolve(closure, keyName).value;
      if (member?.property !== keyName || typeof key !== "string") return undefined;
      place = this.descend(place, member, key);
    }
    if (place.getter || memberOf(syntax, place.node)) return undefined;
    return { ...place, exports: [closure, ...place.exports] };
  }
}

export function closureOf(code: Code, self: unknown): Closure | undefined {
  const syntax = syntaxOf(code);
  return syntax && { code, syntax, self };
}

function lookUp(owner: object, key: string): PropertyDescriptor & { isInherited?: boolean } {
  if (key.startsWith("#")) return { value: ownValue(owner, key) };
  for (let at: object | null = owner; at && !isProxy(at); at = Object.getPrototypeOf(at)) {
    const found = descriptorOf(at, key);
    if (found) return { ...found, isInherited: at !== owner };
  }
  return {};
}
