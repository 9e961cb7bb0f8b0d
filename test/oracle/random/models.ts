/** Random small machines and clusters, as fast-check arbitraries. */
import fc from "fast-check";
import * as api from "../../../src/index.js";
import { clusterSource } from "./cluster.js";
import type { Style } from "./code.js";
import { machineSource } from "./machine.js";
import { Tape } from "./tape.js";

/** Each part of a model has its own tape, so that shrinking can drop or simplify one and leave the rest alone. */
export interface Recipe {
  readonly style: Style;
  readonly isLive: boolean;
  readonly shape: Tape;
  readonly actions: readonly Tape[];
  readonly declarations: readonly Tape[];
  /** For a cluster's two roles and its ghost. */
  readonly spares: readonly Tape[];
}

export interface RandomModel {
  readonly style: Style;
  /** The body of a function that returns the model, with the public API in scope. */
  readonly source: string;
}

const PRELUDE = `const ODD = [0, -0, NaN, "0", undefined, null, 0n, false];
const fromSecondCall = () => { let calls = 0; return () => ++calls > 1; };
const fail = () => { throw new Error("planned"); };`;
const LONGEST_TAPE = 300;

/** A tape is a seed and a length: past its length it gives zeros, so a shorter one makes simpler code. */
const tape = fc.tuple(fc.nat(LONGEST_TAPE), fc.noShrink(fc.integer())).map(([length, seed]) => {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) | 0) >>> 12;
  return Array.from({ length }, next);
});

export function randomModels(kind: "machine" | "cluster"): fc.Arbitrary<RandomModel> {
  const tapes = (minLength: number, maxLength: number) => fc.array(tape, { minLength, maxLength });
  const parts = fc.record({
    style: fc.constantFrom<Style>("plain", "symmetric", "symmetric", "skewed"),
    isLive: fc.constantFrom(false, false, true),
    range: fc.constantFrom(2, 3),
    shape: tape,
    actions: tapes(1, kind === "machine" ? 7 : 3),
    declarations: tapes(1, 4),
    spares: tapes(3, 3),
  });
  return fc.noBias(parts).map(({ style, isLive, range, shape, actions, declarations, spares }) => {
    const read = (lists: number[][]) => lists.map((numbers) => new Tape(numbers));
    const source = (kind === "machine" ? machineSource : clusterSource)({
      style,
      isLive: isLive && style !== "skewed",
      shape: new Tape(shape),
      actions: read(actions),
      declarations: read(declarations),
      spares: read(spares),
    });
    return { style, source: `const K = ${range};\n${PRELUDE}\n${source}` };
  });
}

export function build({ source }: Pick<RandomModel, "source">): api.Model {
  return new Function(...Object.keys(api), `"use strict";\n${source}`)(...Object.values(api));
}
