/** Runs a model through both explorers, and throws at the first thing that they disagree on. */
import assert from "node:assert/strict";
import type { Exploration, ExploreOptions } from "../../src/checkers/exploration.js";
import { explore } from "../../src/checkers/bfs/explore.js";
import { type NaiveResult, symmetryClasses } from "./naive/explore.js";
import { hasNoStepLeft } from "./naive/vacuity.js";
import { checkCounterexample, follow } from "./routes.js";

export interface Comparison extends ExploreOptions {
  /** The model says that it is symmetric and may not be: a refusal is as good as the right verdicts. */
  readonly mayBeAsymmetric?: boolean;
  /** The level at which the other threads come in. */
  readonly threadsJoinAt?: number;
}

export function isRefusedAsAsymmetric({ failure }: Exploration): boolean {
  return /symmetric/i.test(failure?.error.message ?? "");
}

/** A `workers` option that holds the threads back until a level. With `threadsFrom` at 0 it is asked once on each. */
export function joiningAt(level: number, threads: number): () => number {
  let asked = 0;
  return () => (asked++ < level ? 1 : threads);
}

export async function compare(model, naive: NaiveResult, comparison: Comparison = {}): Promise<Exploration> {
  const { mayBeAsymmetric, threadsJoinAt = 0, workers: threads = 1, ...options } = comparison;
  const workers = joiningAt(threadsJoinAt, threads as number);
  const real = await explore(model, { keepGoing: true, workers, maxDepth: naive.stoppedAt, ...options });
  if (mayBeAsymmetric && isRefusedAsAsymmetric(real)) return real;
  const stoppedEarly = options.keepGoing === false && real.stoppedBy === "violation";
  if (naive.thrown) {
    if (!stoppedEarly) checkThrow(model, naive, real);
    return real;
  }
  if (!stoppedEarly && naive.stoppedAt === undefined && hasNoStepLeft(naive.vertices, naive.removed)) {
    assert.match(real.failure?.error.message ?? "no failure", /Nothing was tested/);
  } else if (!stoppedEarly && naive.findings.some((finding) => finding.verdict === "unjudged")) {
    assert.match(real.failure?.error.message ?? "no failure", /never judged/);
  } else {
    assert.ifError(real.failure?.error);
    if (!stoppedEarly) assert.equal(real.stoppedBy, naive.stoppedAt === undefined ? undefined : "max-depth");
  }
  if (!stoppedEarly && !(mayBeAsymmetric && real.symmetry)) checkCounts(naive, real);
  checkFindings(model, naive, real, stoppedEarly || real.failure !== undefined);
  return real;
}

function checkThrow(model, naive: NaiveResult, real: Exploration): void {
  assert.ok(real.failure?.error.message.includes(naive.thrown.error.message), `it reports ${naive.thrown.error}`);
  assert.ok(!real.findings.some(({ name, verdict }) => verdict === "holds" && !isWitness(model, name)));
  const { route } = real.failure;
  if (naive.thrown.depth < 0) return assert.equal(route, undefined, "no run leads to a throw at the start");
  // The last move is the one that throws.
  assert.equal(route?.moves.length, naive.thrown.depth + 1, "steps up to the throw");
  follow(model, naive, { ...route, moves: route.moves.slice(0, -1) });
}

function isWitness(model, name: string): boolean {
  return model.declared.properties[name].kind === "sometimes";
}

function checkCounts(naive: NaiveResult, real: Exploration): void {
  const counted = real.symmetry ? symmetryClasses(naive) : naive.vertices;
  const steps = counted.flatMap((vertex) => vertex.edges.map((edge) => edge.action));
  assert.deepEqual(
    { states: real.states, depth: real.depth, transitions: real.transitions, fired: withoutZeros(real.fired) },
    { states: counted.length, depth: naive.depth, transitions: steps.length, fired: tally(steps) },
  );
  // Which bound cuts a step first, and after how many choices, may differ between mirror images.
  if (real.symmetry) return;
  const cuts = Object.entries(withoutZeros(real.cuts)).map(([bound, n]) => [
    bound.replace(/^at most .*/, "capacity"),
    n,
  ]);
  const bounds = counted.flatMap((vertex) => vertex.cuts.map((cut) => cut.bound));
  assert.deepEqual(Object.fromEntries(cuts), tally([...naive.cutAtStart, ...bounds]));
}

function checkFindings(model, naive: NaiveResult, real: Exploration, mayBeUndecided: boolean): void {
  assert.deepEqual(
    real.findings.map((finding) => finding.name),
    naive.findings.map((finding) => finding.name),
  );
  real.findings.forEach(({ name, verdict, route }, at) => {
    const expected = naive.findings[at];
    if (mayBeUndecided && verdict === "undecided") return;
    assert.equal(verdict, expected.verdict, `${name} is ${verdict}, and naively ${expected.verdict}`);
    if (verdict !== "violated" || expected.kind === "sometimes") return;
    assert.ok(route, `${name} has a counterexample`);
    if (expected.steps !== undefined) assert.equal(route.moves.length, expected.steps, `steps that break ${name}`);
    checkCounterexample(model, naive, name, route);
  });
  if (real.stoppedBy === "violation") assert.ok(real.findings.some((finding) => finding.verdict === "violated"));
}

function tally(names: readonly string[]): Record<string, number> {
  const counts = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function withoutZeros(counts: Readonly<Record<string, number>>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}
