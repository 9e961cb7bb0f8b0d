/** The canonicalizer's inner loops, unrolled for one layout. Only integers go into the source. */
import { compileFunction } from "node:vm";
import { type Layout, maskOf, shiftOf, wordOf } from "../layout.js";
import { DENSE } from "../nodes.js";

/** A slot, and a map that is full and dense over its ids. */
interface Tabled {
  readonly slot: number;
  readonly map: number;
}

/** Symmetry in integers. */
export interface SymmetryPlan {
  /**
   * For each symmetric node, how to exchange it with the next of its group. A slot's map gives the id, plus one, of
   * the renamed value in the slot's image.
   */
  readonly swaps: readonly (readonly (Tabled & { readonly image: number })[] | undefined)[];
  /** A slot's map leads to a hash for each node, which is 0 for all but `nodes`. */
  readonly signatures: readonly (Tabled & { readonly nodes: readonly number[] })[];
}

export interface SwapCode {
  /** The state at hand, by slot. */
  readonly ids: Int32Array;
  /** For each node, the sum of what the slots said about it when the state was loaded. */
  readonly signatures: Int32Array;
  load(states: Int32Array, start: number): void;
  store(states: Int32Array, start: number): void;
  /** Exchanges a node with the next. */
  swap(node: number): void;
  /** Whether that would change nothing. */
  areTwins(node: number): boolean;
}

export function swapCode(code: Int32Array, { words, fields, live }: Layout, plan: SymmetryPlan): SwapCode {
  const entry = ({ map }: Tabled, id: string): string => `code[code[${map + DENSE}] + ${id}]`;
  const renamed = (move: Tabled): string => `${entry(move, `ids[${move.slot}]`)} - 1`;
  const idOf = (slot: number): string =>
    `(states[start + ${wordOf(fields[slot])}] >>> ${shiftOf(fields[slot])} & ${maskOf(fields[slot])})`;

  const load = [
    ...Array.from(live, (slot) => `const id${slot} = ids[${slot}] = ${idOf(slot)};`),
    ...plan.signatures.map(
      (part) => `const at${part.slot} = ${entry(part, fields[part.slot] ? `id${part.slot}` : "0")};`,
    ),
    ...plan.swaps.map((_, node) => {
      const parts = plan.signatures.filter(({ nodes }) => nodes.includes(node));
      return `sum = 0; ${parts.map(({ slot }) => `sum = sum + code[at${slot} + ${node}] | 0;`).join(" ")} signatures[${node}] = sum;`;
    }),
  ];
  const store = Array.from({ length: words }, (_, word) => {
    const parts = [...live]
      .filter((slot) => wordOf(fields[slot]) === word)
      .map((slot) => `ids[${slot}] << ${shiftOf(fields[slot])}`);
    return `states[start + ${word}] = ${[0, ...parts].join(" | ")};`;
  });
  const byNode = (body: (moves: NonNullable<SymmetryPlan["swaps"][number]>) => string): string =>
    `switch (node) { ${plan.swaps.map((moves, node) => (moves ? `case ${node}: { ${body(moves)} }` : "")).join("\n")} }`;
  const swap = byNode((moves) => {
    const reads = moves.map((move) => `const id${move.image} = ${renamed(move)};`);
    return `${reads.join(" ")} ${moves.map(({ image }) => `ids[${image}] = id${image};`).join(" ")} return;`;
  });
  const areTwins = byNode(
    (moves) => `return ${[...moves.map((move) => `${renamed(move)} === ids[${move.image}]`), true].join(" && ")};`,
  );

  const source = `return {
    ids,
    signatures,
    load(states, start) { let sum; ${load.join("\n")} },
    store(states, start) { ${store.join("\n")} },
    swap(node) { ${swap} },
    areTwins(node) { ${areTwins} },
  };`;
  const arrays = [new Int32Array(fields.length), new Int32Array(plan.swaps.length)];
  return compileFunction(source, ["code", "ids", "signatures"])(code, ...arrays) as SwapCode;
}
