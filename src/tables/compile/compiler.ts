/**
 * Turns the tops of the trees into JavaScript with the layout and the small tables as constants. Whatever is wide goes
 * to the rule's dispatch function, and what is rare or not yet learned to the walker. Only integers go into the source: no text from a spec does.
 */
import { compileFunction } from "node:vm";
import { maskOf, widthOf } from "../layout.js";
import { dispatchSource } from "./dispatch.js";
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
  /** Functions by their source and their callees' numbers, so that an unchanged one keeps its optimised code. */
  private readonly functions = new Map<string, unknown>();
  private readonly numbers = new Map<unknown, number>();
  private budget = 0;
  private variables = 0;
  /** The dispatch function of the rule being compiled, by name. */
  private dispatch = "";

  private readonly write: SourceWriter;

  constructor(private readonly walker: Walker) {
    this.write = new SourceWriter(walker);
  }

  compile(roots: readonly number[]): Program {
    const { parameters } = this.write;
    const { skipsCommuting } = this.walker;
    const groups = [{ body: "", dispatchers: [] as unknown[] }];
    for (const root of roots) {
      if (groups[groups.length - 1].body.length > CHARACTERS_PER_FUNCTION) groups.push({ body: "", dispatchers: [] });
      const group = groups[groups.length - 1];
      this.budget = NODES_PER_RULE;
      this.variables = 0;
      this.dispatch = `callee${group.dispatchers.length}`;
      const body = this.statement(root, this.walker.code[root], `code[${root}]`);
      if (body !== "") group.body += `{ ${body} }\n`;
      if (body.includes(this.dispatch))
        group.dispatchers.push(this.instantiate(dispatchSource(this.walker, this.write, root)));
    }
    const parts = groups.map(({ body, dispatchers }) =>
      this.instantiate(`return (${parameters}) => { ${body} };`, dispatchers),
    );
    const size = this.walker.layout.words;
    const loop = `
      return (states, sleepSets, from, to) => {
        const { code, counts } = walker;
        for (let source = from; source < to; source++) {
          const ${skipsCommuting ? "low = sleepSets[2 * source], high = sleepSets[2 * source + 1]" : "low = 0, high = 0"};
          const ${this.write.words((word) => `w${word} = states[source * ${size} + ${word}]`).join()};
          walker.enter(states, source * ${size}, low, high, source);
          ${parts.map((_, part) => `callee${part}(${parameters});`).join("\n")}
        }
      };`;
    return this.instantiate(loop, parts) as Program;
  }

  /** In `source`, the callees are `callee0`, `callee1` and so on. */
  private instantiate(source: string, callees: readonly unknown[] = []): unknown {
    const key = callees.map((callee) => this.numbers.get(callee)).join() + source;
    if (!this.functions.has(key)) {
      const names = ["walker", "successors", ...callees.map((_, at) => `callee${at}`)];
      const constants = `const [${names.join()}] = given;`;
      // Unlike `new Function`, this works under --disallow-code-generation-from-strings.
      const made = compileFunction(constants + source, ["given"])([this.walker, this.walker.successors, ...callees]);
      this.functions.set(key, made);
      this.numbers.set(made, this.numbers.size);
    }
    return this.functions.get(key);
  }

  /** Code that does what `walker.visit(cell, node)` would. `live` finds the node at run time if it is unknown now. */
  private statement(cell: number, node: number, live: string): string {
    const { code } = this.walker;
    if (node === N.NOTHING) return "";
    const walk = `walker.visit(${cell}, ${node === N.UNKNOWN ? live : node});`;
    const dispatch = `${this.dispatch}(${cell}, ${node}, ${this.write.parameters});`;
    if (node === N.UNKNOWN) return walk;
    if (this.budget-- <= 0) return dispatch;
    if (code[node] === N.STEP) return this.write.step(node, walk);
    if (code[node] === N.NOTE) return this.walker.keepsAll ? walk : this.write.note(code[node + N.LABEL]);
    if (code[node] === N.FORK) {
      const cells = Array.from({ length: code[node + N.BRANCH_COUNT] }, (_, branch) => node + N.BRANCHES + branch);
      if (cells.length > MOST_CASES) return dispatch;
      return cells.map((branch) => `{ ${this.statement(branch, code[branch], `code[${branch}]`)} }`).join(" ");
    }
    const only = this.walker.onlyChild(node);
    if (only !== N.UNKNOWN) return this.statement(cell, only, live);
    const value = `v${this.variables++}`;
    const cases = this.casesOf(node, value);
    if (!cases) return code[node] === N.TEST ? this.wideTest(cell, node, value) : walk;
    const arms = cases.arms.map(
      ({ condition, child }) => `if (${condition}) { ${this.statement(cell, child, live)} } else `,
    );
    return `const ${value} = ${cases.subject}; ${arms.join("")}${walk}`;
  }

  /** Most ways end at once, so the first step down is made here, and only the others call the dispatch function. */
  private wideTest(cell: number, test: number, next: string): string {
    const { code } = this.walker;
    const unlessInitial =
      N.childFor(code, test, 0) === N.NOTHING ? `if (${this.write.id(code[test + N.SLOT])} !== 0)` : "";
    return `${unlessInitial} {
      const key = ${this.write.result(test)}, ${next} = key < 0 ? ${N.UNKNOWN} : ${this.write.entry(test + N.EDGES, "key")};
      if (${next} !== ${N.NOTHING}) ${this.dispatch}(${cell}, ${next} === ${N.UNKNOWN} ? ${test} : ${next}, ${this.write.parameters});
    }`;
  }

  /** An expression for what `walker.weigh(node)` would give. */
  private weight(node: number): string {
    if (node === N.NOTHING || node === N.COUNTS) return String(node - N.NOTHING);
    if (node === N.UNKNOWN) return String(UNDECIDED);
    const only = this.walker.onlyChild(node);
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
}
