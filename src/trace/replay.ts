/** Runs a trace's steps on a model, matching each by what happened in it. */
import { START, type Successor, successors, successorsBy } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System, SystemProperty } from "../model/system.js";
import { changesBetween, statesOf } from "./changes.js";
import { breaksAt, judge, violationAt } from "./judge.js";
import { type Counterparts, differs, distance, withCounterparts } from "./likeness.js";
import { obstacleAt } from "./obstacle.js";
import type { Comparison, Story, Trace, TraceState, TraceStep, Violation } from "./trace.js";
import { advance, keyOf, type Stop, stopsTo, storyOf } from "./walk.js";

/** A model that has gained a choice can take a step in several ways that fit equally well. This many are followed. */
const MAX_BRANCHES = 64;
/** A resting place may be this many states larger than the recorded one and still be recognised. */
const SPARE_REST_STATES = 2000;

export interface Replay extends Omit<Comparison, "engine"> {
  /** The steps as they went here, as far as they did. */
  readonly story: Story;
  /** The trace's own property, or else another that these steps break. */
  readonly violation?: Violation;
  readonly error?: SpecError;
}

interface Branch {
  readonly stop?: Stop;
  readonly counterparts: Counterparts;
}

type Ending = Omit<Replay, "story" | "differences"> & { readonly stop?: Stop };

/** With `alone`, only the trace's own property is checked. */
export function replayTrace(trace: Trace, model: Model, { alone = false } = {}): Replay {
  const name = trace.violation.property;
  const system = model.lower(alone ? { properties: [name] } : {});
  const property = system.properties.find((candidate) => candidate.name === name);
  if (!property) {
    const known = system.properties.map((other) => other.name).join(", ");
    throw new SpecError(`The trace breaks "${name}", which the spec no longer has. Its properties are ${known}.`);
  }
  const views = statesOf(trace);
  const { stop, ...ending } = run(trace, views, system, property);
  const stops = stopsTo(stop);
  const differences = stops
    .map((here, step) => ({ here, step }))
    .filter(({ here, step }) => differs({ step: trace.steps[step], view: views[step] }, here))
    .map(({ here, step }) => ({ step, instead: here.step }));
  return { ...ending, story: storyOf(system, stops), differences };
}

function run(trace: Trace, views: readonly TraceState[], system: System, property: SystemProperty): Ending {
  let branches: Branch[] = [{ counterparts: new Map() }];
  try {
    for (const [at, recorded] of trace.steps.entries()) {
      const next = branches.flatMap((branch) => continuations(system, branch, recorded, views[at]));
      if (next.length === 0) return deadEnd(system, branches[0], recorded, at);
      const distinct = next.length > 1 ? new Map(next.map((way) => [keyOf(way.stop.state), way])) : next;
      const broken = next.find((branch) => breaksAt(system, property, branch.stop))?.stop;
      branches = [...distinct.values()].slice(0, MAX_BRANCHES);
      if (broken) return { outcome: "violated", stop: broken, violation: violationAt(system, property, broken) };
    }
    const endings = branches.map(({ stop }) => conclude(trace, system, property, stopsTo(stop)));
    return endings.find((ending) => ending.outcome === "violated") ?? endings[0];
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    return { outcome: "error", stop: branches[0].stop, error };
  }
}

/** The ways to take a recorded step that are most like it. Its own rule is tried first, which spares the others. */
function continuations(system: System, branch: Branch, recorded: TraceStep, view: TraceState): Required<Branch>[] {
  const fitting = (outcomes: Successor[]): { stop: Stop; unlike: number[] }[] =>
    outcomes
      .filter(({ step }) => step?.kind === recorded.kind && step.name === recorded.name)
      .map((successor) => advance(system, branch.stop, successor))
      .flatMap((stop) => {
        const unlike = distance(recorded, stop.step, branch.counterparts);
        return unlike ? [{ stop, unlike: [...unlike, changesBetween(view, stop.view).length] }] : [];
      });
  let ways = fitting(outcomesOfOwnRule(system, branch, recorded));
  if (ways.length === 0 && branch.stop) ways = fitting(successors(system, branch.stop.state));
  const order = (left: number[], right: number[]): number => left.map((n, i) => n - right[i]).find(Boolean) ?? 0;
  ways.sort((left, right) => order(left.unlike, right.unlike));
  return ways
    .filter((way) => order(way.unlike, ways[0].unlike) === 0)
    .map(({ stop }) => ({ stop, counterparts: withCounterparts(branch.counterparts, recorded, stop.step) }));
}

function outcomesOfOwnRule(system: System, { stop }: Branch, recorded: TraceStep): Successor[] {
  if (!stop) return successorsBy(system, [], START);
  return system.rules.flatMap((rule, index) =>
    rule.title === recorded.rule ? successorsBy(system, stop.state, index) : [],
  );
}

function deadEnd(system: System, branch: Branch, recorded: TraceStep, at: number): Ending {
  const { stop, counterparts } = branch;
  const ownRule = outcomesOfOwnRule(system, branch, recorded);
  for (const { error } of ownRule) if (error) throw error;
  const possible = (stop ? successors(system, stop.state) : ownRule)
    .filter((successor) => successor.step)
    .map((successor) => advance(system, stop, successor).step);
  const obstacle = obstacleAt({ at, recorded, from: stop, counterparts, ownRule, possible });
  return { outcome: "blocked", stop, obstacle };
}

function conclude(trace: Trace, system: System, property: SystemProperty, stops: readonly Stop[]): Ending {
  const { loop, rest } = trace.violation;
  const ending = { backTo: loop?.backTo, maxRestStates: (rest?.states ?? 0) + SPARE_REST_STATES };
  const verdict = judge(system, property, stops, ending);
  if (typeof verdict !== "string") return { outcome: "violated", stop: stops.at(-1), violation: verdict };
  for (const stop of stops) {
    const other = system.properties.find((candidate) => breaksAt(system, candidate, stop));
    if (other) return { outcome: "violated", stop, violation: violationAt(system, other, stop) };
  }
  return { outcome: "passed", stop: stops.at(-1), remark: loop || rest ? verdict : undefined };
}
