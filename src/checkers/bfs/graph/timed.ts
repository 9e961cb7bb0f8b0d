/**
 * What a graph of state classes can tell of rest. Every path through it is a run, but a timer's way out of a class need
 * not be open to every timing in it. So a run may be held in less than a component that no step leaves.
 */
import type { PropertyKind } from "../../../model/properties.js";
import { SpecError } from "../../../model/spec-error.js";
import { isWayOn } from "../../../model/standstill.js";
import { dependsOnTiming } from "../../../model/step-kinds.js";
import type { SystemProperty } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import type { Failure } from "../../checker.js";
import { neverJudged, nameInErrors } from "../../vacuity.js";
import type { Ruling } from "../../verdicts.js";
import { Components, restingComponents } from "./components.js";
import type { Graph } from "./graph.js";
import { judgePossibility } from "./possibility.js";

/** A property about the runs in which time goes on would hold for no good reason where there is none. */
export function* timeStopIn(graph: Graph, property: SystemProperty): Task<Failure | undefined> {
  if (!graph.system.timing) return undefined;
  const stopped = new Uint8Array(graph.size);
  yield* restingComponents(graph, (members) => {
    if (!graph.letsTimePass(members)) for (const state of members) stopped[state] = 1;
  });
  if (!stopped.includes(1)) return undefined;
  const error = new SpecError(
    `${nameInErrors(property)} cannot be judged, since time stops in the last state. An assumption forbids a step that is due. ` +
      "Loosen it, or clear the timer where it should not fire.",
  );
  return { error, route: (yield* graph.walkToNearest(stopped)).route };
}

export function* judgeTimedQuiescence(graph: Graph, property: SystemProperty): Task<Ruling> {
  const { kind, conditions } = property;
  const held = yield* mayBeHeld(graph, kind, new Uint8Array(graph.size).fill(1));
  const failing = yield* graph.statesMeeting(conditions[0], held);
  if (!(failing instanceof Uint8Array)) return { verdict: "undecided", failure: failing };
  const passing = held.map((isHeld, state) => isHeld - failing[state]);
  const excused = yield* mayBeHeld(graph, kind, passing);
  const broken = new Uint8Array(graph.size);
  let comesToRest = false;
  yield* restingComponents(graph, (members) => {
    comesToRest = true;
    if (!members.some((state) => excused[state])) for (const state of members) broken[state] = failing[state];
  });
  if (broken.includes(1)) return { verdict: "violated", route: (yield* graph.walkToNearest(broken)).route };
  const failure = yield* doubtAbout(graph, property, failing, "eventuallyAlways");
  if (!failure && comesToRest) return { verdict: "holds" };
  return { verdict: "undecided", failure: failure ?? neverJudged(property) };
}

export function* judgeTimedPossibility(graph: Graph, property: SystemProperty): Task<Ruling> {
  const ruling = yield* judgePossibility(graph, property);
  if (ruling.verdict !== "holds") return ruling;
  const failing = yield* graph.statesMeeting(property.conditions[0]);
  const failure =
    failing instanceof Uint8Array
      ? yield* doubtAbout(graph, property, yield* mayBeHeld(graph, property.kind, failing), "alwaysEventually")
      : failing;
  return failure ? { verdict: "undecided", failure } : ruling;
}

/** Why a property with no counterexample cannot be said to hold. */
function* doubtAbout(
  graph: Graph,
  property: SystemProperty,
  doubtful: Uint8Array,
  instead: PropertyKind,
): Task<Failure | undefined> {
  if (!doubtful.includes(1)) return yield* timeStopIn(graph, property);
  const error = new SpecError(
    `${nameInErrors(property)} cannot be judged. It fails in the last state, and whether a run can be held there depends ` +
      `on how its timers stand to each other. Use ${instead}, which is about every run.`,
  );
  return { error, route: (yield* graph.walkToNearest(doubtful)).route };
}

/**
 * A 1 for each of the given states that lies in an end component of them: a strongly connected set in which time can
 * pass, and that only steps which depend on the timing leave. Wherever a run is at rest, its classes form such a set.
 */
function* mayBeHeld(graph: Graph, kind: PropertyKind, among: Uint8Array): Task<Uint8Array> {
  const { firstEdge, targets, rules, system } = graph;
  const follows = Uint8Array.from(system.rules, (rule) => Number(isWayOn(kind, rule)));
  const isOpen = system.rules.map((rule) => isWayOn(kind, rule) && !dependsOnTiming(rule.kind));
  const components = new Components(graph, follows);
  const stays = (state: number): boolean => {
    for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++)
      if (isOpen[rules[edge]] && !components.isInCurrent(targets[edge])) return false;
    return true;
  };
  const held = new Uint8Array(graph.size);
  const parts = [Int32Array.from(among.keys()).filter((state) => among[state] === 1)];
  const examine = (states: Int32Array, from: number, to: number): void => {
    const members = states.subarray(from, to);
    if (!graph.letsTimePass(members)) return;
    const staying = members.filter(stays);
    if (staying.length === members.length) for (const state of members) held[state] = 1;
    else if (staying.length > 0) parts.push(staying);
  };
  for (let part = parts.pop(); part; part = parts.pop()) yield* components.searchAmong(part, examine);
  return held;
}
