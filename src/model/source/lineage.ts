/** A builder method returns a new model. If nothing keeps that, whatever the call added is never checked. */
import type { Node } from "estree";
import { callSites } from "../call-sites.js";
import { SpecError } from "../spec-error.js";
import type { Model } from "../system.js";
import { fateOf, isLoop, isNeverRead, methodOf } from "./expressions.js";
import { withScripts } from "./inspector.js";
import { isOwnFile } from "./origin.js";
import { endOf, isFunction, isWithin, startOf, Tree } from "./syntax.js";

interface Call {
  /** Innermost first. */
  readonly sites: readonly NodeJS.CallSite[];
  /** Its stack gives the line in the user's file. */
  readonly origin: Error;
}

interface Family {
  /** The models that nothing has been built on or checked with, and the calls that made them. */
  readonly looseEnds: Map<Model, Call>;
}

const families = new WeakMap<Model, Family>();

export function derived<Child extends Model>(parent: Model, child: Child): Child {
  const family = families.get(parent) ?? { looseEnds: new Map() };
  families.set(parent, family).set(child, family);
  family.looseEnds.delete(parent);
  family.looseEnds.set(child, { sites: callSites(derived), origin: new Error("a model was built here") });
  return child;
}

/** A loose end may be a variant that was not chosen, so the syntax of its call decides. */
export function expectNoneDiscarded(model: Model): void {
  const looseEnds = families.get(model)?.looseEnds;
  looseEnds?.delete(model);
  if (!looseEnds?.size) return;
  withScripts((scripts, textOf) => {
    const trees = new Map<string, Tree | undefined>();
    const treeAt = (site: NodeJS.CallSite): Tree | undefined => {
      const hash = site.getScriptHash();
      const script = scripts.find((candidate) => candidate.hash === hash);
      if (!trees.has(hash)) trees.set(hash, script && new Tree(textOf(script)));
      return trees.get(hash);
    };
    for (const [end, { sites, origin }] of looseEnds) {
      const first = sites.findIndex((site) => !isOwnFile(site.getFileName() ?? ""));
      if (isDiscarded(sites.slice(first), treeAt)) throw discarded(sites[first - 1].getFunctionName(), origin);
      looseEnds.delete(end);
    }
  });
}

/** Follows the value out through the functions that return it. */
function isDiscarded(sites: readonly NodeJS.CallSite[], treeAt: (site: NodeJS.CallSite) => Tree | undefined): boolean {
  for (const site of sites) {
    const isBuiltIn = site.getLineNumber() === null;
    if (isBuiltIn && site.getFunctionName() === "forEach") return true;
    if (isBuiltIn) continue;
    if (/^node:/.test(site.getFileName() ?? "") || isOwnFile(site.getFileName() ?? "")) return false;
    const tree = treeAt(site);
    const position = site.getPosition();
    const call = tree?.nodes.findLast(
      (node) => node.type === "CallExpression" && startOf(node) <= position && position < endOf(node),
    );
    if (!tree || !call) return false;
    const fate = fateOf(tree, call);
    if (fate.is !== "returned") return fate.is === "dropped" || isStoredInVain(tree, fate.as);
  }
  return false;
}

function isStoredInVain(tree: Tree, value: Node): boolean {
  const write = tree.parentOf(value);
  if (write.type === "VariableDeclarator") {
    const isExported = tree.parentOf(tree.parentOf(write)).type === "ExportNamedDeclaration";
    return !isExported && isNeverRead(tree, write.id, write);
  }
  if (write.type !== "AssignmentExpression" || fateOf(tree, write).is === "used") return false;
  if (tree.variableOf(write.left)?.scope.type === "module" && !isOverwritten(tree, write.left, write)) return false;
  return (
    (fateOf(tree, write).is === "dropped" && isNeverRead(tree, write.left, write)) ||
    isOverwritten(tree, write.left, write)
  );
}

/** As in `model = base.action(...)` twice in a row, or in a loop. */
function isOverwritten(tree: Tree, name: Node, write: Node): boolean {
  const references = tree.variableOf(name)?.references;
  if (!references) return false;
  const statementOf = (node: Node): Node =>
    tree.parentOf(node).type === "ExpressionStatement" ? tree.parentOf(node) : node;
  const isReadIn = (outer: Node): boolean =>
    references.some((use) => use.isRead() && isWithin(use.identifier as Node, outer));
  const block = tree.parentOf(statementOf(write));
  const owner = block.type === "BlockStatement" ? tree.parentOf(block) : block;
  const repeats = isLoop(owner) || (isFunction(owner) && methodOf(tree.parentOf(owner)) === "forEach");
  if (repeats && !isReadIn(owner)) return true;
  const next = references.find((use) => startOf(use.identifier as Node) >= endOf(write));
  const again = next?.isWriteOnly() ? tree.parentOf(next.identifier as Node) : undefined;
  return (
    again !== undefined &&
    tree.parentOf(statementOf(again)) === block &&
    !isReadIn(again) &&
    block.type === "BlockStatement"
  );
}

function discarded(method: string | null, cause: Error): SpecError {
  return new SpecError(
    `the model that .${method}(...) returned was discarded, so what it adds would not be checked. ` +
      `Every method returns a new model: write model = model.${method}(...), or chain the calls.`,
    { cause },
  );
}
