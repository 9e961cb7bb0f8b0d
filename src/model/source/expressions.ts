/** What an expression does, and what becomes of its value. */
import type { Variable } from "eslint-scope";
import type { CallExpression, MemberExpression, MethodDefinition, Node, Property, PropertyDefinition } from "estree";
import { endOf, type FunctionNode, isFunction, isWithin, startOf, type Tree } from "./syntax.js";

export const MUTATORS = new Set(
  "add set delete clear push pop shift unshift splice sort reverse fill copyWithin".split(" "),
);

/** A key that is known from the syntax alone. */
export function staticKeyOf(
  node: MemberExpression | Property | MethodDefinition | PropertyDefinition,
): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  if (key.type === "Literal") return String(key.value);
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Identifier" && !node.computed ? key.name : undefined;
}

/** A loader turns a call of an import into `(0, module.name)(...)`. */
export function calleeOf({ callee }: CallExpression): Node {
  if (callee.type === "SequenceExpression") return callee.expressions[callee.expressions.length - 1];
  return callee.type === "ChainExpression" ? callee.expression : callee;
}

/** The call of which this is the function. */
export function callOf(tree: Tree, node: Node): CallExpression | undefined {
  const parent = tree.parentOf(node);
  const call =
    parent.type === "SequenceExpression" || parent.type === "ChainExpression" ? tree.parentOf(parent) : parent;
  return call.type === "CallExpression" && calleeOf(call) === node ? call : undefined;
}

export function methodOf(node: Node): string | undefined {
  const callee = node.type === "CallExpression" ? calleeOf(node) : undefined;
  return callee?.type === "MemberExpression" ? staticKeyOf(callee) : undefined;
}

/** The access `node.key` or `node[key]`. */
export function memberOf(tree: Tree, node: Node): MemberExpression | undefined {
  const parent = tree.parentOf(node);
  if (parent.type === "ChainExpression") return memberOf(tree, parent);
  return parent.type === "MemberExpression" && parent.object === node ? parent : undefined;
}

/** The `a` of `a.b[c]`. */
export function baseOf(node: Node): Node {
  if (node.type === "ChainExpression") return baseOf(node.expression);
  return node.type === "MemberExpression" ? baseOf(node.object) : node;
}

/** The assignment, update, deletion or loop that sets this variable or field. */
export function assignmentTo(tree: Tree, node: Node): Node | undefined {
  const parent = tree.parentOf(node);
  switch (parent.type) {
    case "AssignmentExpression":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node ? parent : undefined;
    case "UpdateExpression":
      return parent;
    case "UnaryExpression":
      return parent.operator === "delete" ? parent : undefined;
    case "AssignmentPattern":
      return parent.left === node ? assignmentTo(tree, parent) : undefined;
    case "Property":
      return parent.value === node && tree.parentOf(parent).type === "ObjectPattern"
        ? assignmentTo(tree, tree.parentOf(parent))
        : undefined;
    case "ArrayPattern":
    case "RestElement":
    case "ObjectPattern":
    case "ChainExpression":
      return assignmentTo(tree, parent);
    default:
      return undefined;
  }
}

export type Fate =
  | { readonly is: "dropped" }
  | { readonly is: "returned"; readonly by: FunctionNode }
  /** `as` is the outermost expression that only passes the value on. */
  | { readonly is: "used"; readonly as: Node };

export function fateOf(tree: Tree, node: Node): Fate {
  const parent = tree.parentOf(node);
  const used: Fate = { is: "used", as: node };
  switch (parent.type) {
    case "ExpressionStatement":
      return { is: "dropped" };
    case "UnaryExpression":
      return parent.operator === "void" ? { is: "dropped" } : used;
    case "ForStatement":
      return parent.test === node ? used : { is: "dropped" };
    case "SequenceExpression":
      return parent.expressions.at(-1) === node ? fateOf(tree, parent) : { is: "dropped" };
    case "LogicalExpression":
      return parent.right === node ? fateOf(tree, parent) : used;
    case "ConditionalExpression":
      return parent.test === node ? used : fateOf(tree, parent);
    case "ChainExpression":
      return fateOf(tree, parent);
    case "ArrowFunctionExpression":
    case "ReturnStatement": {
      const by = tree.functionAround(node);
      if (!by) return used;
      return methodOf(tree.parentOf(by)) === "forEach" ? { is: "dropped" } : { is: "returned", by };
    }
    default:
      return used;
  }
}

export function isLoop({ type }: Node): boolean {
  return /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(type);
}

/** Whether nothing can read the value that `write` gives to the local variable `name`. */
export function isNeverRead(tree: Tree, name: Node, write: Node): boolean {
  const variable = tree.variableOf(name);
  if (!variable) return false;
  const loops = [...tree.ancestorsOf(write)].filter(
    (loop) => isLoop(loop) && !variable.identifiers.some((declared) => isWithin(declared as Node, loop)),
  );
  const home = tree.functionAround(variable.identifiers[0] as Node);
  return !variable.references.some((reference) => {
    const read = reference.identifier as Node;
    if (!reference.isRead()) return false;
    if (isWithin(read, write)) return loops.length > 0 && tree.parentOf(read).type === "CallExpression";
    if (tree.functionAround(read) !== home || tree.functionAround(write) !== home) return true;
    return startOf(read) >= endOf(write) || loops.some((loop) => isWithin(read, loop));
  });
}

/** The function that a local name always stands for. */
export function functionNamed(variable: Variable | undefined): FunctionNode | undefined {
  if (variable?.defs.length !== 1 || variable.references.some((use) => use.isWrite() && !use.init)) return undefined;
  const [{ type, node }] = variable.defs;
  const value = type === "FunctionName" ? node : type === "Variable" ? node.init : undefined;
  return value && isFunction(value) ? value : undefined;
}
