/** Recognizes what a function keeps outside the state for its own convenience: a cache, or a scratch value. */
import type { Node } from "estree";
import { baseOf, callOf, staticKeyOf, memberOf, methodOf } from "./expressions.js";
import { isFilledUnnoticed } from "./lazy.js";
import { isWithin, type Syntax } from "./syntax.js";
import { argumentsBehind, writeFrom } from "./uses.js";

/** A value that is computed on first use, or a table of values that follow from their keys, or may not. */
export type Memo = "lazy value" | "cache" | "unproven cache";

/**
 * What it is, if the function stores one computed value for each key and looks up no other key. A cache is unproven if
 * an argument that the value is computed from is missing from the key.
 * `uses` are all the function's expressions for it, and `reads` those that are no dead end.
 */
export function memoKindOf(syntax: Syntax, uses: readonly Node[], reads: readonly Node[]): Memo | undefined {
  const stores = uses.filter((use) => !isEviction(syntax, use) && writeFrom(syntax, use));
  const store = stores.length === 1 ? writeFrom(syntax, stores[0]) : undefined;
  if (!store?.stored || store.keys.length > 1 || !isPlainStore(store.node)) return undefined;
  const { stored } = store;
  if (uses.some((use) => isWithin(use, stored))) return undefined;
  const needed = [...argumentsBehind(syntax, stored, store.node)];
  if (store.keys.length === 0) {
    const isInstance =
      stored.type === "NewExpression" && !/^(Weak)?(Set|Map)$|^Array$/.test(syntax.textOf(stored.callee));
    const isAlwaysTheSame = needed.length === 0 && isFilledUnnoticed(syntax, uses, stores[0], stored);
    return isAlwaysTheSame && (isInstance || isComputed(syntax, stored)) ? "lazy value" : undefined;
  }
  const key = keyAt(syntax, stores[0]);
  if (!key || !isComputed(syntax, stored)) return undefined;
  const isAtKey = (read: Node): boolean => {
    const other = keyAt(syntax, read);
    return other !== undefined && syntax.textOf(other) === syntax.textOf(key);
  };
  if (!reads.every(isAtKey) || reads.every((read) => isMembershipTest(syntax, read))) return undefined;
  const inKey = argumentsBehind(syntax, key, store.node);
  return needed.every((argument) => inKey.has(argument)) ? "cache" : "unproven cache";
}

/** Whether the function's first use of it, on every call, is to wipe it. */
export function isScratch(syntax: Syntax, uses: readonly Node[]): boolean {
  const write = writeFrom(syntax, uses[0]);
  if (!write || syntax.parentOf(syntax.parentOf(write.node)) !== syntax.own?.body) return false;
  if (uses.slice(1).some((use) => isWithin(use, write.node))) return false;
  if (write.node.type !== "AssignmentExpression") return write.keys.length === 1 && methodOf(write.node) === "clear";
  const isEmptied = write.keys.join() === "length" && syntax.textOf(write.node.right) === "0";
  return write.node.operator === "=" && (write.keys.length === 0 || isEmptied);
}

function isEviction(syntax: Syntax, use: Node): boolean {
  const write = writeFrom(syntax, use);
  return write?.keys.length === 1 && ["clear", "delete"].includes(methodOf(write.node) ?? "");
}

function isMembershipTest(syntax: Syntax, use: Node): boolean {
  const member = memberOf(syntax, use);
  return !member || staticKeyOf(member) === "has";
}

function isPlainStore(node: Node): boolean {
  return node.type === "AssignmentExpression" ? ["=", "??=", "||="].includes(node.operator) : methodOf(node) === "set";
}

function keyAt(syntax: Syntax, use: Node): Node | undefined {
  const parent = syntax.parentOf(use);
  if (parent.type === "BinaryExpression" && parent.operator === "in" && parent.right === use) return parent.left;
  const member = memberOf(syntax, use);
  if (!member || member.computed) return member?.property;
  return ["get", "has", "set"].includes(staticKeyOf(member) ?? "") ? callOf(syntax, member)?.arguments[0] : undefined;
}

/** A constant, an argument or an empty collection is stored to be remembered, and not to save work. */
function isComputed(syntax: Syntax, node: Node, seen = new Set<unknown>()): boolean {
  if (node.type === "AssignmentExpression") return isComputed(syntax, node.right, seen);
  if (node.type === "LogicalExpression") return isComputed(syntax, node.right, seen);
  if (node.type === "Literal" || /^(\[\]|\{\}|new \w+(\(\))?)$/.test(syntax.textOf(node))) return false;
  const variable = syntax.variableOf(baseOf(node));
  if (!variable) return methodOf(node) !== "get";
  if (variable.defs[0]?.type === "Parameter" || seen.has(variable)) return false;
  seen.add(variable);
  return variable.references.some(({ identifier, writeExpr }) => {
    const write = writeFrom(syntax, identifier as Node);
    const isBuiltUp = write !== undefined && (write.keys.length > 0 || !isPlainStore(write.node));
    return isBuiltUp || (writeExpr ? isComputed(syntax, writeExpr as Node, seen) : false);
  });
}
