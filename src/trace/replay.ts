/** Runs a trace's steps on a model, matching each by what happened in it. */
import { isMetBy, untilSettled } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System, SystemProperty } from "../model/system.js";
import { statesOf } from "./changes.js";
import { BEFORE_START, continuations, MOST_WAYS, whyStuck, type Way } from "./follow.js";
import { breaksAt, isMetAt, violationAtEnd, violationAt } from "./violation.js";
import { differs } from "./step-matching.js";
import { RestUndecided } from "./rest.js";
import type { Comparison, Execution, Trace, TraceState, Violation } from "./trace.js";
import { keyOf, type TraceNode, trailTo, executionOf } from "./walk.js";

/** How much a replay looks through before it gives up, and is `undecided`. */
interface Effort {
  /** How many ways to take the steps are followed at once. */
  readonly branches: number;
  /** A resting place may be this many states larger than the recorded one. */
  readonly spareRestStates: number;
}

const REPLAY_EFFORT: Effort = { branches: MOST_WAYS, spareRestStates: 20_000 };
/** Every counterexample is compared with every engine, unasked. */
const COMPARISON_EFFORT: Effort = { branches: 64, spareRestStates: 2000 };

/** Stands in for the property of a run that was walked by hand, which is about none. */
const NO_CLAIM: SystemProperty = { name: "", kind: "sometimes", conditions: [], explain: () => undefined };

export interface Replay extends Omit<Comparison, "engine"> {
  /** The steps as they went here, as far as they did. */
  readonly story: Execution;
  /** The trace's own property, or else another that these steps break. */
  readonly violation?: Violation;
  /** For a witness whose every step ran: whether its `sometimes` was reached again. */
  readonly isReached?: boolean;
  readonly error?: SpecError;
}

interface Branch extends Way {
  /** What the verdict needs of the way here. Branches merge only if they have the same past and state. */
  readonly past: string;
}

type Result = Omit<Replay, "story" | "differences"> & { readonly traceNode?: TraceNode };

/** For a comparison only the trace's own property is checked, and with less effort. */
export function replayTrace(trace: Trace, model: Model, { isComparison = false } = {}): Replay {
  const properties = isComparison ? [trace.violation.property] : undefined;
  return untilSettled(() => replayOn(trace, model.lower({ properties, checksOrder: true }), isComparison));
}

function replayOn(trace: Trace, system: System, isComparison: boolean): Replay {
  const name = trace.violation.property;
  const property = trace.violation.byHand ? NO_CLAIM : system.properties.find((candidate) => candidate.name === name);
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
  let branches: Branch[] = [{ ...BEFORE_START, past: "" }];
  const visited: TraceNode[] = [];
  let overflowAt: number | undefined;
  const unlessBranchesWereDropped = (result: Result): Result => {
    if (overflowAt === undefined || result.outcome === "violated") return result;
    const remark = `by step ${overflowAt} the steps can go in over ${effort.branches} ways, too many to follow`;
    return { outcome: "undecided", traceNode: result.traceNode, remark };
  };
  try {
    for (const [at, recorded] of trace.steps.entries()) {
      const next = branches.flatMap((branch) =>
        continuations(system, branch, recorded, views[at]).map((way) => ({ ...way, past: branch.past })),
      );
      if (next.length === 0) {
        const obstacle = whyStuck(system, branches[0], recorded, at);
        return unlessBranchesWereDropped({ outcome: "blocked", traceNode: branches[0].traceNode, obstacle });
      }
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
function markOf({ trace, system, property }: Attempt, traceNode: TraceNode, at: number): string {
  const { loop } = trace.violation;
  if (!loop) return "";
  const met = property.conditions.map((condition) => Number(isMetBy(system, traceNode, condition))).join("");
  return at >= loop.backTo ? `${met} ${traceNode.move.rule} ${keyOf(traceNode.state)};` : met;
}

function conclude({ trace, system, property, effort }: Attempt, trail: readonly TraceNode[]): Result {
  const { loop, rest, trap } = trace.violation;
  const traceNode = trail.at(-1);
  if (property === NO_CLAIM) return { outcome: "passed", traceNode };
  if (property.kind === "sometimes")
    return { outcome: "passed", traceNode, isReached: trail.some((here) => isMetAt(system, property, here)) };
  try {
    const ending = { backTo: loop?.backTo, maxRestStates: ((rest ?? trap)?.states ?? 0) + effort.spareRestStates };
    const verdict = violationAtEnd(system, property, trail, ending);
    if (typeof verdict !== "string") return { outcome: "violated", traceNode, violation: verdict };
    return { outcome: "passed", traceNode, remark: loop || rest || trap ? verdict : undefined };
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
