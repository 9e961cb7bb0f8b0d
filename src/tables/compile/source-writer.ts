import { maskOf, shiftOf, wordOf } from "../layout.js";
import * as N from "../nodes.js";
import { LEAF, SLEEP_HIGH, SLEEP_LOW, SOURCE } from "../records.js";
import type { Walker } from "./walker.js";

/**
 * Writes the small pieces of compiled code. In scope there are the state's words `w0`, `w1` and so on, the halves
 * `low` and `high` of its sleep set or else its position `source`, and the walker's `code`, `counts` and `successors`.
 */
export class SourceWriter {
  constructor(private readonly walker: Walker) {}

  words<T>(make: (word: number) => T): T[] {
    return Array.from({ length: this.walker.layout.words }, (_, word) => make(word));
  }

  /** What every compiled function is handed. */
  get parameters(): string {
    return `code, counts, ${this.walker.skipsCommuting ? "low, high" : "source"}, ${this.words((word) => `w${word}`).join()}`;
  }

  id(slot: number): string {
    const field = this.walker.layout.fields[slot];
    return `(w${wordOf(field)} >>> ${shiftOf(field)} & ${maskOf(field)})`;
  }

  /** What a test branches on; -1 if its view has no entry yet. */
  result(test: number): string {
    const { code } = this.walker;
    const id = this.id(code[test + N.SLOT]);
    return code[test + N.VIEW] === 0 ? id : `(${this.entry(code[test + N.VIEW], id)} - 1)`;
  }

  /** A map's entry for a key if it is in the map's array, or else 0. The source outlasts the array's growth. */
  entry(map: number | string, key: string): string {
    const word = (offset: number): string => `code[${typeof map === "number" ? map + offset : `${map} + ${offset}`}]`;
    return `(${key} < ${word(N.DENSE_LENGTH)} ? code[${word(N.DENSE)} + ${key}] : 0)`;
  }

  /**
   * Takes a step as the walker would, or does `otherwise` if a map lacks an entry. With `variable`, the step is
   * whichever one that holds at run time, and `leaf` is only an example of its write pattern.
   */
  step(leaf: number, otherwise: string, variable?: string): string {
    const { code, layout, keepsAll, skipsCommuting, successors } = this.walker;
    const ofLeaf = (offset: number): number | string =>
      variable ? `code[${variable} + ${offset}]` : code[leaf + offset];
    const ofFootprint = (offset: number): number | string =>
      variable ? `code[${ofLeaf(N.FOOTPRINT)} + ${offset}]` : code[code[leaf + N.FOOTPRINT] + offset];

    const kept = this.words(() => -1);
    const added = this.words(() => "");
    const lookUps: string[] = [];
    for (let write = N.WRITES; write < N.WRITES + 2 * code[leaf + N.WRITE_COUNT]; write += 2) {
      const [slot, id] = [code[leaf + write], ofLeaf(write + 1)];
      const isByMap = code[leaf + write + 1] < 0;
      if (isByMap) lookUps.push(`${this.entry(typeof id === "number" ? -id : `-${id}`, this.id(slot))} - 1`);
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
        ${record.map((word, at) => `data[end + ${at}] = ${word};`).join(" ")}
        successors.end = end + ${record.length};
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

  /** Returns, having only counted the step in `variable`, when another order of steps covers it. */
  unlessCovered(variable: string): string {
    if (!this.walker.skipsCommuting) return "";
    const covered = isCovered((offset) => `code[code[${variable} + ${N.FOOTPRINT}] + ${offset}]`);
    return `if (${covered}) { counts[code[${variable} + ${N.LABEL}]]++; return; }`;
  }
}

function isCovered(ofFootprint: (offset: number) => number | string): string {
  return `(low & ${ofFootprint(N.COVERED_BY)} | high & ${ofFootprint(N.COVERED_BY + 1)}) !== 0`;
}
