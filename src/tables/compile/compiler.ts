/**
 * Turns the tops of the trees into JavaScript with the layout and the small tables as constants. Whatever is large,
 * or not yet learned, is left to the walker. Only integers go into the source: no text from a spec does.
 */
import { compileFunction } from "node:vm";
import { maskOf, widthOf } from "../layout.js";
import { likelyWays } from "./likely-ways.js";
import * as N from "../nodes.js";
import { SourceWriter } from "./source-writer.js";
import { UNDECIDED, type Walker } from "./walker.js";

export type Program = (states: Int32Array, sleepSets: Int32Array, from: number, to: number) => void;

/** A test with more children than this is looked up and not spelled out. */
const MOST_CASES = 4;
/** Nodes spelled out for one rule. */
const NODES_PER_RULE = 48;
/** The runtime optimises, and de-optimises, a function at a time, so small ones settle sooner. */
const CHARACTERS_PER_FUNCTION = 2500;

/** The ways out of a test: `subject` is evaluated once into `value`, which the conditions then read. */
interface Cases {
  readonly subject: string;
  readonly arms: readonly { readonly condition: string; readonly child: number }[];
}

export class Compiler {
  /** Functions by their source, so that an unchanged one keeps its optimised code. */
  private readonly functions = new Map<string, unknown>();
  private budget = 0;
  private variables = 0;

  private readonly write: SourceWriter;

  constructor(private readonly walker: Walker) {
    this.write = new SourceWriter(walker);
  }

  compile(roots: readonly number[]): Program {
    const bodies = [""];
    for (const root of roots) {
      if (bodies[bodies.length - 1].length > CHARACTERS_PER_FUNCTION) bodies.push("");
      this.budget = NODES_PER_RULE;
      this.variables = 0;
      const body = this.statement(root, this.walker.code[root], `code[${root}]`);
      if (body !== "") bodies[bodies.length - 1] += `{ ${body} }\n`;
    }
    const words = this.write.words((word) => `w${word}`).join();
    const { skipsCommuting } = this.walker;
    const parameters = `code, counts, ${skipsCommuting ? "low, high" : "source"}, ${words}`;
    const parts = bodies.map((body) => this.instantiate(`return (${parameters}) => { ${body} };`));
    const size = this.walker.layout.words;
    const loop = `
      const ${parts.map((_, part) => `part${part} = parts[${part}]`).join()};
      return (states, sleepSets, from, to) => {
        const { code, counts } = walker;
        for (let source = from; source < to; source++) {
          const ${skipsCommuting ? "low = sleepSets[2 * source], high = sleepSets[2 * source + 1]" : "low = 0, high = 0"};
          const ${this.write.words((word) => `w${word} = states[source * ${size} + ${word}]`).join()};
          walker.enter(states, source * ${size}, low, high, source);
          ${parts.map((_, part) => `part${part}(${parameters});`).join("\n")}
        }
      };`;
    return this.instantiate(loop, parts, bodies.join()) as Program;
  }

  private instantiate(source: string, parts: unknown[] = [], context = ""): unknown {
    if (!this.functions.has(source + context)) {
      // Unlike `new Function`, this works under --disallow-code-generation-from-strings.
      const make = compileFunction(source, ["walker", "successors", "parts"]);
      this.functions.set(source + context, make(this.walker, this.walker.successors, parts));
    }
    return this.functions.get(source + context);
  }

  /** Code that does what `walker.visit(cell, node)` would. `live` finds the node at run time if it is unknown now. */
  private statement(cell: number, node: number, live: string): string {
    const { code } = this.walker;
    if (node === N.NOTHING) return "";
    const walk = `walker.visit(${cell}, ${node === N.UNKNOWN ? live : node});`;
    if (node === N.UNKNOWN || this.budget-- <= 0) return walk;
    if (code[node] === N.STEP) return this.write.step(node, walk);
    if (code[node] === N.NOTE) return walk;
    if (code[node] === N.FORK) {
      const cells = Array.from({ length: code[node + N.BRANCH_COUNT] }, (_, branch) => node + N.BRANCHES + branch);
      if (cells.length > MOST_CASES) return walk;
      return cells.map((branch) => `{ ${this.statement(branch, code[branch], `code[${branch}]`)} }`).join(" ");
    }
    const only = this.onlyChild(node);
    if (only !== N.UNKNOWN) return this.statement(cell, only, live);
    const value = `v${this.variables++}`;
    const cases = this.casesOf(node, value);
    if (!cases) return code[node] === N.TEST ? this.likelyTests(cell, node, value) : walk;
    const arms = cases.arms.map(
      ({ condition, child }) => `if (${condition}) { ${this.statement(cell, child, live)} } else `,
    );
    return `const ${value} = ${cases.subject}; ${arms.join("")}${walk}`;
  }

  /**
   * For a test with many children. Those mostly go on to test the same few slots, so this spells out the commonest
   * test of each layer, guarded, and leaves the rest of the way to the walker.
   */
  private likelyTests(cell: number, test: number, node: string): string {
    const { code } = this.walker;
    const { tests, steps } = likelyWays(code, test);
    const agrees = (example: number, offset: number): string =>
      `code[${node} + ${offset}] === ${code[example + offset]}`;
    const descents = tests.map((example, layer) => {
      const next = this.write.entry(layer === 0 ? test + N.EDGES : `${node} + ${N.EDGES}`, "key");
      const descent = `{ const key = ${this.write.result(example)}, next = key < 0 ? 0 : ${next}; if (next !== 0) ${node} = next; }`;
      return layer === 0
        ? descent
        : `if (${[0, N.SLOT, N.VIEW].map((at) => agrees(example, at)).join(" && ")}) ${descent}`;
    });
    const walk = `walker.visit(${cell}, ${node});`;
    const arms = steps.map(
      (step) => `if (${agrees(step, N.WRITE_PATTERN)}) { ${this.write.step(step, walk, node)} } else `,
    );
    const unlessInitial =
      N.childFor(this.walker.code, test, 0) === N.NOTHING ? `if (${this.write.id(code[test + N.SLOT])} !== 0)` : "";
    return `${unlessInitial} {
      let ${node} = ${test};
      ${descents.join("\n")}
      if (code[${node}] === ${N.STEP}) { ${this.write.unlessCovered(node)}${arms.join("")}${walk} }
      else if (${node} !== ${N.NOTHING}) ${walk}
    }`;
  }

  /** An expression for what `walker.weigh(node)` would give. */
  private weight(node: number): string {
    if (node === N.NOTHING || node === N.COUNTS) return String(node - N.NOTHING);
    if (node === N.UNKNOWN) return String(UNDECIDED);
    const only = this.onlyChild(node);
    if (only !== N.UNKNOWN) return this.weight(only);
    const walk = `walker.weigh(${node})`;
    const { code } = this.walker;
    if (code[node] !== N.TEST) return walk;
    const id = this.write.id(code[node + N.SLOT]);
    const masks = this.masksOf(node);
    if (!masks) {
      const view = code[node + N.VIEW];
      const known = N.entriesOf(code, node + N.EDGES).filter(([, child]) => child === N.NOTHING);
      if (view === 0 || known.length === 0 || known.length > MOST_CASES) return walk;
      const results = known.reduce((mask, [result]) => (result < 30 ? mask | (2 << result) : mask), 0);
      return `((${results} >>> Math.min(31, ${this.write.entry(view, id)})) & 1 ? 0 : ${walk})`;
    }
    // Verdicts are read off a mask without a branch, since they are the hardest to predict.
    const [no, yes] = [masks.get(N.NOTHING) ?? 0, masks.get(N.COUNTS) ?? 0];
    const deeper = [...masks].filter(([child]) => child > N.COUNTS && this.budget-- > 0);
    const arms = deeper.map(([child, mask]) => `(${mask} >>> ${id}) & 1 ? ${this.weight(child)} : `);
    return `((${no | yes} >>> ${id}) & 1 ? (${yes} >>> ${id}) & 1 : ${arms.join("")}${walk})`;
  }

  private casesOf(node: number, value: string): Cases | undefined {
    const { code } = this.walker;
    const masks = code[node] === N.TEST ? this.masksOf(node) : undefined;
    if (masks) {
      if (masks.size > MOST_CASES) return undefined;
      const arms = [...masks].map(([child, mask]) => ({ condition: `(${mask} >>> ${value}) & 1`, child }));
      return { subject: this.write.id(code[node + N.SLOT]), arms };
    }
    if (code[node + N.EDGES + N.MAP_COUNT] > MOST_CASES) return undefined;
    const edges = N.entriesOf(code, node + N.EDGES).sort(([, left], [, right]) => left - right);
    if (code[node] === N.TEST) {
      const arms = edges.map(([result, child]) => ({ condition: `${value} === ${result}`, child }));
      return { subject: this.write.result(node), arms };
    }
    const items = Array.from(code.subarray(node + N.ITEMS, node + N.ITEMS + code[node + N.ITEM_COUNT]));
    if (items.length >= 2 ** 31 / UNDECIDED) return undefined;
    const isSum = (sum: number): string =>
      sum < code[node + N.ENOUGH] ? `${value} === ${sum}` : `${value} >= ${sum} && ${value} < ${UNDECIDED}`;
    const arms = edges.map(([sum, child]) => ({ condition: isSum(sum), child }));
    return { subject: items.map((item) => this.weight(item)).join(" + "), arms };
  }

  /** For a test of a slot narrow enough: each known child, with a bit for each id that leads to it. */
  private masksOf(test: number): Map<number, number> | undefined {
    const field = this.walker.layout.fields[this.walker.code[test + N.SLOT]];
    if (widthOf(field) > 5) return undefined;
    const masks = new Map<number, number>();
    for (let id = 0; id <= maskOf(field); id++) {
      const child = N.childFor(this.walker.code, test, id);
      if (child !== N.UNKNOWN) masks.set(child, (masks.get(child) ?? 0) | (1 << id));
    }
    return new Map([...masks].sort(([left], [right]) => left - right));
  }

  /** Where a test of a slot without bits always leads. */
  private onlyChild(node: number): number {
    const { code, layout } = this.walker;
    const isConstant = code[node] === N.TEST && widthOf(layout.fields[code[node + N.SLOT]]) === 0;
    return isConstant ? N.childFor(this.walker.code, node, 0) : N.UNKNOWN;
  }
}
