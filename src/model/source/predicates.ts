/**
 * Decides whether a predicate is pure. If every value that it can get at is inert data or a pure function, then so is
 * every value that it computes, and it is enough to look at its own assignments and at the methods that it calls.
 */
import type { CallExpression, Node } from "estree";
import { COPYING_METHODS, isInert, READ_ONLY_FUNCTIONS, READ_ONLY_METHODS } from "./built-ins.js";
import { isStandIn } from "../stand-in.js";
import { assignmentTo, calleeOf, callOf, functionNamed, staticKeyOf, methodOf, MUTATORS } from "./expressions.js";
import { isTrusted, promisedBy } from "./origin.js";
import type { Reach } from "./reach.js";
import { type Closure, closureOf, ownValue, type KnownPrefix, Resolver, scopeWith } from "./resolver.js";
import { type Code, isCode, isFunction, sourceOf, type Syntax } from "./syntax.js";

/** An environment action's world has these too, and it cannot be looked into. */
const STEP_POWERS = new Set(["send", "broadcast", "emit", "choose", "cut", "call", "crash"]);
const UNSUPPORTED = /^((Yield|Await|Import|TaggedTemplate|Class)Expression|ClassDeclaration|Super|WithStatement)$/;

/** The verdicts on one model's predicates. */
export class Predicates {
  private readonly verdicts = new Map<unknown, Map<unknown, boolean>>();
  private names: { methods: Set<unknown>; getters: Set<unknown> } | undefined;

  constructor(private readonly reach: Reach) {}

  /**
   * Most predicates are made anew at each call, and looking into one is slow. So a verdict stands for all that have the
   * same source and `caller`, and is given only if the functions that they call must be the same too.
   */
  isPure(predicate: Code, caller: unknown): boolean {
    const isLasting = this.reach.functions.has(predicate);
    let known = this.verdicts.get(caller);
    if (!known) this.verdicts.set(caller, (known = new Map()));
    const key = isLasting ? predicate : sourceOf(predicate);
    let verdict = known.get(key);
    if (verdict === undefined) {
      const judge = new Judge(this.reach, (this.names ??= definedNames(this.reach)));
      known.set(key, (verdict = judge.isPure(closureOf(predicate, undefined), isLasting)));
    }
    return verdict;
  }
}

class Judge {
  private readonly resolver = new Resolver([]);
  private readonly assumed: Closure[] = [];

  constructor(
    private readonly reach: Reach,
    private readonly defined: ReturnType<typeof definedNames>,
  ) {}

  isPure(closure: Closure | undefined, isLasting: boolean): boolean {
    const own = closure?.syntax.own;
    if (!closure || !own) return false;
    const { syntax } = closure;
    if (this.assumed.some(({ code, self }) => code === closure.code && self === closure.self)) return true;
    this.assumed.push(closure);
    const places = syntax.outward.map((start) => this.resolver.resolve(closure, start));
    const resolved = new Set(places.map(({ node }) => node));
    return (
      syntax.nodesIn(own).every((node) => this.isHarmless(syntax, node, resolved)) &&
      places.every((place, at) => this.isAdmissible(closure, syntax.outward[at], place, isLasting))
    );
  }

  private isHarmless(syntax: Syntax, node: Node, resolved: ReadonlySet<Node>): boolean {
    if (isFunction(node)) return !node.async && !node.generator;
    switch (node.type) {
      case "Identifier":
        return !syntax.isFree(node) || (node.name !== "arguments" && !assignmentTo(syntax, node));
      case "ThisExpression":
        return syntax.outward.includes(node);
      case "MemberExpression":
        if (assignmentTo(syntax, node)) return isFresh(syntax, node.object);
        return resolved.has(node) || this.isPlainKey(staticKeyOf(node));
      case "Property":
        return syntax.parentOf(node).type !== "ObjectPattern" || this.isPlainKey(staticKeyOf(node));
      case "CallExpression":
        return this.isHarmlessCall(syntax, node, resolved);
      default:
        return !UNSUPPORTED.test(node.type);
    }
  }

  private isPlainKey(key: string | undefined): boolean {
    return key === undefined || !(STEP_POWERS.has(key) || this.defined.getters.has(key));
  }

  private isHarmlessCall(syntax: Syntax, call: CallExpression, resolved: ReadonlySet<Node>): boolean {
    // As in `items.forEach(seen.add, seen)`.
    const [callback] = call.arguments;
    if (call.arguments.length > 1 && callback.type === "MemberExpression" && methodOf(call) !== undefined) {
      if (MUTATORS.has(staticKeyOf(callback) ?? "")) return false;
    }
    const callee = calleeOf(call);
    if (callee.type !== "MemberExpression" || resolved.has(callee)) return true;
    const method = staticKeyOf(callee) ?? "";
    if (MUTATORS.has(method)) return isFresh(syntax, callee.object);
    return READ_ONLY_METHODS.has(method) && !this.defined.methods.has(method);
  }

  private isAdmissible(closure: Closure, start: Node, place: KnownPrefix, isLasting: boolean): boolean {
    const { node, value, getter, fields } = place;
    if (getter) return false;
    if (!isCode(value)) return !callOf(closure.syntax, node) && isInert(value);
    if (isStandIn(value) || isTrusted(value)) return true;
    const isGlobal = fields[0]?.owner === globalThis;
    const isOwnName = start.type === "Identifier" && !closure.syntax.isFree(start);
    if (isOwnName) return node === start && callOf(closure.syntax, node) !== undefined;
    const binding = isLasting || isGlobal ? "lasting" : this.bindingOf(closure, start);
    if (binding === "varying") return false;
    if (READ_ONLY_FUNCTIONS.has(value) || promisedBy(value)) return true;
    return this.isPure(closureOf(value, fields.at(-1)?.owner), binding === "lasting");
  }

  /** What a name stands for in the other closures of the same source, judging by the functions that make them. */
  private bindingOf({ code, syntax }: Closure, start: Node): "lasting" | "inline" | "varying" {
    if (start.type !== "Identifier") return "varying";
    const { name } = start;
    const valueIn = (of: Code, resolver: Resolver): unknown =>
      ownValue(scopeWith(name, resolver.internalsOf(of))?.object ?? {}, name);
    const value = valueIn(code, this.resolver);
    const kinds = new Set<"lasting" | "inline" | "varying">();
    for (const [maker, outer] of this.reach.functions) {
      if (!outer.source.includes(syntax.source)) continue;
      if (outer.outward.some((node) => node.type === "Identifier" && node.name === name)) {
        kinds.add(valueIn(maker, this.reach.resolver) === value ? "lasting" : "varying");
      }
      for (const scope of outer.scopes.scopes) {
        const variable = scope.variables.find((declared) => declared.name === name);
        if (!variable || !outer.textOf(scope.block as Node).includes(syntax.source)) continue;
        const inline = functionNamed(variable);
        kinds.add(inline && isCode(value) && outer.textOf(inline) === sourceOf(value) ? "inline" : "varying");
      }
    }
    return kinds.size === 1 ? [...kinds][0] : "varying";
  }
}

/** Whether it is a collection that this very call has made, and so may change. */
function isFresh(syntax: Syntax, node: Node, seen = new Set<unknown>()): boolean {
  if (node.type === "ArrayExpression" || node.type === "ObjectExpression") return true;
  if (node.type === "NewExpression")
    return syntax.isFree(node.callee) && /^(Array|Set|Map)$/.test(syntax.textOf(node.callee));
  if (node.type === "CallExpression") return COPYING_METHODS.has(methodOf(node) ?? "");
  const variable = syntax.variableOf(node);
  if (variable?.defs[0]?.type !== "Variable" || seen.has(variable)) return false;
  return variable.references.every((reference) => {
    if (!reference.isWrite()) return true;
    const parent = syntax.parentOf(reference.identifier as Node);
    const value = parent.type === "VariableDeclarator" ? parent.init : undefined;
    return value ? isFresh(syntax, value, new Set(seen).add(variable)) : false;
  });
}

/** The methods and getters that the model's code defines anywhere. An object that has them may turn up in any call. */
function definedNames({ functions, methodNames, getterNames }: Reach): {
  methods: Set<unknown>;
  getters: Set<unknown>;
} {
  const methods = new Set<unknown>(methodNames);
  const getters = new Set<unknown>(getterNames);
  for (const syntax of new Set(functions.values())) {
    for (const node of syntax.nodes) {
      if (node.type !== "Property" && node.type !== "MethodDefinition" && node.type !== "PropertyDefinition") continue;
      if (!node.value || !isFunction(node.value) || node.value === syntax.own) continue;
      ("kind" in node && node.kind === "get" ? getters : methods).add(staticKeyOf(node));
    }
  }
  return { methods, getters };
}
