/** Random machines and clusters, as fast-check arbitraries. */
import fc from "fast-check";
import * as api from "../../../src/index.js";
import { clusterSource } from "./cluster.js";
import type { Dialect, Style } from "./code.js";
import { type Dials, TRIAL } from "./dials.js";
import { NODE_BUILT_INS, withHelpers } from "./helpers.js";
import { machineSource } from "./machine.js";
import { Tape } from "./tape.js";

/** Each part of a model has its own tape, so that shrinking can drop or simplify one and leave the rest alone. */
export interface Recipe {
  readonly dialect: Dialect;
  readonly isLive: boolean;
  readonly hasDials: boolean;
  readonly claims: Claims;
  readonly shape: Tape;
  readonly actions: readonly Tape[];
  readonly declarations: readonly Tape[];
  /** For a cluster's two roles, its ghost, and the dials. */
  readonly spares: readonly Tape[];
}

export interface RandomModel extends Dialect {
  /** The body of a function that returns the model, with the public API, `DIAL` and `GEAR` in scope. */
  readonly source: string;
}

const LONGEST_TAPE = 1000;

const tape = fc.tuple(fc.nat(LONGEST_TAPE), fc.noShrink(fc.integer()));

/** The fewest and the most actions that make a model of each size likely. */
const ACTIONS = {
  tiny: { machine: [2, 3], cluster: [1, 2] },
  small: { machine: [2, 3], cluster: [1, 2] },
  medium: { machine: [3, 7], cluster: [1, 3] },
  large: { machine: [2, 4], cluster: [1, 3] },
};

export type Kind = "machine" | "cluster";
/** The kinds of property: the basic ones, or deadlock, possibility, refinement, and liveness with steps, items and groups. */
export type Claims = "basic" | "further";
export type Size = keyof typeof ACTIONS;

export function randomModels(kind: Kind, size: Size = "medium", claims: Claims = "basic"): fc.Arbitrary<RandomModel> {
  const hasDials = size === "large";
  const tapes = (minLength: number, maxLength: number) => fc.array(tape, { minLength, maxLength });
  const parts = fc.record({
    style: fc.constantFrom<Style>("plain", "symmetric", "plain", "symmetric", "skewed"),
    readsOrder: fc.constantFrom(false, false, true),
    builtInOdds: hasDials ? fc.constantFrom(1e9, 20) : fc.constantFrom(20, 6, 3),
    isLive: fc.constantFrom(false, false, true),
    range: fc.constantFrom(2, 2, 3),
    shape: tape,
    actions: tapes(...ACTIONS[size][kind]),
    declarations: tapes(1, size === "medium" ? 4 : 2),
    spares: tapes(4, 4),
  });
  return fc.noBias(parts).map(({ isLive, range, shape, actions, declarations, spares, ...dialect }) => {
    const read = ([length, seed]) => new Tape(length, seed);
    const source = (kind === "machine" ? machineSource : clusterSource)({
      dialect,
      isLive: isLive && dialect.style !== "skewed",
      hasDials,
      claims,
      shape: read(shape),
      actions: actions.map(read),
      declarations: declarations.map(read),
      spares: spares.map(read),
    });
    return { ...dialect, source: `const K = ${range};\n${withHelpers(source)}` };
  });
}

const NAMES = Object.keys({ ...api, ...NODE_BUILT_INS, equal: undefined });

/** Compiles a model's source once. Each call of the result builds it afresh, with `library` in place of the API's own. */
export function compile({ source }: Pick<RandomModel, "source">) {
  const make = new Function("DIAL", "GEAR", ...NAMES, `"use strict";\n${source}`);
  return ({ dial, gear }: Dials = TRIAL, library = {}): api.Model =>
    make(dial, gear, ...NAMES.map((name) => library[name] ?? NODE_BUILT_INS[name] ?? api[name]));
}

/** The same model as the text of a spec file, which another thread can load. */
export function specSource({ source }: Pick<RandomModel, "source">): string {
  return `import * as api from "everyrun";
import * as util from "node:util";
import * as v8 from "node:v8";
const { ${NAMES.join(", ")} } = { ...api, ...util, ...v8 };
const [DIAL, GEAR] = [${TRIAL.dial}, ${TRIAL.gear}];
export default api.defineSpec({ name: "random", model() {\n${source}\n} });
`;
}

export function build(random: Pick<RandomModel, "source">): api.Model {
  return compile(random)();
}
