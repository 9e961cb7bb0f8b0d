/** Tells when the functions that a step makes anew are all the same function. */
import type { Reach } from "./reach.js";
import { type Code, sourceOf, syntaxOf } from "./syntax.js";

export class Closures {
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly reach: Reach) {}

  /** A key that only functions which behave alike have in common, if there is one. */
  keyOf(code: Code): Code | string | undefined {
    // The step may hand it something through such an object, as with `AsyncLocalStorage`.
    if (this.reach.readsForeignObject) return undefined;
    if (this.reach.functions.has(code)) return code;
    const source = sourceOf(code);
    let isFixed = this.verdicts.get(source);
    if (isFixed === undefined) this.verdicts.set(source, (isFixed = this.closesOverNothingNew(code)));
    return isFixed ? source : undefined;
  }

  /** One function makes it, and declares none of the names that it takes from outside. */
  private closesOverNothingNew(code: Code): boolean {
    const syntax = syntaxOf(code);
    if (!syntax?.own || syntax.nodes.some(({ type }) => /^(ThisExpression|Super|MetaProperty)$/.test(type)))
      return false;
    const [maker, ...others] = [...this.reach.functions.values()].filter(({ source }) =>
      source.includes(syntax.source),
    );
    if (!maker || maker.source === syntax.source || others.length > 0) return false;
    const declared = new Set(
      maker.scopes.scopes
        .filter(({ block }) => maker.textOf(block as never).includes(syntax.source))
        .flatMap(({ variables }) => variables.map(({ name }) => name)),
    );
    return syntax.outward.every(
      (node) => node.type === "Identifier" && !declared.has(node.name) && node.name !== "eval",
    );
  }
}
