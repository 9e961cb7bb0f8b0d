/** The canonicalizer's inner loops, unrolled for one layout. Only integers go into the source. */
import { compileFunction } from "node:vm";
import { type Layout, maskOf, shiftOf, wordOf } from "../layout.js";
import { DENSE, DENSE_LENGTH, mapEntry } from "../nodes.js";
import { CELL, NO_REPRESENTATIVE, type Records } from "../records.js";
import { Canonicalizer, type Permutable } from "./canonicalizer.js";
import { OrbitTooLarge } from "./image.js";

/**
 * A row in `code` stands for one value of one slot. It holds the value's id plus one, then for each node a hash of what
 * the value says about it, then for each swap the row of its image. An id or an image is 0 until it is needed.
 */
export const ROW_ID = 0;
export const ROW_SIGNATURES = 1;
export const rowImages = (nodes: number): number => ROW_SIGNATURES + nodes;

type Moves = readonly (readonly [part: number, image: number])[];

/** Symmetry in integers. */
export interface SymmetryPlan {
  /** The slots that a swap may change, each with its map from ids to rows and the nodes that it may say something about. */
  readonly parts: readonly { readonly slot: number; readonly rows: number; readonly nodes: readonly number[] }[];
  /** For each node, the parts that exchanging it with the next of its group moves, and where to. */
  readonly swaps: readonly (Moves | undefined)[];
}

interface SwapCode extends Permutable {
  load(states: Int32Array, start: number): void;
  store(states: Int32Array, start: number): void;
}

/** Thrown by generated code that lacks a row, before it has changed the packed state. */
const MISS = Symbol("miss");

/** Finds representatives on packed states, with no user code and on any thread. */
export class PackedCanonicalizer {
  private readonly state: SwapCode;
  private readonly canonicalizer: Canonicalizer;

  constructor(code: Int32Array, layout: Layout, plan: SymmetryPlan) {
    this.state = swapCode(code, layout, plan);
    const mayTrade = Uint8Array.from(plan.swaps, (swap) => (swap ? 1 : 0));
    this.canonicalizer = new Canonicalizer(this.state, mayTrade);
  }

  /** Replaces each successor from `first` on with its representative, or moves it to the misses if the rows do not reach that far. */
  apply(successors: Records, first: number, misses: Records): void {
    const { state, canonicalizer } = this;
    const { data, stride } = successors;
    for (let record = first * stride; record < successors.end;) {
      try {
        state.load(data, record);
        if (canonicalizer.apply()) state.store(data, record);
        record += stride;
      } catch (thrown) {
        // Only the thread that resolves misses can give up symmetry, and it will try the same orders.
        if (thrown !== MISS && !(thrown instanceof OrbitTooLarge)) throw thrown;
        misses.reserve(misses.stride).set(data.subarray(record, record + stride), misses.end);
        misses.data[misses.end + stride - successors.extra + CELL] = NO_REPRESENTATIVE;
        misses.end += misses.stride;
        successors.end -= stride;
        data.copyWithin(record, successors.end, successors.end + stride);
      }
    }
  }
}

function swapCode(code: Int32Array, { words, fields }: Layout, { parts, swaps }: SymmetryPlan): SwapCode {
  const fieldOf = (part: number): number => fields[parts[part].slot] ?? 0;
  const missIf = (conditions: readonly string[]): string => `if (${[...conditions, false].join(" || ")}) throw MISS;`;

  const load = [
    ...parts.map(({ rows: map }, part) => {
      const field = fieldOf(part);
      const id = `(states[start + ${wordOf(field)}] >>> ${shiftOf(field)} & ${maskOf(field)})`;
      // An array with room for every id of the layout does not move.
      const isFixed = code[map + DENSE_LENGTH] > maskOf(field);
      const row = isFixed ? `code[${code[map + DENSE]} + ${id}]` : `mapEntry(code, ${map}, ${id})`;
      return `const row${part} = rows[${part}] = ${row};`;
    }),
    missIf(parts.map((_, part) => `row${part} === 0`)),
    ...swaps.map((_, node) => {
      const hashes = parts.flatMap(({ nodes }, part) =>
        nodes.includes(node) ? `sum = sum + code[row${part} + ${ROW_SIGNATURES + node}] | 0;` : [],
      );
      return `sum = 0; ${hashes.join(" ")} signatures[${node}] = sum;`;
    }),
  ];
  const store = [
    ...parts.map((_, part) => `const id${part} = code[rows[${part}] + ${ROW_ID}] - 1;`),
    // An id may be newer than the layout.
    missIf(parts.map((_, part) => `(id${part} & ${~maskOf(fieldOf(part))}) !== 0`)),
    ...Array.from({ length: words }, (_, word) => {
      const inWord = [...parts.keys()].filter((part) => fieldOf(part) !== 0 && wordOf(fieldOf(part)) === word);
      const kept = inWord.reduce((mask, part) => mask & ~(maskOf(fieldOf(part)) << shiftOf(fieldOf(part))), -1);
      const ids = inWord.map((part) => ` | id${part} << ${shiftOf(fieldOf(part))}`);
      return `states[start + ${word}] = states[start + ${word}] & ${kept}${ids.join("")};`;
    }),
  ];
  const imageOf = (part: number, node: number): string => `code[rows[${part}] + ${rowImages(swaps.length) + node}]`;
  const byNode = (body: (moves: Moves, node: number) => string): string[] =>
    swaps.flatMap((moves, node) => (moves ? body(moves, node) : []));
  const readImages = (moves: Moves, node: number): string =>
    moves.map(([part, image]) => `const row${image} = ${imageOf(part, node)};`).join(" ") +
    missIf(moves.map(([, image]) => `row${image} === 0`));
  const allStay = (moves: Moves, rowOf: (move: Moves[number]) => string): string =>
    [...moves.map((move) => `${rowOf(move)} === rows[${move[1]}]`), true].join(" && ");
  const swap = byNode((moves, node) => {
    const writes = moves.map(([, image]) => `rows[${image}] = row${image};`);
    return `case ${node}: { ${readImages(moves, node)} ${writes.join(" ")} return; }`;
  });
  const areTwins = byNode(
    (moves, node) =>
      `case ${node}: { ${readImages(moves, node)} return ${allStay(moves, ([, image]) => `row${image}`)}; }`,
  );
  const tiesAreTwins = byNode(
    (moves, node) =>
      `(signatures[${node}] !== signatures[${node + 1}] || ${allStay(moves, ([part]) => imageOf(part, node))})`,
  );

  const source = `return {
    rows,
    signatures,
    load(states, start) { let sum; ${load.join("\n")} },
    store(states, start) { ${store.join("\n")} },
    swap(node) { switch (node) { ${swap.join("\n")} } },
    areTwins(node) { switch (node) { ${areTwins.join("\n")} } },
    tiesAreTwins() { return ${tiesAreTwins.join(" && ")}; },
  };`;
  const build = compileFunction(source, ["code", "mapEntry", "MISS", "rows", "signatures"]);
  return build(code, mapEntry, MISS, new Int32Array(parts.length), new Int32Array(swaps.length)) as SwapCode;
}
