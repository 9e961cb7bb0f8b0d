/**
 * Turns the tops of the trees into JavaScript with the layout and the small tables as constants. Whatever is wide goes
 * to the rule's dispatch loop, and what is rare or not yet learned to the walker. Only integers go into the source: no text from a spec does.
 */
import { compileFunction } from "node:vm";
import { maskOf, widthOf } from "../layout.js";
import { dispatchSource, MOST_PENDING } from "./dispatch.js";
import * as N from "../nodes.js";
import { SourceWriter } from "./source-writer.js";
import { UNDECIDED, type Walker } from "./walker.js";

/** The most states that a program takes at once. */
export const LARGEST_BATCH = 1024;

export type Program = (states: Int32Array, sleepSets: Int32Array, from: number, to: number) => void;

/** A test with more children than this is looked up and not spelled out. */
const MOST_CASES = 4;
/** Nodes spelled out for one rule. */
const NODES_PER_RULE = 48;
/** The runtime optimises, and de-optimises, a function at a time, so small ones settle sooner. */
const CHARACTERS_PER_FUNCTION = 2500;
const NEARLY_ALL = 0.9;

/** The ways out of a test: `subject` is evaluated once into `value`, which the conditions then read. */
interface Cases {
  readonly subject: string;
  readonly arms: readonly { readonly condition: string; readonly child: number }[];
}

export class Compiler {
  /** Functions by their source, so that an unchanged one keeps its optimised code. */
  private readonly functions = new Map<string, Program>();
  /** The runtime reads an array fastest if it is a constant, so these are built into the functions. */
  private constants: readonly unknown[] = [];
  private readonly pending = new Int32Array(MOST_PENDING);
  private readonly sieved = new Int32Array(2 * LARGEST_BATCH);
  private readonly write: SourceWriter;
  private budget = 0;
  private variables = 0;
  /** Whether the rule being compiled hands some node to its dispatch loop, which can take only one. */
  private dispatches = false;
  private spellsForks = true;

  constructor(private readonly walker: Walker) {
    this.write = new SourceWriter(walker);
  }

  /** False once the walker has larger arrays than those that were built in. */
  get isCurrent(): boolean {
    return this.constants[0] === this.walker.code && this.constants[1] === this.walker.counts;
  }

  compile(roots: readonly number[]): Program[] {
    const { walker, write } = this;
    if (!this.isCurrent) this.functions.clear();
    this.constants = [walker.code, walker.counts, walker, walker.successors, this.pending, this.sieved];
    const bodies = [""];
    const sieving: string[] = [];
    for (const root of roots) {
      const top = walker.topOf(root);
      if (walker.code[top] === N.TEST && !this.casesOf(top, "")) {
        const body = `let cell = ${root}; ${dispatchSource(walker, write, root)}`;
        sieving.push(write.sievedLoop(top, this.usualTestAfter(top), body));
        continue;
      }
      const body = this.rule(root);
      const last = bodies[bodies.length - 1];
      if (last !== "" && last.length + body.length > CHARACTERS_PER_FUNCTION) bodies.push(body);
      else bodies[bodies.length - 1] += body;
    }
    const loops = bodies.filter((body) => body !== "").map((body) => write.loop(body));
    return [...loops, ...sieving].map((source) => this.instantiate(source));
  }

  /** A child of a test, if that is a test too and nearly all the children have its shape. */
  private usualTestAfter(test: number): number | undefined {
    const { code } = this.walker;
    const children = N.entriesOf(code, test + N.EDGES).flatMap(([, child]) => (child > N.COUNTS ? child : []));
    const example = children.find((child) => code[child] === N.TEST);
    if (example === undefined) return undefined;
    const alike = children.filter((child) => code[child + N.SHAPE] === code[example + N.SHAPE]);
    return alike.length >= NEARLY_ALL * children.length ? example : undefined;
  }

  private instantiate(source: string): Program {
    let program = this.functions.get(source);
    if (!program) {
      // Unlike `new Function`, this works under --disallow-code-generation-from-strings.
      const make = compileFunction(
        `const [code, counts, walker, successors, pending, sieved] = given; return ${source};`,
        ["given"],
      );
      this.functions.set(source, (program = make(this.constants) as Program));
    }
    return program;
  }

  private rule(root: number): string {
    const top = (spellsForks: boolean): string => {
      [this.budget, this.variables, this.dispatches, this.spellsForks] = [NODES_PER_RULE, 0, false, spellsForks];
      return this.statement(root, this.walker.code[root], `code[${root}]`);
    };
    const whole = top(true);
    if (!this.dispatches) return whole === "" ? "" : `{ ${whole} }\n`;
    return `{ let cell = ${root}, node = ${N.NOTHING}; ${top(false)} ${dispatchSource(this.walker, this.write, root)} }\n`;
  }

  /** Code that does what `walker.visit(cell, node)` would. `live` finds the node at run time if it is unknown now. */
  private statement(cell: number, node: number, live: string): string {
    const { code } = this.walker;
    if (node === N.NOTHING) return "";
    const start = node === N.UNKNOWN ? live : node;
    const walk = this.spellsForks ? `${this.write.walker}.visit(${cell}, ${start});` : this.dispatch(start);
    if (node === N.UNKNOWN) return walk;
    if (this.budget-- <= 0) return this.dispatch(node);
    if (code[node] === N.STEP) return this.write.step(node, walk);
    if (code[node] === N.NOTE) return this.walker.keepsAll ? walk : this.write.note(code[node + N.LABEL]);
    if (code[node] === N.FORK) {
      const cells = Array.from({ length: code[node + N.BRANCH_COUNT] }, (_, branch) => node + N.BRANCHES + branch);
      if (cells.length > MOST_CASES || !this.spellsForks) return this.dispatch(node);
      return cells.map((branch) => `{ ${this.statement(branch, code[branch], `code[${branch}]`)} }`).join(" ");
    }
    const only = this.walker.onlyChild(node);
    if (only !== N.UNKNOWN) return this.statement(cell, only, live);
    const value = `v${this.variables++}`;
    const cases = this.casesOf(node, value);
    if (!cases) return code[node] === N.TEST ? this.wideTest(node) : walk;
    const arms = cases.arms.map(
      ({ condition, child }) => `if (${condition}) { ${this.statement(cell, child, live)} } else `,
    );
    return `const ${value} = ${cases.subject}; ${arms.join("")}${walk}`;
  }

  private dispatch(node: number | string): string {
    this.dispatches = true;
    return `node = ${node};`;
  }

  /** Most ways end at once, so the first step down is made here. */
  private wideTest(test: number): string {
    const { code } = this.walker;
    const unlessInitial =
      N.childFor(code, test, 0) === N.NOTHING ? `if (${this.write.id(code[test + N.SLOT])} !== 0)` : "";
    return `${unlessInitial} ${this.dispatch(`${this.write.child(test)} || ${test}`)}`;
  }

  /** An expression for what `walker.weigh(node)` would give. */
  private weight(node: number): string {
    if (node === N.NOTHING || node === N.COUNTS) return String(node - N.NOTHING);
    if (node === N.UNKNOWN) return String(UNDECIDED);
    const only = this.walker.onlyChild(node);
    if (only !== N.UNKNOWN) return this.weight(only);
    const walk = `${this.write.walker}.weigh(${node})`;
    const { code } = this.walker;
    if (code[node] !== N.TEST) return walk;
    const id = this.write.id(code[node + N.SLOT]);
    const masks = this.masksOf(node);
    if (!masks) return `((key = ${this.write.child(node)} - ${N.NOTHING} | 0) >>> 1 === 0 ? key : ${walk})`;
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
