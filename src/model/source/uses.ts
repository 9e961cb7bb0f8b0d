/** Whether a function's use of something outside the state can affect what a step or a property does. */
import type { Node, ReturnStatement } from "estree";
import {
  assignmentTo,
  baseOf,
  calleeOf,
  callOf,
  fateOf,
  staticKeyOf,
  memberOf,
  methodOf,
  MUTATORS,
} from "./expressions.js";
import { isFunction, isWithin, type Syntax } from "./syntax.js";

export const ANY_KEY = "*";
const LOOK_UPS = ["get", "has", "at", "join", "stringify", "toString", "max", "min"];

/** A change to a variable, or to something reached from it. */
export interface Mutation {
  readonly node: Node;
  /** The way from the variable to what is set. */
  readonly keys: readonly string[];
  readonly stored?: Node;
}

/** The change that the expression starting at `start` makes, as in `start.a[b].push(c)`. */
export function writeFrom(syntax: Syntax, start: Node): Mutation | undefined {
  const keys: string[] = [];
  for (let node = start; ;) {
    const assignment = assignmentTo(syntax, node);
    if (assignment?.type === "AssignmentExpression") {
      if (!memberOf(syntax, assignment)) return { node: assignment, keys, stored: assignment.right };
      node = assignment;
    } else if (assignment) return { node: assignment, keys };
    const parent = syntax.parentOf(node);
    if (isObjectAssign(syntax, parent, node)) return { node: parent, keys: [...keys, ANY_KEY] };
    const member = memberOf(syntax, node);
    if (!member) return undefined;
    const call = callOf(syntax, member);
    const key = staticKeyOf(member) ?? ANY_KEY;
    if (call && MUTATORS.has(key)) return { node: call, keys: [...keys, ANY_KEY], stored: call.arguments.at(-1) };
    if (call && key !== "get" && key !== "at") return undefined;
    keys.push(call ? ANY_KEY : key);
    node = call ?? member;
  }
}

export function isObjectAssign(syntax: Syntax, call: Node, target: Node): boolean {
  return (
    call.type === "CallExpression" && call.arguments[0] === target && syntax.textOf(call.callee) === "Object.assign"
  );
}

/** The parameters, of the functions around `store`, that an expression depends on through local variables. */
export function argumentsBehind(syntax: Syntax, expression: Node, store: Node): Set<unknown> {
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

/** Finds the uses whose values go nowhere but to the console, or to other variables outside the state. */
export class DeadEnds {
  private readonly writes: Set<Node | undefined>;

  constructor(
    private readonly syntax: Syntax,
    outside: readonly Node[],
    private readonly isResultUsed: boolean,
  ) {
    this.writes = new Set(outside.map((start) => writeFrom(syntax, start)?.node));
  }

  has(use: Node): boolean {
    const write = writeFrom(this.syntax, use)?.node;
    if (write?.type === "AssignmentExpression" && write.operator === "=") return true;
    return this.leadsNowhere(use, new Set());
  }

  private leadsNowhere(use: Node, passed: ReadonlySet<Node>): boolean {
    if (this.isDropped(use)) return true;
    for (const node of this.syntax.ancestorsOf(use)) {
      if (isFunction(node) || passed.has(node)) return false;
      if (this.isEnd(node)) return true;
      if (node.type !== "VariableDeclarator" || !this.onlyComputes(node)) continue;
      const reads = this.syntax
        .variablesIn(node.id)
        .flatMap(({ references }) => references.filter((one) => one.isRead()));
      if (reads.every(({ identifier }) => this.leadsNowhere(identifier as Node, new Set(passed).add(node))))
        return true;
    }
    return false;
  }

  private onlyComputes(declaration: Node): boolean {
    const isLookUp = (node: Node): boolean =>
      !/^(Call|New|TaggedTemplate)Expression$/.test(node.type) || LOOK_UPS.includes(methodOf(node) ?? "");
    return !this.hidesEffect(declaration) && this.syntax.nodesIn(declaration).every(isLookUp);
  }

  /** As in `if (warned) return;` where all that follows is logging. */
  private skipsOnlyEnds(exit: ReturnStatement): boolean {
    const body = this.syntax.own?.body;
    if (exit.argument || body?.type !== "BlockStatement") return false;
    const parent = this.syntax.parentOf(exit);
    const test = parent.type === "BlockStatement" ? this.syntax.parentOf(parent) : parent;
    const position = (body.body as Node[]).indexOf(test);
    return position >= 0 && body.body.slice(position + 1).every((statement) => this.isEnd(statement));
  }

  isDropped(node: Node): boolean {
    const fate = fateOf(this.syntax, node);
    return fate.is === "dropped" || (fate.is === "returned" && fate.by === this.syntax.own && !this.isResultUsed);
  }

  private isEnd(node: Node): boolean {
    switch (node.type) {
      case "IfStatement":
        return this.isEnd(node.consequent) && (!node.alternate || this.isEnd(node.alternate));
      case "ReturnStatement":
        return this.skipsOnlyEnds(node);
      case "BlockStatement":
        return node.body.every((statement) => this.isEnd(statement));
      case "ExpressionStatement":
        return this.isEnd(node.expression);
      case "SequenceExpression":
        return node.expressions.every(
          (part) => this.isEnd(part) || (part.type === "Identifier" && this.isDropped(part)),
        );
      case "LogicalExpression":
        return this.isEnd(node.right) && this.isDropped(node);
      default:
        return (this.writes.has(node) || this.isPrinting(node)) && this.isDropped(node) && !this.hidesEffect(node);
    }
  }

  /** As in `last = me.log[next++] = 1` or `last = send(to, { next })`. */
  private hidesEffect(end: Node): boolean {
    return this.syntax.nodesIn(end).some((node) => {
      if (this.writes.has(node)) return false;
      if (node.type === "AssignmentExpression" || node.type === "UpdateExpression") return true;
      return node.type === "CallExpression" && (MUTATORS.has(methodOf(node) ?? "") || this.isLocal(calleeOf(node)));
    });
  }

  private isLocal(node: Node): boolean {
    return node.type === "Identifier" && !this.syntax.isFree(node);
  }

  private isPrinting(node: Node): boolean {
    if (node.type !== "CallExpression" || !this.syntax.isFree(baseOf(node.callee))) return false;
    return /^(console\.\w+|process\.std(out|err)\.write)$/.test(this.syntax.textOf(node.callee));
  }
}
