/**
 * Whether code can come by the id of a symmetric node only by being handed it: it holds none, can build no string, and
 * lists no nodes. What is not known to be harmless counts against it.
 */
import { types } from "node:util";
import type { Node } from "estree";
import { isObject } from "../../values/plain.js";
import { isProxy } from "../stand-in.js";
import { isInert } from "./built-ins.js";
import { callOf, staticKeyOf } from "./expressions.js";
import { isTrusted, promisedBy } from "./origin.js";
import { heldIn } from "./reach.js";
import { closureOf, Resolver } from "./resolver.js";
import { type Code, hasSource, isCode, type Syntax } from "./syntax.js";

const HARMLESS_SYNTAX = new RegExp(
  "^(Program|Identifier|Literal|Property|SpreadElement|RestElement|SwitchCase|Variable\\w+|FunctionDeclaration|" +
    "(Array|Object|Assignment)Pattern|" +
    "(Expression|Block|Empty|Return|Throw|If|Switch|For|ForOf|While|DoWhile|Break|Continue|Labeled)Statement|" +
    "(Array|Object|ArrowFunction|Function|Unary|Update|Binary|Assignment|Logical|Conditional|Member|Chain|Call|New|Sequence)Expression)$",
);
const TELLING_OPERATORS = ["+", "+=", "typeof"];

const HARMLESS_METHODS =
  "length at includes indexOf lastIndexOf startsWith endsWith hasOwnProperty call apply bind".split(" ");
/** Keys that lead to new strings or to the global functions, and those under which everyrun gives names or all nodes. */
const TELLING_KEYS = [
  ...[String, Number, Function, Object]
    .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
    .filter((name) => !HARMLESS_METHODS.includes(name)),
  ..."join ids peers nodes kind action subject channel dropped".split(" "),
];

const HARMLESS_FUNCTIONS = new Set<unknown>([
  ...[Boolean, Number, Array, Set, Map, isNaN, isFinite],
  ...[Array.from, Array.isArray, Array.of, Number.isInteger, Object.assign, Object.is, Object.hasOwn],
  ...Object.getOwnPropertyNames(Math).map((name) => Reflect.get(Math, name)),
]);

export class Anonymity {
  private readonly verdicts = new WeakMap<Code, boolean>();

  constructor(private readonly ids: readonly string[]) {}

  /** The function, with all that it can reach. */
  holdsForCode(code: unknown): boolean {
    if (!isCode(code)) return false;
    let verdict = this.verdicts.get(code);
    if (verdict === undefined)
      this.verdicts.set(code, (verdict = this.isSilentCode(code, new Resolver([code]), new Set())));
    return verdict;
  }

  /** Plain data that code is handed. It may hold ids, as whole strings. */
  holdsForData(value: unknown): boolean {
    return textsIn(value).every((text) => !this.isTelling(text, true));
  }

  /** Harmless code can still take a string's letters, and its tails. */
  private isTelling(text: string, mayBeId: boolean): boolean {
    const yields = (id: string): boolean => (id.length === 1 ? text.includes(id) : text.endsWith(id));
    return this.ids.some((id) => yields(id) && !(mayBeId && id === text)) || TELLING_KEYS.some(yields);
  }

  private isSilentCode(code: Code, resolver: Resolver, seen: Set<Code>): boolean {
    if (isTrusted(code) || HARMLESS_FUNCTIONS.has(code) || seen.has(code)) return true;
    if (isProxy(code) || !hasSource(code)) return false;
    seen.add(code);
    const promised = promisedBy(code);
    if (isCode(promised)) return this.isSilentCode(promised, resolver, seen);
    const closure = closureOf(code, undefined);
    if (!closure) return false;
    const { syntax } = closure;
    // With no `try` to catch it, a throw ends the run, and the run is not believed.
    const matters = (node: Node): boolean =>
      ![...syntax.ancestorsOf(node)].some(({ type }) => type === "ThrowStatement");
    if (!syntax.nodes.filter(matters).every((node) => this.isSilentNode(syntax, node))) return false;
    return syntax.outward.filter(matters).every((start) => {
      const { value, getter } = resolver.resolve(closure, start);
      if (getter) return false;
      if (isCode(value)) return Object.keys(value).length === 0 && this.isSilentCode(value, resolver, seen);
      return isPlain(value) && textsIn(value).every((text) => !this.isTelling(text, false));
    });
  }

  private isSilentNode(syntax: Syntax, node: Node): boolean {
    if (!HARMLESS_SYNTAX.test(node.type)) return false;
    if ("operator" in node) return !TELLING_OPERATORS.includes(node.operator);
    if (node.type === "Literal")
      return typeof node.value === "string" ? !this.isTelling(node.value, false) : !("regex" in node);
    const isLookUp = node.type === "MemberExpression" || syntax.parentOf(node).type === "ObjectPattern";
    const key =
      isLookUp && (node.type === "MemberExpression" || node.type === "Property") ? staticKeyOf(node) : undefined;
    if (key !== "slice") return key === undefined || !TELLING_KEYS.includes(key);
    const given = callOf(syntax, node)?.arguments;
    return given !== undefined && given.length <= 1 && given[0]?.type !== "SpreadElement";
  }
}

/** Whether it is data through and through, with no stand-in that could give more when it is asked. */
function isPlain(value: unknown): boolean {
  return (
    isInert(value) && [...partsOf(value)].every((part) => !isCode(part) && !isProxy(part) && !types.isRegExp(part))
  );
}

function textsIn(value: unknown): string[] {
  return [...partsOf(value)].filter((part) => typeof part === "string");
}

/** Keys are left out: harmless code cannot list them. */
function partsOf(value: unknown): Set<unknown> {
  const parts = new Set([value]);
  for (const part of parts) {
    if (!isObject(part) || isProxy(part)) continue;
    const fields = Object.values(Object.getOwnPropertyDescriptors(part)).map((field) => field.value);
    for (const inner of [...heldIn(part), ...fields]) parts.add(inner);
  }
  return parts;
}
