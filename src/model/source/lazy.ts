/** Tells a value that is made on first use from a variable that remembers whether there has been a call. */
import type { Node } from "estree";
import { endOf, isWithin, startOf, type Syntax } from "./syntax.js";
import { argumentsBehind, writeFrom } from "./uses.js";

/**
 * Whether a call that finds the variable empty does just what a later call does, apart from filling it.
 * `uses` are all the function's expressions for it, and `filling` is the one that is assigned `stored`.
 */
export function isFilledUnnoticed(syntax: Syntax, uses: readonly Node[], filling: Node, stored: Node): boolean {
  return new Filling(syntax, uses, filling, stored).isUnnoticed();
}

class Filling {
  private readonly store: Node;
  /** The uses that may find it empty. A local copy, as in `const known = value`, stands for it. */
  private readonly early: Node[];
  /** The local variables that hold the value, and nothing else. */
  private readonly copies = new Set<unknown>();

  constructor(
    private readonly syntax: Syntax,
    private readonly uses: readonly Node[],
    private readonly filling: Node,
    stored: Node,
  ) {
    this.store = syntax.parentOf(filling);
    const made = syntax.variableOf(stored.type === "AssignmentExpression" ? stored.left : stored);
    if (made) this.copies.add(made);
    this.early = uses.slice(0, uses.indexOf(filling)).flatMap((use) => {
      const parent = syntax.parentOf(use);
      const copy = parent.type === "VariableDeclarator" ? syntax.variableOf(parent.id) : undefined;
      if (!copy) return [use];
      this.copies.add(copy);
      const reads = copy.references
        .filter((reference) => reference.isRead())
        .map(({ identifier }) => identifier as Node);
      return copy === made ? reads.filter((read) => startOf(read) < startOf(filling)) : reads;
    });
  }

  isUnnoticed(): boolean {
    const { early } = this;
    const tests = early.flatMap((use) => this.testOf(use) ?? []);
    const isTested = (use: Node): boolean => tests.some((test) => isWithin(use, test));
    return !this.isFilledAtWill() && early.every(isTested) && tests.every((test) => this.onlyFills(test));
  }

  /** Whether an argument decides if it is filled before it is read. It then remembers which calls there have been. */
  private isFilledAtWill(): boolean {
    const { syntax, uses, filling, store } = this;
    return uses.slice(0, uses.indexOf(filling) + 1).some((use) =>
      [use, ...syntax.ancestorsOf(use)].some((branch) => {
        const condition = conditionOf(syntax.parentOf(branch));
        if (!condition || condition === branch || uses.every((other) => isWithin(other, branch))) return false;
        return argumentsBehind(syntax, condition, store).size > 0;
      }),
    );
  }

  /** The outermost statement or expression that branches on this use. */
  private testOf(use: Node): Node | undefined {
    return [...this.syntax.ancestorsOf(use)].findLast((node) => {
      const condition = conditionOf(node);
      return condition !== undefined && isWithin(use, condition);
    });
  }

  /** Whether the code that the test decides on has one result either way, and leaves nothing else behind. */
  private onlyFills(test: Node): boolean {
    const { syntax } = this;
    const owner = syntax.functionAround(test);
    const own = owner ? syntax.nodesIn(owner).filter((node) => syntax.functionAround(node) === owner) : [];
    const leaves = own.some((node) => node.type === "ReturnStatement" && isWithin(node, test));
    const isDecided = (node: Node): boolean => isWithin(node, test) || (leaves && startOf(node) >= endOf(test));
    const decided = own.filter(isDecided);
    const results = decided.flatMap((node) => (node.type === "ReturnStatement" ? [node.argument ?? node] : []));
    const fallsOffTheEnd = owner?.body.type === "BlockStatement" && owner.body.body.at(-1)?.type !== "ReturnStatement";
    const isAlike = results.every((result) => syntax.textOf(result) === syntax.textOf(results[0]));
    if (leaves && (fallsOffTheEnd || !(isAlike || results.every((result) => this.isTheValue(result))))) return false;
    const isUsed = test.type.endsWith("Expression") && syntax.parentOf(test).type !== "ExpressionStatement";
    if (isUsed && !this.isTheValue(test)) return false;
    const isInResult = (node: Node): boolean => isAlike && results.some((result) => isWithin(node, result));
    return syntax.nodes.every((node) => !isDecided(node) || isInResult(node) || !this.reachesOut(node, isDecided));
  }

  /** Whether it uses an argument, changes a variable from before the test, or jumps out of it. */
  private reachesOut(node: Node, isDecided: (node: Node) => boolean): boolean {
    const { syntax } = this;
    if (node.type === "BreakStatement" || node.type === "ContinueStatement") {
      const target = [...syntax.ancestorsOf(node)].find(({ type }) => /^(For|While|DoWhile|Switch)/.test(type));
      return !target || !isDecided(target);
    }
    const variable = syntax.variableOf(node);
    const definition = variable?.defs[0];
    if (!definition || isDecided(definition.name as Node) || this.copies.has(variable)) return false;
    if (this.uses.some((use) => isWithin(node, use))) return false;
    return writeFrom(syntax, node) !== undefined || argumentsBehind(syntax, node, this.store).size > 0;
  }

  private isTheValue(node: Node): boolean {
    if (node.type === "ConditionalExpression")
      return this.isTheValue(node.consequent) && this.isTheValue(node.alternate);
    if (node.type === "LogicalExpression") return this.isTheValue(node.left) && this.isTheValue(node.right);
    return node === this.store || this.uses.includes(node) || this.copies.has(this.syntax.variableOf(node));
  }
}

function conditionOf(node: Node): Node | undefined {
  if (node.type === "LogicalExpression") return node.left;
  if (node.type === "SwitchStatement") return node.discriminant;
  return "test" in node ? (node.test ?? undefined) : undefined;
}
