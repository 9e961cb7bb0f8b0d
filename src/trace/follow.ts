/** Takes a recorded step on a system, which may be another engine's or a later version of the spec. */
import { type Route, START, type Successor, successors, successorsBy, untilSettled } from "../model/concrete.js";
import type { Model, System } from "../model/system.js";
import { changesBetween, statesOf } from "./changes.js";
import { obstacleAt } from "./obstacle.js";
import { type Counterparts, distance, withCounterparts } from "./step-matching.js";
import type { Execution, Obstacle, TraceState, TraceStep } from "./trace.js";
import { advance, keyOf, routeTo, type TraceNode } from "./walk.js";

/** A model that has gained a choice can take a step in several ways that fit equally well. This many are followed. */
export const MOST_WAYS = 1024;

/** One way to take the recorded steps so far. */
export interface Way {
  readonly traceNode?: TraceNode;
  readonly counterparts: Counterparts;
}

export const BEFORE_START: Way = { counterparts: new Map() };

/** The routes that take a trace's steps up to `last` equally well, whatever they break; or the step that cannot happen. */
export function routesAlong(trace: Execution, model: Model, last: number): Route[] | Obstacle {
  return untilSettled(() => {
    const system = model.lower({ properties: [], checksOrder: true });
    const views = statesOf(trace);
    let ways: Required<Way>[] | undefined;
    for (const [at, step] of trace.steps.slice(0, last + 1).entries()) {
      const next = stepAlong(system, ways ?? [BEFORE_START], { step, view: views[at] }, at);
      if ("reason" in next) return next;
      ways = next;
    }
    return (ways ?? []).map(({ traceNode }) => routeTo(traceNode));
  });
}

/** The ways on through recorded step `at`, no two in the same state; or why there is none. */
export function stepAlong(
  system: System,
  ways: readonly Way[],
  { step, view }: Pick<TraceNode, "step" | "view">,
  at: number,
): Required<Way>[] | Obstacle {
  const next = ways.flatMap((way) => continuations(system, way, step, view));
  if (next.length === 0) return whyStuck(system, ways[0], step, at);
  const distinct = [...new Map(next.map((way) => [keyOf(way.traceNode.state), way])).values()];
  if (distinct.length <= MOST_WAYS) return distinct;
  return { step: at, reason: `it can go in over ${MOST_WAYS} ways, too many to follow`, instead: [] };
}

/** The ways to take a recorded step that are most like it. Its own rule is tried first, which spares the others. */
export function continuations(system: System, way: Way, recorded: TraceStep, view: TraceState): Required<Way>[] {
  const fitting = (outcomes: Successor[]): { traceNode: TraceNode; unlike: number[] }[] =>
    outcomes
      .filter(({ step }) => step?.kind === recorded.kind && step.name === recorded.name)
      .map((successor) => advance(system, way.traceNode, successor))
      .flatMap((traceNode) => {
        const unlike = distance(recorded, traceNode.step, way.counterparts);
        return unlike ? [{ traceNode, unlike: [...unlike, changesBetween(view, traceNode.view).length] }] : [];
      });
  let fits = fitting(outcomesOfOwnRule(system, way, recorded));
  if (fits.length === 0 && way.traceNode) fits = fitting([...successors(system, way.traceNode.state)]);
  const order = (left: number[], right: number[]): number => left.map((n, i) => n - right[i]).find(Boolean) ?? 0;
  fits.sort((left, right) => order(left.unlike, right.unlike));
  return fits
    .filter((fit) => order(fit.unlike, fits[0].unlike) === 0)
    .map(({ traceNode }) => ({
      traceNode,
      counterparts: withCounterparts(way.counterparts, recorded, traceNode.step),
    }));
}

function outcomesOfOwnRule(system: System, { traceNode }: Way, recorded: TraceStep): Successor[] {
  if (!traceNode) return successorsBy(system, [], START);
  return system.rules.flatMap((rule, index) =>
    rule.title === recorded.rule ? successorsBy(system, traceNode.state, index) : [],
  );
}

/** For a step that has no continuation. Throws the spec's error, if that is why. */
export function whyStuck(system: System, way: Way, recorded: TraceStep, at: number): Obstacle {
  const { traceNode, counterparts } = way;
  const ownRule = outcomesOfOwnRule(system, way, recorded);
  for (const { error } of ownRule) if (error) throw error;
  const possible = (traceNode ? [...successors(system, traceNode.state)] : ownRule)
    .filter((successor) => successor.step)
    .map((successor) => advance(system, traceNode, successor).step);
  return obstacleAt({ at, recorded, from: traceNode, counterparts, ownRule, possible, timing: system.timing });
}
