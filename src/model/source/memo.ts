/** Recognizes what a function keeps outside the state for its own convenience: a cache, or a scratch value. */
import type { Node } from "estree";
import { baseOf, callOf, staticKeyOf, memberOf, methodOf } from "./expressions.js";
import { isWithin, type Syntax } from "./syntax.js";
import { writeFrom } from "./uses.js";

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
    const isAlwaysTheSame =
      needed.length === 0 &&
      !isFilledAtWill(syntax, uses, stores[0], store.node) &&
      !isReadUnfilled(syntax, uses, stores[0]);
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

/** Whether an argument decides if it is filled before it is read. It then remembers which calls there have been. */
function isFilledAtWill(syntax: Syntax, uses: readonly Node[], filling: Node, store: Node): boolean {
  return uses.slice(0, uses.indexOf(filling) + 1).some((use) =>
    [use, ...syntax.ancestorsOf(use)].some((branch) => {
      const condition = conditionOf(syntax.parentOf(branch));
      if (!condition || condition === branch || uses.every((other) => isWithin(other, branch))) return false;
      return argumentsBehind(syntax, condition, store).size > 0;
    }),
  );
}

/** Whether it is read before it is filled, other than in or under a test of itself. The first call then differs. */
function isReadUnfilled(syntax: Syntax, uses: readonly Node[], filling: Node): boolean {
  const isUnderTest = (node: Node): boolean => {
    const condition = conditionOf(syntax.parentOf(node));
    return condition !== undefined && uses.some((use) => isWithin(use, condition));
  };
  return uses.slice(0, uses.indexOf(filling)).some((use) => ![use, ...syntax.ancestorsOf(use)].some(isUnderTest));
}

function conditionOf(node: Node): Node | undefined {
  if (node.type === "LogicalExpression") return node.left;
  if (node.type === "SwitchStatement") return node.discriminant;
  return "test" in node ? (node.test ?? undefined) : undefined;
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

/** The parameters, of the functions around `store`, that an expression depends on through local variables. */
function argumentsBehind(syntax: Syntax, expression: Node, store: Node): Set<unknown> {
  const found = new Set<unknown>();
  const sources = new Set([expression]);
  for (const source of sources) {
    for (const node of syntax.nodesIn(source)) {
      const variable = syntax.variableOf(node);
      const definition = variable?.defs[0];
      if (definition?.type === "Parameter" && isWithin(store, definition.node)) found.add(variable);
      for (const { identifier, writeExpr } of variable?.references ?? []) {
        const origin = (writeExpr as Node | null) ?? writeFrom(syntax, identifier as Node)?.node;
        if (origin) sources.add(origin);
      }
    }
  }
  return found;
}
