import assert from "node:assert/strict";
import type { Exploration } from "../../src/checkers/exploration.js";
import { compare, type Comparison } from "./compare.js";
import { exploreNaively } from "./naive/explore.js";

const TUNINGS = [
  {},
  { compileAfter: 0, skipCommuting: true },
  { compileAfter: 5, skipCommuting: false, freeLeaves: 2, reactions: false },
  { freeLeaves: 0 },
];

/** Explores a model with and without tables and compiled code, holding each result against the naive explorer's. */
export async function exploreEveryWay(model, comparison: Comparison = {}): Promise<Exploration> {
  const naive = exploreNaively(model);
  const results = [];
  for (const tuning of TUNINGS) results.push(await compare(model, naive, { ...comparison, tuning }));
  for (const result of results) assert.deepEqual(result.findings, results[0].findings);
  return results[0];
}

/** The verdict of each property, with the length of its counterexample if it has one: "violated in 2". */
export function verdictsOf({ findings }: Exploration): Record<string, string> {
  return Object.fromEntries(
    findings.map(({ name, verdict, route }) => [name, route ? `${verdict} in ${route.moves.length}` : verdict]),
  );
}
