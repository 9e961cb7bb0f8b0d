/** Runs a trace's steps on a model, matching each by what happened in it. */
import { meets, type Route, START, type Successor, successors, successorsBy, untilSettled } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System, SystemProperty } from "../model/system.js";
import { changesBetween, statesOf } from "./changes.js";
import { breaksAt, isMetAt, violationAtEnd, violationAt } from "./violation.js";
import { type Counterparts, differs, distance, withCounterparts } from "./step-matching.js";
import { obstacleAt } from "./obstacle.js";
import { RestUndecided } from "./rest.js";
import type { Comparison, Execution, Obstacle, Trace, TraceState, TraceStep, Violation } from "./trace.js";
import { advance, keyOf, type TraceNode, trailTo, executionOf } from "./walk.js";

/** How much a replay looks through before it gives up, and is `undecided`. */
interface Effort {
  /** A model that has gained a choice can take a step in several ways that fit equally well. This many are followed. */
  readonly branches: number;
  /** A resting place may be this many states larger than the recorded one. */
  readonly spareRestStates: number;
}

const REPLAY_EFFORT: Effort = { branches: 1024, spareRestStates: 20_000 };
/** Every counterexample is compared with every engine, unasked. */
const COMPARISON_EFFORT: Effort = { branches: 64, spareRestStates: 2000 };

export interface Replay extends Omit<Comparison, "engine"> {
  /** The steps as they went here, as far as they did. */
  readonly story: Execution;
  /** The trace's own property, or else another that these steps break. */
  readonly violation?: Violation;
  /** For a witness whose every step ran: whether its `sometimes` was reached again. */
  readonly isReached?: boolean;
  readonly error?: SpecError;
}

interface Branch {
  readonly traceNode?: TraceNode;
  readonly counterparts: Counterparts;
  /** What the verdict needs of the way here. Branches merge only if they have the same past and state. */
  readonly past: string;
}

type Result = Omit<Replay, "story" | "differences"> & { readonly traceNode?: TraceNode };

/** For a comparison only the trace's own property is checked, and with less effort. */
export function replayTrace(trace: Trace, model: Model, { isComparison = false } = {}): Replay {
  const properties = isComparison ? [trace.violation.property] : undefined;
  return untilSettled(() => replayOn(trace, model.lower({ properties, checksOrder: true }), isComparison));
}

/** The routes that take a trace's steps up to `last` equally well, whatever they break; or the step that cannot happen. */
export function routesAlong(trace: Trace, model: Model, last: number): Route[] | Obstacle {
  return untilSettled(() => {
    const system = model.lower({ properties: [], checksOrder: true });
    const views = statesOf(trace);
    let branches: Branch[] = [{ counterparts: new Map(), past: "" }];
    for (const [at, recorded] of trace.steps.slice(0, last + 1).entries()) {
      const next = branches.flatMap((branch) => continuations(system, branch, recorded, views[at]));
      if (next.length === 0) return deadEnd(system, branches[0], recorded, at).obstacle;
      const distinct = new Map(next.map((branch) => [keyOf(branch.traceNode.state), branch]));
      branches = [...distinct.values()];
      if (branches.length > REPLAY_EFFORT.branches)
        return {
          step: at,
          reason: `it can go in over ${REPLAY_EFFORT.branches} ways, too many to follow`,
          instead: [],
        };
    }
    return branches.map(({ traceNode }) => {
      const [start, ...moves] = trailTo(traceNode).map(({ move }) => move);
      return { start: start.choices, moves };
    });
  });
}

function replayOn(trace: Trace, system: System, isComparison: boolean): Replay {
  const name = trace.violation.property;
  const property = system.properties.find((candidate) => candidate.name === name);
  if (!property) {
    const known = system.properties.map((other) => other.name).join(", ");
    throw new SpecError(`The trace is about "${name}", which the spec no longer has. Its properties are ${known}.`);
  }
  const views = statesOf(trace);
  const effort = isComparison ? COMPARISON_EFFORT : REPLAY_EFFORT;
  const { traceNode, ...result } = follow({ trace, views, system, property, effort });
  const trail = trailTo(traceNode);
  const differences = trail
    .map((here, step) => ({ here, step }))
    .filter(({ here, step }) => differs({ step: trace.steps[step], view: views[step] }, here))
    .map(({ here, step }) => ({ step, instead: here.step }));
  return { ...result, story: executionOf(system, trail), differences };
}

interface Attempt {
  readonly trace: Trace;
  readonly views: readonly TraceState[];
  readonly system: System;
  readonly property: SystemProperty;
  readonly effort: Effort;
}

function follow(attempt: Attempt): Result {
  const { trace, views, system, property, effort } = attempt;
  let branches: Branch[] = [{ counterparts: new Map(), past: "" }];
  const visited: TraceNode[] = [];
  let overflowAt: number | undefined;
  const unlessBranchesWereDropped = (result: Result): Result => {
    if (overflowAt === undefined || result.outcome === "violated") return result;
    const remark = `by step ${overflowAt} the steps can go in over ${effort.branches} ways, too many to follow`;
    return { outcome: "undecided", traceNode: result.traceNode, remark };
  };
  try {
    for (const [at, recorded] of trace.steps.entries()) {
      const next = branches.flatMap((branch) => continuations(system, branch, recorded, views[at]));
      if (next.length === 0) return unlessBranchesWereDropped(deadEnd(system, branches[0], recorded, at));
      for (const { traceNode } of next) {
        if (breaksAt(system, property, traceNode)) return violated(system, property, traceNode);
        visited.push(traceNode);
      }
      const distinct = merged(attempt, next, at);
      if (distinct.length > effort.branches) overflowAt ??= at;
      branches = distinct.slice(0, effort.branches);
    }
    const results = branches.map(({ traceNode }) => conclude(attempt, trailTo(traceNode)));
    const withOutcome = (wanted: Result["outcome"]): Result | undefined =>
      results.find(({ outcome }) => outcome === wanted);
    return unlessBranchesWereDropped(
      withOutcome("violated") ??
        otherViolation(system, visited) ??
        withOutcome("undecided") ??
        results.find(({ isReached }) => isReached) ??
        results[0],
    );
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    return { outcome: "error", traceNode: branches[0].traceNode, error };
  }
}

function merged(attempt: Attempt, branches: readonly Required<Branch>[], at: number): Branch[] {
  if (branches.length === 1) return [{ ...branches[0], past: "" }];
  const distinct = new Map<string, Branch>();
  for (const branch of branches) {
    const past = branch.past + markOf(attempt, branch.traceNode, at);
    distinct.set(`${past} ${keyOf(branch.traceNode.state)}`, { ...branch, past });
  }
  return [...distinct.values()];
}

/** Liveness depends on which conditions were met on the way to the loop, and on each state and rule within it. */
function markOf({ trace, system, property }: Attempt, { state, move }: TraceNode, at: number): string {
  const { loop } = trace.violation;
  if (!loop) return "";
  if (at >= loop.backTo) return `${move.rule} ${keyOf(state)};`;
  return property.conditions.map((condition) => Number(meets(system, state, condition))).join("");
}

/** The ways to take a recorded step that are most like it. Its own rule is tried first, which spares the others. */
function continuations(system: System, branch: Branch, recorded: TraceStep, view: TraceState): Required<Branch>[] {
  const fitting = (outcomes: Successor[]): { traceNode: TraceNode; unlike: number[] }[] =>
    outcomes
      .filter(({ step }) => step?.kind === recorded.kind && step.name === recorded.name)
      .map((successor) => advance(system, branch.traceNode, successor))
      .flatMap((traceNode) => {
        const unlike = distance(recorded, traceNode.step, branch.counterparts);
        return unlike ? [{ traceNode, unlike: [...unlike, changesBetween(view, traceNode.view).length] }] : [];
      });
  let ways = fitting(outcomesOfOwnRule(system, branch, recorded));
  if (ways.length === 0 && branch.traceNode) ways = fitting([...successors(system, branch.traceNode.state)]);
  const order = (left: number[], right: number[]): number => left.map((n, i) => n - right[i]).find(Boolean) ?? 0;
  ways.sort((left, right) => order(left.unlike, right.unlike));
  return ways
    .filter((way) => order(way.unlike, ways[0].unlike) === 0)
    .map(({ traceNode }) => ({
      ...branch,
      traceNode,
      counterparts: withCounterparts(branch.counterparts, recorded, traceNode.step),
    }));
}

function outcomesOfOwnRule(system: System, { traceNode }: Branch, recorded: TraceStep): Successor[] {
  if (!traceNode) return successorsBy(system, [], START);
  return system.rules.flatMap((rule, index) =>
    rule.title === recorded.rule ? successorsBy(system, traceNode.state, index) : [],
  );
}

function deadEnd(system: System, branch: Branch, recorded: TraceStep, at: number): Result & { obstacle: Obstacle } {
  const { traceNode, counterparts } = branch;
  const ownRule = outcomesOfOwnRule(system, branch, recorded);
  for (const { error } of ownRule) if (error) throw error;
  const possible = (traceNode ? [...successors(system, traceNode.state)] : ownRule)
    .filter((successor) => successor.step)
    .map((successor) => advance(system, traceNode, successor).step);
  const obstacle = obstacleAt({ at, recorded, from: traceNode, counterparts, ownRule, possible });
  return { outcome: "blocked", traceNode, obstacle };
}

function conclude({ trace, system, property, effort }: Attempt, trail: readonly TraceNode[]): Result {
  const { loop, rest } = trace.violation;
  const traceNode = trail.at(-1);
  if (property.kind === "sometimes")
    return { outcome: "passed", traceNode, isReached: trail.some((here) => isMetAt(system, property, here)) };
  try {
    const ending = { backTo: loop?.backTo, maxRestStates: (rest?.states ?? 0) + effort.spareRestStates };
    const verdict = violationAtEnd(system, property, trail, ending);
    if (typeof verdict !== "string") return { outcome: "violated", traceNode, violation: verdict };
    return { outcome: "passed", traceNode, remark: loop || rest ? verdict : undefined };
  } catch (error) {
    if (error instanceof RestUndecided) return { outcome: "undecided", traceNode, remark: error.message };
    throw error;
  }
}

function otherViolation(system: System, visited: readonly TraceNode[]): Result | undefined {
  for (const traceNode of visited) {
    const other = system.properties.find((candidate) => breaksAt(system, candidate, traceNode));
    if (other) return violated(system, other, traceNode);
  }
  return undefined;
}

function violated(system: System, property: SystemProperty, traceNode: TraceNode): Result {
  return { outcome: "violated", traceNode, violation: violationAt(system, property, traceNode) };
}
