/** The syntax trees and scopes of the user's code. */
import { createRequire } from "node:module";
import type { Reference, ScopeManager, Variable } from "eslint-scope";
import type { Function as FunctionNode, Node } from "estree";

export type Code = (...values: never[]) => unknown;

export type { FunctionNode };

export function isCode(value: unknown): value is Code {
  return typeof value === "function";
}

const require = createRequire(import.meta.url);
/** A tree takes some 200 bytes for each character. A model that is being checked holds on to its own. */
const MAX_CACHED_CHARACTERS = 100_000;
/** A function's source is an expression, an object's method or a private method. */
const WRAPPINGS = [
  ["(", ")"],
  ["({", "})"],
  ["(class {", "})"],
];

/** Loaded on first use, so that commands and threads that run no model do not pay for it. */
export function loadParser(): Pick<typeof import("acorn"), "parse"> & Pick<typeof import("eslint-scope"), "analyze"> {
  return { parse: require("acorn").parse, analyze: require("eslint-scope").analyze };
}

export class Tree {
  readonly nodes: Node[] = [];
  readonly scopes: ScopeManager;
  private readonly parents = new Map<Node, Node>();
  private readonly references = new Map<Node, Reference>();

  /** Throws a `SyntaxError` for what is not JavaScript, such as the source of a built-in. */
  constructor(private readonly text: string) {
    const { parse, analyze } = loadParser();
    const program = parse(text, {
      ecmaVersion: "latest",
      ranges: true,
      checkPrivateFields: false,
      allowSuperOutsideMethod: true,
      allowImportExportEverywhere: true,
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
    }) as Node;
    this.index(program);
    this.scopes = analyze(program as never, { ecmaVersion: 2022, sourceType: "module", ignoreEval: true });
    for (const scope of this.scopes.scopes) {
      for (const reference of scope.references) this.references.set(reference.identifier as Node, reference);
    }
  }

  /** The program stands as its own parent. */
  parentOf(node: Node): Node {
    return this.parents.get(node) ?? node;
  }

  /** From the parent outward. */
  *ancestorsOf(node: Node): Generator<Node> {
    for (let at = this.parents.get(node); at; at = this.parents.get(at)) yield at;
  }

  functionAround(node: Node): FunctionNode | undefined {
    for (const ancestor of this.ancestorsOf(node)) if (isFunction(ancestor)) return ancestor;
    return undefined;
  }

  nodesIn(outer: Node): Node[] {
    return this.nodes.filter((node) => isWithin(node, outer));
  }

  textOf(node: Node): string {
    return this.text.slice(startOf(node), endOf(node));
  }

  /** The declaration in this tree that a name refers to. */
  variableOf(node: Node): Variable | undefined {
    return this.references.get(node)?.resolved ?? undefined;
  }

  /** The variables that a parameter or a pattern declares. */
  variablesIn(pattern: Node): Variable[] {
    const owner = this.functionAround(pattern);
    return this.scopes.scopes
      .flatMap((scope) => scope.variables)
      .filter(({ identifiers }) =>
        identifiers.some((name) => isWithin(name as Node, pattern) && this.functionAround(name as Node) === owner),
      );
  }

  isFree(node: Node): boolean {
    return this.references.get(node)?.resolved === null;
  }

  private index(node: Node): void {
    this.nodes.push(node);
    for (const key in node) {
      const value: unknown = node[key as keyof Node];
      if (typeof value !== "object" || key === "range") continue;
      for (const child of (Array.isArray(value) ? value : [value]) as (Node | null)[]) {
        if (typeof child?.type !== "string") continue;
        this.parents.set(child, node);
        this.index(child);
      }
    }
  }
}

/** The tree of one function or class. */
export class Syntax extends Tree {
  /** Undefined for a class. */
  readonly own: FunctionNode | undefined;
  /** Where it names something outside itself: a free variable, its own `this`, or the function or class itself. */
  readonly outward: Node[];

  constructor(
    readonly source: string,
    [open, close]: string[],
  ) {
    super(open + source + close);
    const isClass = open === "(" && this.nodes[2].type === "ClassExpression";
    this.own = isClass ? undefined : this.nodes.find(isFunction);
    this.outward = this.nodes.filter((node) => this.isFree(node) || this.isOwnThis(node) || this.isOwnName(node));
  }

  private isOwnName(node: Node): boolean {
    const whole = this.own ?? this.nodes[2];
    const definitions = this.variableOf(node)?.defs ?? [];
    return definitions.some(({ type, node }) => (type === "FunctionName" || type === "ClassName") && node === whole);
  }

  private isOwnThis(node: Node): boolean {
    if (node.type !== "ThisExpression" || this.own?.type !== "FunctionExpression") return false;
    const binds = ({ type }: Node): boolean => /^(Function(Expression|Declaration)|ClassBody)$/.test(type);
    return [...this.ancestorsOf(node)].find(binds) === this.own;
  }
}

const bySource = new Map<string, Syntax | undefined>();
let cachedCharacters = 0;

export function sourceOf(code: Code): string {
  return Function.prototype.toString.call(code);
}

/** False for a built-in, a bound function and a proxy. */
export function hasSource(code: Code): boolean {
  return !sourceOf(code).endsWith("{ [native code] }");
}

export function syntaxOf(code: Code): Syntax | undefined {
  if (!hasSource(code)) return undefined;
  const source = sourceOf(code);
  if (bySource.has(source)) return bySource.get(source);
  if ((cachedCharacters += source.length) > MAX_CACHED_CHARACTERS) {
    bySource.clear();
    cachedCharacters = source.length;
  }
  const syntax = parseFunction(source);
  bySource.set(source, syntax);
  return syntax;
}

function parseFunction(source: string): Syntax | undefined {
  for (const wrapping of WRAPPINGS) {
    try {
      return new Syntax(source, wrapping);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return undefined;
}

export function isFunction(node: Node): node is FunctionNode {
  const { type } = node;
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

export function startOf(node: Node): number {
  return (node.range as number[])[0];
}

export function endOf(node: Node): number {
  return (node.range as number[])[1];
}

export function isWithin(inner: Node, outer: Node): boolean {
  return startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer);
}
