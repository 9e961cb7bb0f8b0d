import type { SystemProperty } from "../../../model/system.js";
import { neverJudged } from "../../vacuity.js";
import type { Ruling } from "../../verdicts.js";
import { restingComponents } from "./components.js";
import type { Graph } from "./graph.js";
import type { Task } from "../../../runtime/task.js";

/** Judges a property in every state of every component that no step leaves, unless it is an optional one. */
export function* judgeQuiescence(graph: Graph, property: SystemProperty): Task<Ruling> {
  const resting = yield* restingStates(graph);
  if (!resting.includes(1)) return { verdict: "undecided", failure: neverJudged(property) };
  const failing = yield* graph.statesMeeting(property.conditions[0], resting);
  if (!(failing instanceof Uint8Array)) return { verdict: "undecided", failure: failing };
  return failing.includes(1)
    ? { verdict: "violated", route: (yield* graph.walkToNearest(failing)).route }
    : { verdict: "holds" };
}

const restingByGraph = new WeakMap<Graph, Uint8Array>();

function* restingStates(graph: Graph): Task<Uint8Array> {
  const known = restingByGraph.get(graph);
  if (known) return known;
  const resting = new Uint8Array(graph.size);
  yield* restingComponents(graph, (members) => members.forEach((state) => (resting[state] = 1)));
  restingByGraph.set(graph, resting);
  return resting;
}
