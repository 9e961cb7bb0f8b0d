import { isWayOn } from "../../../model/standstill.js";
import type { SystemProperty } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import { neverPossible } from "../../vacuity.js";
import type { Ruling } from "../../verdicts.js";
import { componentsBy } from "./components.js";
import { CUT, type Graph } from "./graph.js";

/** What a state can come to, from the worst to the best. */
const [TRAPPED, LOST, AT_BOUND, ABLE] = [1, 2, 3, 4];

/** Looks for a component that no step leaves, other than a fault, and in which no state meets the goal. */
export function* judgePossibility(graph: Graph, property: SystemProperty): Task<Ruling> {
  const failing = yield* graph.statesMeeting(property.conditions[0]);
  if (!(failing instanceof Uint8Array)) return { verdict: "undecided", failure: failing };
  const { firstEdge, targets, rules } = graph;
  const follows = Uint8Array.from(graph.system.rules, (rule) => Number(isWayOn(property.kind, rule)));
  const prospects = new Uint8Array(graph.size);
  yield* componentsBy(graph, follows, (states, from, to, components) => {
    let best = TRAPPED;
    for (let index = from; index < to && best !== ABLE; index++) {
      const state = states[index];
      if (failing[state] === 0) best = ABLE;
      for (let edge = firstEdge[state]; edge < firstEdge[state + 1]; edge++) {
        if (follows[rules[edge]] !== 1 || components.isInCurrent(targets[edge])) continue;
        best = Math.max(best, targets[edge] === CUT ? AT_BOUND : Math.max(LOST, prospects[targets[edge]]));
      }
    }
    for (let index = from; index < to; index++) prospects[states[index]] = best;
  });
  if (prospects.includes(TRAPPED)) {
    const walk = yield* graph.walkToNearest(prospects.map((prospect) => Number(prospect === TRAPPED)));
    return { verdict: "violated", route: walk.route };
  }
  if (!prospects.includes(ABLE)) return { verdict: "undecided", failure: neverPossible(property) };
  return { verdict: "holds", endsAtBound: prospects.reduce((sum, prospect) => sum + Number(prospect === AT_BOUND), 0) };
}
