/** Runs a model through the real explorer, and throws at the first thing that the naive one disagrees with. */
import assert from "node:assert/strict";
import { explore } from "../../src/checkers/auto/explore.js";
import type { Exploration, ExploreOptions } from "../../src/checkers/exploration.js";
import { START, take } from "../../src/model/concrete.js";
import type { NaiveResult } from "./naive/explore.js";
import { hasNoStepLeft } from "./naive/vacuity.js";
import { fairnesses, keepsOrder, lowered, referenceFor, rightFindings } from "./order.js";
import { checkCounterexample, follow } from "./routes.js";

/** A search that never ends is a disagreement too. */
const ENDLESS_SECONDS = 240;
const MAYBE_ENDLESS_SECONDS = 10;

export interface Comparison extends ExploreOptions {
  /** The model says that it is symmetric and may not be: a refusal is as good as the right verdicts. */
  readonly mayBeAsymmetric?: boolean;
  /** The level at which the other threads come in. */
  readonly threadsJoinAt?: number;
  readonly explorer?: typeof explore;
}

export function isRefusedAsAsymmetric({ failure }: Exploration): boolean {
  return /symmetric/i.test(failure?.error.message ?? "");
}

/** A `workers` option that holds the threads back until a level. With `threadsFrom` at 0 it is asked once on each. */
export function joiningAt(level: number, threads: number): () => number {
  let asked = 0;
  return () => (asked++ < level ? 1 : threads);
}

export async function compare(model, exact: NaiveResult, comparison: Comparison = {}): Promise<Exploration> {
  const { mayBeAsymmetric, threadsJoinAt = 0, workers: threads = 1, explorer = explore, ...options } = comparison;
  const workers = joiningAt(threadsJoinAt, threads as number);
  // The naive explorer stops at a throw, so the model may be unbounded, and saturation may never leave such a part.
  const mayBeEndless = options.strategy === "symbolic" && exact.graph.thrown !== undefined;
  const timeoutSeconds = mayBeEndless ? MAYBE_ENDLESS_SECONDS : ENDLESS_SECONDS;
  const real = await explorer(model, { keepGoing: true, workers, timeoutSeconds, ...options });
  if (mayBeAsymmetric && isRefusedAsAsymmetric(real)) return real;
  const naive = referenceFor(model, exact);
  const stoppedEarly =
    (options.keepGoing === false && real.stoppedBy === "violation") ||
    real.stoppedBy === "decided" ||
    (real.stoppedBy === "max-depth" && real.depth === options.maxDepth);
  if (naive.graph.thrown) {
    if (mayBeEndless && real.stoppedBy === "timeout") checkNothingHolds(naive, real);
    else if (!stoppedEarly) checkThrow(model, naive, real);
    return real;
  }
  if (stoppedEarly) assert.ifError(real.failure?.error);
  else checkEnding(model, naive, real);
  if (!stoppedEarly && !(mayBeAsymmetric && real.symmetry)) checkCounts(model, naive, real);
  checkFindings(model, naive, real, stoppedEarly || real.failure !== undefined);
  if (real.stoppedBy === "max-depth") checkDepthLimit(naive, real);
  return real;
}

function checkNothingHolds(naive: NaiveResult, real: Exploration): void {
  const isWitness = (name: string) => naive.model.declared.properties[name].kind === "sometimes";
  assert.ok(!real.findings.some(({ name, verdict }) => verdict === "holds" && !isWitness(name)));
}

function checkThrow(model, naive: NaiveResult, real: Exploration): void {
  const { error, depth } = naive.graph.thrown;
  assert.ok(real.failure?.error.message.includes(error.message), `it reports ${error}`);
  checkNothingHolds(naive, real);
  const { route } = real.failure;
  if (depth < 0) return assert.equal(route, undefined, "no run leads to a throw at the start");
  if (real.strategy !== "bfs") return checkLongerThrow(model, route, error.message);
  // The last move is the one that throws.
  assert.equal(route?.moves.length, depth + 1, "steps up to the throw");
  follow(model, naive, { ...route, moves: route.moves.slice(0, -1) });
}

/** The naive explorer stops at the nearest throw, so a longer way is held against the handlers alone. */
function checkLongerThrow(model, { start, moves }, message: string): void {
  const system = lowered(model);
  let taken = take(system, [], { rule: START, choices: start });
  for (const move of moves) {
    assert.ok(taken.step, "the way to a throw is a run");
    taken = take(system, taken.state, move);
  }
  assert.ok(taken.error?.message.includes(message), "the last move throws");
}

/** A search that ran to its end fails only if it tested nothing, or could not judge a property. */
function checkEnding(model, naive: NaiveResult, { failure, stoppedBy }: Exploration): void {
  const isOrderKept = keepsOrder(model);
  const message = failure?.error.message ?? "no failure";
  const isExpected = (pattern: RegExp, readings: boolean[]) => {
    if (readings.every(Boolean)) assert.match(message, pattern);
    return readings.some(Boolean) && pattern.test(message);
  };
  const areStuck = fairnesses(naive, isOrderKept).map(({ isChange }) => hasNoStepLeft(naive.graph, isChange));
  if (isExpected(/Nothing was tested/, areStuck)) return;
  const areUnjudged = (exact) => rightFindings(naive, exact, isOrderKept).map(({ verdict }) => verdict === "unjudged");
  if (naive.findings.some((exact) => isExpected(/never judged/, areUnjudged(exact)))) return;
  assert.ifError(failure?.error);
  assert.equal(stoppedBy, undefined);
}

function checkCounts(model, naive: NaiveResult, real: Exploration): void {
  const { symmetry } = real;
  if (keepsOrder(model) && naive.hasReorderings) {
    const [least, most] = [false, true].map((inOrder) => naive.classes({ inOrder, symmetry }).length);
    return assert.ok(least <= real.states && real.states <= most, `${real.states} states, not ${least} to ${most}`);
  }
  const counted = symmetry ? naive.orderless.classes({ symmetry }) : naive.orderless.graph.vertices;
  const fired = tally(counted, "edges", "action");
  const transitions = Object.values(fired).reduce((sum, count) => sum + count, 0);
  assert.deepEqual(
    { states: real.states, depth: real.depth, transitions: real.transitions, fired: withoutZeros(real.fired) },
    {
      states: counted.length,
      depth: { bfs: counted.at(-1).depth, guided: Math.max(real.depth, counted.at(-1).depth) }[real.strategy],
      transitions,
      fired,
    },
  );
  // Which bound cuts a step first, and after how many choices, may differ within an orbit.
  if (symmetry) return;
  const cuts = Object.entries(withoutZeros(real.cuts)).map(([bound, n]) => [
    bound.replace(/^at most .* link$/, "capacity").replace(/^at most .* flight$/, "maxInFlight"),
    n,
  ]);
  assert.deepEqual(Object.fromEntries(cuts), tally([...counted, { cuts: naive.graph.cutAtStart }], "cuts", "bound"));
}

function checkFindings(model, naive: NaiveResult, real: Exploration, mayBeUndecided: boolean): void {
  assert.deepEqual(
    real.findings.map((finding) => finding.name),
    naive.findings.map((finding) => finding.name),
  );
  const isOrderKept = keepsOrder(model);
  real.findings.forEach(({ name, verdict, route, mayBeLonger }, at) => {
    if (mayBeUndecided && verdict === "undecided") return;
    const right = rightFindings(naive, naive.findings[at], isOrderKept).filter((it) => it.verdict === verdict);
    assert.ok(right.length > 0, `${name} is ${verdict}, and naively is not`);
    if (verdict !== "violated" || right[0].kind === "sometimes") return;
    assert.ok(route, `${name} has a counterexample`);
    const [least = 0, steps, most = Infinity] = [right[0].steps, route.moves.length, right.at(-1).steps];
    assert.ok(least <= steps && (steps <= most || mayBeLonger), `${steps} steps break ${name}, and naively ${most}`);
    checkCounterexample(model, naive, name, route);
  });
  if (real.stoppedBy === "violation") assert.ok(real.findings.some((finding) => finding.verdict === "violated"));
}

function checkDepthLimit(naive: NaiveResult, real: Exploration): void {
  naive.findings.forEach(({ name, kind, steps }, at) => {
    const isWithinReach = kind !== "atQuiescence" && steps + Number(kind === "noDeadlock") <= real.depth;
    if (isWithinReach) assert.equal(real.findings[at].verdict, "violated", `${name} is broken within the depth`);
  });
}

/** How often each value of one field occurs in one list of the vertices. */
function tally(vertices, list: string, field: string): Record<string, number> {
  const counts = new Map();
  for (const vertex of vertices) for (const it of vertex[list]) counts.set(it[field], (counts.get(it[field]) ?? 0) + 1);
  return Object.fromEntries(counts);
}

function withoutZeros(counts: Readonly<Record<string, number>>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}
