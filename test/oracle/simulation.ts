/** Holds a simulation against the naive explorer. It may miss a violation, but what it reports must be real. */
import assert from "node:assert/strict";
import type { RandomWalkOptions } from "../../src/checkers/random/random-walks.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";
import type { NaiveResult } from "./naive/explore.js";
import { keepsOrder, referenceFor, rightFindings } from "./order.js";
import { checkCounterexample } from "./routes.js";

export async function compareSimulation(model, exact: NaiveResult, options: RandomWalkOptions) {
  const real = await simulateModel(model, options);
  const naive = referenceFor(model, exact);
  if (naive.graph.thrown) return real;
  // A simulation knows only its own steps and those out of the initial states.
  const isStuck = (from) => from.depth > 0 || from.edges.every(({ rule, to }) => rule.isFault || !isChange(from, to));
  const isChange = (from, to) => naive.contentsOf(from) !== naive.contentsOf(to);
  const isExcused = /Nothing was tested/.test(real.failure?.error.message) && naive.graph.vertices.every(isStuck);
  if (!isExcused) assert.ifError(real.failure?.error);
  real.findings.forEach(({ name, verdict, route }, at) => {
    if (verdict === "undecided") return;
    const expected = naive.findings[at];
    const isRight = rightFindings(naive, expected, keepsOrder(model)).some((right) => right.verdict === verdict);
    assert(isRight, `${name} is ${verdict} in simulation`);
    assert.equal(verdict === "holds", expected.kind === "sometimes", "a simulation can only witness or refute");
    if (verdict === "violated") checkCounterexample(model, naive, name, route);
  });
  const possible = new Set(naive.graph.vertices.flatMap(({ edges }) => edges.map(({ action }) => action)));
  const impossible = Object.keys(real.fired).filter((action) => real.fired[action] > 0 && !possible.has(action));
  assert.deepEqual(impossible, [], "a simulation takes only steps that there are");
  return real;
}
