/**
 * Turns the tops of the trees into JavaScript with the layout and the small tables as constants. Whatever is large,
 * or not yet learned, is left to the walker. Only integers go into the source: no text from a spec does.
 */
import { maskOf, shiftOf, widthOf, wordOf } from "./layout.js";
import { likelyLayers } from "./likely-layers.js";
import * as N from "./nodes.js";
import { UNDECIDED, type Walker } from "./walker.js";

export type Program = (states: Int32Array, recent: Int32Array, from: number, to: number) => void;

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

  constructor(private readonly walker: Walker) {}

  compile(roots: readonly number[]): Program {
    const bodies = [""];
    for (const root of roots) {
      if (bodies[bodies.length - 1].length > CHARACTERS_PER_FUNCTION) bodies.push("");
      this.budget = NODES_PER_RULE;
      this.variables = 0;
      const body = this.statement(root, this.walker.code[root], `code[${root}]`);
      if (body !== "") bodies[bodies.length - 1] += `{ ${body} }\n`;
    }
    const words = this.words((word) => `w${word}`).join();
    const parameters = `code, counts, low, high, ${words}`;
    const parts = bodies.map((body) => this.instantiate(`return (${parameters}) => { ${body} };`));
    const size = this.walker.layout.words;
    const loop = `
      const ${parts.map((_, part) => `part${part} = parts[${part}]`).join()};
      return (states, recent, from, to) => {
        const { code, counts } = walker;
        for (let source = from; source < to; source++) {
          const low = recent[2 * source], high = ${this.walker.skipsCommuting ? "recent[2 * source + 1]" : "source"};
          const ${this.words((word) => `w${word} = states[source * ${size} + ${word}]`).join()};
          walker.enter(states, source * ${size}, low, high);
          ${parts.map((_, part) => `part${part}(${parameters});`).join("\n")}
        }
      };`;
    return this.instantiate(loop, parts, bodies.join()) as Program;
  }

  private instantiate(source: string, parts: unknown[] = [], context = ""): unknown {
    if (!this.functions.has(source + context)) {
      const make = new Function("walker", "successors", "parts", source);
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
    if (code[node] === N.STEP) return this.step(node, walk);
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
    const { code, skipsCommuting } = this.walker;
    const lines = [`let ${node} = ${test}, key, next;`];
    for (const [layer, { slot, view }] of likelyLayers(code, test).entries()) {
      const id = this.id(slot);
      const key = view === 0 ? id : `${this.entry(view, id)} - 1`;
      const edges = `${node} + ${N.EDGES}`;
      const step = `
        key = ${key};
        if (key >= 0 && key < code[${edges} + ${N.DENSE_LENGTH}] && (next = code[code[${edges}] + key]) !== 0) ${node} = next;`;
      const isExpected = `code[${node}] === ${N.TEST} && code[${node} + ${N.SLOT}] === ${slot} && code[${node} + ${N.VIEW}] === ${view}`;
      lines.push(layer === 0 ? step : `if (${isExpected}) { ${step} }`);
    }
    const covers = `code[${node} + ${N.FOOTPRINT}] + ${N.COVERED_BY}`;
    const isCovered = `code[${node}] === ${N.STEP} && (low & code[${covers}] | high & code[${covers} + 1]) !== 0`;
    const skip = skipsCommuting ? `if (${isCovered}) counts[code[${node} + ${N.TALLY}]]++; else ` : "";
    lines.push(`if (${node} !== ${N.NOTHING}) { ${skip}walker.visit(${cell}, ${node}); }`);
    const unlessInitial = this.childFor(test, 0) === N.NOTHING ? `if (${this.id(code[test + N.SLOT])} !== 0) ` : "";
    return `${unlessInitial}{ ${lines.join("\n")} }`;
  }

  /** A map's entry for a key, from its array as that is now; 0 for any other. */
  private entry(map: number, key: string): string {
    const { code } = this.walker;
    return `(${key} < ${code[map + N.DENSE_LENGTH]} ? code[${code[map + N.DENSE]} + ${key}] : 0)`;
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
    const id = this.id(code[node + N.SLOT]);
    const masks = this.masksOf(node);
    if (!masks) {
      const view = code[node + N.VIEW];
      const known = N.entriesOf(code, node + N.EDGES).filter(([, child]) => child === N.NOTHING);
      if (view === 0 || known.length === 0 || known.length > MOST_CASES) return walk;
      const results = known.reduce((mask, [result]) => (result < 30 ? mask | (2 << result) : mask), 0);
      return `((${results} >>> Math.min(31, ${this.entry(view, id)})) & 1 ? 0 : ${walk})`;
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
      return { subject: this.id(code[node + N.SLOT]), arms };
    }
    if (code[node + N.EDGES + N.MAP_COUNT] > MOST_CASES) return undefined;
    const edges = N.entriesOf(code, node + N.EDGES).sort(([, left], [, right]) => left - right);
    if (code[node] === N.TEST) {
      const [id, view] = [this.id(code[node + N.SLOT]), code[node + N.VIEW]];
      const arms = edges.map(([result, child]) => ({ condition: `${value} === ${result}`, child }));
      return { subject: view === 0 ? id : `${this.entry(view, id)} - 1`, arms };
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
      const child = this.childFor(test, id);
      if (child !== N.UNKNOWN) masks.set(child, (masks.get(child) ?? 0) | (1 << id));
    }
    return new Map([...masks].sort(([left], [right]) => left - right));
  }

  /** Where a test of a slot without bits always leads. */
  private onlyChild(node: number): number {
    const { code, layout } = this.walker;
    const isConstant = code[node] === N.TEST && widthOf(layout.fields[code[node + N.SLOT]]) === 0;
    return isConstant ? this.childFor(node, 0) : N.UNKNOWN;
  }

  private childFor(test: number, id: number): number {
    const { code } = this.walker;
    const view = code[test + N.VIEW];
    const result = view === 0 ? id : N.lookUp(code, view, id) - 1;
    return result < 0 ? N.UNKNOWN : N.lookUp(code, test + N.EDGES, result);
  }

  private step(leaf: number, walk: string): string {
    const { code, layout, keepsAll, skipsCommuting } = this.walker;
    const kept = this.words(() => -1);
    const added = this.words(() => "");
    const lookUps: string[] = [];
    for (let write = 0; write < code[leaf + N.WRITE_COUNT]; write++) {
      const [slot, id] = code.subarray(leaf + N.WRITES + 2 * write);
      const field = layout.fields[slot];
      kept[wordOf(field)] &= ~(maskOf(field) << shiftOf(field));
      if (id < 0) lookUps.push(`${this.entry(-id, this.id(slot))} - 1`);
      added[wordOf(field)] += id < 0 ? ` | id${lookUps.length - 1} << ${shiftOf(field)}` : ` | ${id << shiftOf(field)}`;
    }
    const masks = code.subarray(code[leaf + N.FOOTPRINT]);
    const recent = ["low", "high"].map(
      (half, at) => `${half} & ${masks[N.COMMUTES_WITH + at]} | ${masks[N.OWN_BIT + at]}`,
    );
    const extras = skipsCommuting ? recent : [leaf, "high"];
    const count = `counts[${code[leaf + N.TALLY]}]++;`;
    const moves = keepsAll ? "true" : this.words((word) => `n${word} !== w${word}`).join(" || ");
    let body = `
      const ${this.words((word) => `n${word} = w${word} & ${kept[word]}${added[word]}`).join()};
      ${count}
      if (${moves}) {
        const data = successors.reserve(${layout.words + 2}), end = successors.end;
        ${this.words((word) => `data[end + ${word}] = n${word};`).join(" ")}
        data[end + ${layout.words}] = ${extras[0]}; data[end + ${layout.words + 1}] = ${extras[1]};
        successors.end = end + ${layout.words + 2};
      }`;
    if (lookUps.length > 0) {
      const ids = lookUps.map((_, at) => `id${at}`);
      body = `const ${ids.map((id, at) => `${id} = ${lookUps[at]}`).join()}; if ((${ids.join(" | ")}) < 0) ${walk} else { ${body} }`;
    }
    if (!skipsCommuting) return body;
    return `if ((low & ${masks[N.COVERED_BY]} | high & ${masks[N.COVERED_BY + 1]}) !== 0) ${count} else { ${body} }`;
  }

  private id(slot: number): string {
    const field = this.walker.layout.fields[slot];
    return `(w${wordOf(field)} >>> ${shiftOf(field)} & ${maskOf(field)})`;
  }

  private words<T>(make: (word: number) => T): T[] {
    return Array.from({ length: this.walker.layout.words }, (_, word) => make(word));
  }
}
