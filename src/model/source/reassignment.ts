/** `me = next` changes a local variable and leaves the state as it was. So does a handler that only returns a sum. */
import type { Variable } from "eslint-scope";
import type { CallExpression, Node } from "estree";
import { SpecError } from "../spec-error.js";
import { assignmentTo, baseOf, calleeOf, fateOf, functionNamed, isNeverRead } from "./expressions.js";
import { type Closure, closureOf, Resolver } from "./resolver.js";
import { type Code, type FunctionNode, isCode, isFunction, type Syntax } from "./syntax.js";
import { isObjectAssign } from "./uses.js";

/** A function, which may be nested in the closure whose source has it. */
interface Callee {
  readonly closure: Closure;
  readonly node: FunctionNode;
}

/** An object that is returned is judged when it is, against the state. */
const ACTING = /^(Assignment|Update|Call|New|TaggedTemplate|Object|Array)Expression$|^ThrowStatement$/;

const cleared = new WeakSet<Syntax>();

/** For a handler that is made anew in each step. Its source is looked at once. */
export function expectInPlace(handler: Code): void {
  const closure = isCode(handler) && closureOf(handler, undefined);
  if (!closure || cleared.has(closure.syntax)) return;
  expectNoReassignment(closure, new Resolver([handler]));
  cleared.add(closure.syntax);
}

export function expectNoReassignment(handler: Closure, resolver: Resolver): void {
  const visited = new Set<Node>();

  const calleeAt = (closure: Closure, call: CallExpression): Callee | undefined => {
    const callee = calleeOf(call);
    const local = isFunction(callee) ? callee : functionNamed(closure.syntax.variableOf(callee));
    if (local) return { closure, node: local };
    const outer = resolver.calleeOf(closure, call);
    return outer?.syntax.own && { closure: outer, node: outer.syntax.own };
  };

  /** As in `me = Object.assign(me, next)`, or `state = state.inner` on the way down. */
  const staysInState = (closure: Closure, variable: Variable, write: Node): boolean => {
    if (write.type !== "AssignmentExpression") return false;
    const { syntax } = closure;
    const { right } = write;
    if (syntax.variableOf(baseOf(right)) === variable) return !isNeverRead(syntax, write.left, write);
    if (right.type !== "CallExpression") return false;
    const position = right.arguments.findIndex((argument) => syntax.variableOf(argument) === variable);
    if (position < 0) return false;
    const callee = calleeAt(closure, right);
    return callee ? returnsParameter(callee, position) : isObjectAssign(syntax, right, right.arguments[position]);
  };

  const visit = ({ closure, node }: Callee, position: number, isResultUsed: boolean): void => {
    const { syntax } = closure;
    const parameter = node.params[position];
    if (!parameter || visited.has(parameter)) return;
    visited.add(parameter);
    const declared = syntax.variablesIn(parameter);
    const variables = new Set(declared);
    const isOfState = (part: Node): boolean => variables.has(syntax.variableOf(baseOf(part)) as Variable);
    for (const inner of syntax.nodesIn(node)) {
      const [pattern, source] = bindingAt(inner) ?? [];
      if (pattern && source && isOfState(source)) for (const copy of syntax.variablesIn(pattern)) variables.add(copy);
      if (inner.type !== "CallExpression" || !inner.arguments.some(isOfState)) continue;
      const helper = calleeAt(closure, inner);
      const fate = fateOf(syntax, inner);
      const isUsed = fate.is === "used" || (fate.is === "returned" && (fate.by !== node || isResultUsed));
      inner.arguments.forEach((argument, at) => helper && isOfState(argument) && visit(helper, at, isUsed));
    }
    for (const variable of variables) {
      const isHandlersOwn = node === handler.syntax.own && declared.includes(variable);
      for (const { identifier } of variable.references) {
        const write = assignmentTo(syntax, identifier as Node);
        if (!write || staysInState(closure, variable, write)) continue;
        const fate = fateOf(syntax, write);
        const isDropped = fate.is === "dropped" || (fate.is === "returned" && fate.by === node && !isResultUsed);
        if (isHandlersOwn || (isDropped && isNeverRead(syntax, identifier as Node, write))) {
          throw reassigned(variable.name, syntax.textOf(write), closure.code);
        }
      }
    }
  };

  if (!handler.syntax.own) return;
  visit({ closure: handler, node: handler.syntax.own }, 0, false);
  expectNotOnlyComputing(handler, handler.syntax.own);
}

/** As in `(state) => state.n + 1`. A handler that assigns or calls anything may return what it likes. */
function expectNotOnlyComputing({ syntax, code }: Closure, own: FunctionNode): void {
  const acts = (node: Node): boolean => ACTING.test(node.type) || ("operator" in node && node.operator === "delete");
  const result = resultsOf(syntax, own).find((result) => result && syntax.nodesIn(result).some(computes));
  if (!result || syntax.nodes.some(acts)) return;
  throw new SpecError(
    `A handler only returns "${syntax.textOf(result)}", which nothing keeps. Change the state in place, as with me.count++.`,
    { code },
  );
}

function computes(node: Node): boolean {
  return node.type === "BinaryExpression" || (node.type === "UnaryExpression" && node.operator === "!");
}

function resultsOf(syntax: Syntax, node: FunctionNode): (Node | null | undefined)[] {
  if (node.body.type !== "BlockStatement") return [node.body];
  return syntax
    .nodesIn(node)
    .flatMap((inner) =>
      inner.type === "ReturnStatement" && syntax.functionAround(inner) === node ? [inner.argument] : [],
    );
}

/** A pattern, and the expression that it takes its values from. */
function bindingAt(node: Node): [Node, Node | null | undefined] | undefined {
  if (node.type === "VariableDeclarator") return [node.id, node.init];
  return node.type === "ForOfStatement" ? [node.left, node.right] : undefined;
}

function returnsParameter({ closure: { syntax }, node }: Callee, position: number): boolean {
  const parameter = node.params[position];
  if (parameter?.type !== "Identifier") return false;
  const [variable] = syntax.variablesIn(parameter);
  const isParameter = (result: Node | null | undefined): boolean => {
    if (result?.type === "SequenceExpression") return isParameter(result.expressions.at(-1));
    if (result?.type !== "CallExpression") return result ? syntax.variableOf(result) === variable : false;
    return isObjectAssign(syntax, result, result.arguments[0]) && isParameter(result.arguments[0]);
  };
  const results = resultsOf(syntax, node);
  return results.length > 0 && results.every(isParameter) && !variable.references.some((use) => use.isWrite());
}

function reassigned(name: string, assignment: string, code: Code): SpecError {
  const [line] = assignment.split("\n");
  const shown = line === assignment && line.length <= 60 ? line : `${line.slice(0, 57)}...`;
  return new SpecError(
    `"${shown}" assigns to the variable "${name}", which leaves the state as it was. ` +
      "Change the state in place, as with me.count++ or Object.assign(me, next). For a working copy, use another name.",
    { code },
  );
}
