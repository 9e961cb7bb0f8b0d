import { maskOf, shiftOf, wordOf } from "../layout.js";
import * as N from "../nodes.js";
import { LEAF, SLEEP_HIGH, SLEEP_LOW, SOURCE } from "../records.js";
import type { Walker } from "./walker.js";

/** A word of the node that the variable `node` holds. With `| 0` the runtime checks no sum for overflow. */
export const wordOfNode = (offset: number): string => `code[node + ${offset} | 0]`;

/**
 * Writes the small pieces of compiled code. In scope there are the state's words `w0`, `w1` and so on, the halves
 * `low` and `high` of its sleep set, its position `source`, and the walker's `code`, `counts` and `successors`.
 */
export class SourceWriter {
  constructor(private readonly expanding: Walker) {}

  words<T>(make: (word: number) => T): T[] {
    return Array.from({ length: this.expanding.layout.words }, (_, word) => make(word));
  }

  /** A function that runs `body` for each state of a batch. */
  loop(body: string): string {
    return `(states, sleepSets, from, to) => {
      for (let source = from, key; source < to; source++) { ${this.load} ${body} }
    }`;
  }

  /**
   * The same for the states that a wide test does not rule out, with `node` where it leads. Which those are is hard to
   * predict, so a first loop lists them without a branch. `second` is an example of the test that nearly all meet next.
   */
  sievedLoop(test: number, second: number | undefined, body: string): string {
    return `(states, sleepSets, from, to) => {
      let kept = 0, key;
      for (let source = from; source < to; source++) {
        const ${this.loadWordFor(test)}, node = ${this.child(test)};
        sieved[kept] = source;
        sieved[kept + 1 | 0] = node;
        kept = kept + ((Math.clz32(node ^ ${N.NOTHING}) >>> 5) - 1 & 2) | 0;
      }
      ${second === undefined ? "" : this.passAll(second)}
      for (let at = 0; at < kept; at = at + 2 | 0) {
        const source = sieved[at];
        let node = sieved[at + 1 | 0] || ${test};
        ${this.load} ${body}
      }
    }`;
  }

  /** Takes the sieved states past their next test, if it has this one's shape. In so short a loop the cache misses overlap. */
  private passAll(test: number): string {
    return `for (let at = 0; at < kept; at = at + 2 | 0) {
      const source = sieved[at], node = sieved[at + 1 | 0], ${this.loadWordFor(test)};
      if (${wordOfNode(N.SHAPE)} === ${this.expanding.code[test + N.SHAPE]}) sieved[at + 1 | 0] = ${this.child(test, "node")} || node;
    }`;
  }

  private loadWordFor(test: number): string {
    const { code, layout } = this.expanding;
    return this.loadWord(wordOf(layout.fields[code[test + N.SLOT]]));
  }

  private get load(): string {
    const sleepSet = this.expanding.skipsCommuting
      ? "low = sleepSets[2 * source | 0], high = sleepSets[2 * source + 1 | 0]"
      : "low = 0, high = 0";
    return `const ${this.words((word) => this.loadWord(word)).join()}, ${sleepSet};`;
  }

  private loadWord(word: number): string {
    return `w${word} = states[source * ${this.expanding.layout.words} + ${word} | 0]`;
  }

  /** The walker, in this state. */
  get walker(): string {
    return `walker.enter(states, source * ${this.expanding.layout.words}, low, high, source)`;
  }

  id(slot: number): string {
    const field = this.expanding.layout.fields[slot];
    return `(w${wordOf(field)} >>> ${shiftOf(field)} & ${maskOf(field)})`;
  }

  /** What a test branches on; -1 if its view has no entry yet. */
  result(test: number, variable?: "node"): string {
    const { code } = this.expanding;
    const id = this.id(code[test + N.SLOT]);
    if (code[test + N.VIEW] === 0) return id;
    return `(${this.entry(variable ? wordOfNode(N.VIEW) : code[test + N.VIEW], id)} - 1 | 0)`;
  }

  /** Where a test leads, or UNKNOWN. With `variable`, `test` is only an example of the shape. It needs a variable `key`. */
  child(test: number, variable?: "node"): string {
    const edge = this.entry(variable ? `node + ${N.EDGES}` : test + N.EDGES, "key");
    return `((key = ${this.result(test, variable)}) < 0 ? ${N.UNKNOWN} : ${edge})`;
  }

  /** A map's entry for a key if it is in the map's array, or else 0. The source outlasts the array's growth. */
  entry(map: number | string, key: string): string {
    const word = (offset: number): string =>
      `code[${typeof map === "number" ? map + offset : `${map} + ${offset} | 0`}]`;
    return `(${key} < ${word(N.DENSE_LENGTH)} ? code[${word(N.DENSE)} + ${key} | 0] : 0)`;
  }

  /**
   * Takes a step as the walker would, or does `otherwise` if a map lacks an entry. With `variable`, the step is
   * whichever one that holds at run time, and `leaf` is only an example of its write pattern.
   */
  step(leaf: number, otherwise: string, variable?: "node"): string {
    const { code, layout, keepsAll, skipsCommuting, successors } = this.expanding;
    const ofLeaf = (offset: number): number | string => (variable ? wordOfNode(offset) : code[leaf + offset]);
    const ofFootprint = (offset: number): number | string =>
      variable ? wordOfFootprint(offset) : code[code[leaf + N.FOOTPRINT] + offset];

    const kept = this.words(() => -1);
    const added = this.words(() => "");
    const lookUps: string[] = [];
    for (let write = N.WRITES; write < N.WRITES + 2 * code[leaf + N.WRITE_COUNT]; write += 2) {
      const [slot, id] = [code[leaf + write], ofLeaf(write + 1)];
      const isByMap = code[leaf + write + 1] < 0;
      if (isByMap) lookUps.push(`${this.entry(typeof id === "number" ? -id : `0 - ${id}`, this.id(slot))} - 1 | 0`);
      const field = layout.fields[slot];
      kept[wordOf(field)] &= ~(maskOf(field) << shiftOf(field));
      added[wordOf(field)] += ` | ${isByMap ? `id${lookUps.length - 1}` : id} << ${shiftOf(field)}`;
    }

    const sleepSet = (half: string, at: number): string =>
      `${half} & ${ofFootprint(N.COMMUTES_WITH + at)} | ${ofFootprint(N.OWN_BIT + at)}`;
    const extras = new Array<number | string>(successors.extra).fill(0);
    if (skipsCommuting) [extras[SLEEP_LOW], extras[SLEEP_HIGH]] = ["low", "high"].map(sleepSet);
    if (keepsAll) [extras[SOURCE], extras[LEAF]] = ["source", variable ?? leaf];
    const record = [...this.words((word) => `n${word}`), ...extras];
    const count = `counts[${ofLeaf(N.LABEL)}]++;`;
    let source = `
      const ${this.words((word) => `n${word} = w${word} & ${kept[word]}${added[word]}`).join()};
      ${count}
      if (${keepsAll ? "true" : this.words((word) => `n${word} !== w${word}`).join(" || ")}) {
        const data = successors.reserve(${record.length}), end = successors.end;
        ${record.map((word, at) => `data[end + ${at} | 0] = ${word};`).join(" ")}
        successors.end = end + ${record.length} | 0;
      }`;
    if (lookUps.length > 0) {
      const ids = lookUps.map((_, at) => `id${at}`);
      const declared = ids.map((id, at) => `${id} = ${lookUps[at]}`).join();
      source = `const ${declared}; if ((${ids.join(" | ")}) < 0) ${otherwise} else { ${source} }`;
    }
    return skipsCommuting && !variable ? `if (${isCovered(ofFootprint)}) ${count} else { ${source} }` : source;
  }

  note(label: number | string): string {
    return `counts[${label}]++; walker.hasNoted = true;`;
  }

  /** Only counts the step in `node`, and does `then`, when another order of steps covers it. */
  ifCovered(then: string): string {
    if (!this.expanding.skipsCommuting) return "";
    return `if (${isCovered(wordOfFootprint)}) { counts[${wordOfNode(N.LABEL)}]++; ${then} }`;
  }
}

const wordOfFootprint = (offset: number): string => `code[${wordOfNode(N.FOOTPRINT)} + ${offset} | 0]`;

function isCovered(ofFootprint: (offset: number) => number | string): string {
  return `(low & ${ofFootprint(N.COVERED_BY)} | high & ${ofFootprint(N.COVERED_BY + 1)}) !== 0`;
}
