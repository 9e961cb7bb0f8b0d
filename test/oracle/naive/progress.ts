/** Deadlock, possibility and liveness of steps, from the definitions in the manual. */
import type { Arrival, Edge, Graph, Vertex } from "./graph.js";
import { type Fairness, type IsChange, reachable } from "./loops.js";

type Verdict = "holds" | "violated" | "unjudged";

/** The predicates of a property, once for each of its items. */
export function casesIn({ ofStates, ofSteps }): ((subject) => boolean)[][] {
  const { each = [undefined], predicates } = ofStates ?? ofSteps;
  return each.map((item) => predicates.map((predicate) => (subject) => predicate(subject, item)));
}

export function isDeadlocked(vertex: Vertex, isChange: IsChange): boolean {
  return (
    vertex.edges.every(({ rule, to }) => rule.optional || !isChange(vertex, to)) &&
    vertex.cuts.every(({ rule }) => rule.optional)
  );
}

const isNoFault = ({ rule }: Pick<Edge, "rule">) => rule.member !== undefined;

/** Whether a state can reach neither the goal nor a bound, short of a fault. */
export function isLost(vertex: Vertex, isGoal: (vertex: Vertex) => boolean): boolean {
  return ![...reachable([vertex], isNoFault)].some((later) => isGoal(later) || later.cuts.some(isNoFault));
}

export function judgeSteps(kind: string, graph: Graph, [trigger, goal = trigger], fairness: Fairness): Verdict {
  const { vertices } = graph;
  const meets = (predicate) => (step: Arrival) => step.transition !== undefined && predicate(step.transition());
  const [isTrigger, isGoal] = [meets(trigger), meets(goal)];
  const misses = (step: Arrival) => !isGoal(step);
  const starts = graph.starts();
  const steps = [...starts, ...vertices.flatMap(({ edges }) => edges)];
  const after = (some: Arrival[]) => some.filter(misses).map(({ to }) => to);
  const owing = { eventually: after(starts), leadsTo: after(steps.filter(isTrigger)) }[kind] ?? vertices;
  const isViolated =
    kind === "eventuallyAlways"
      ? fairness.hasLoop(vertices, ({ edges }, loop) => edges.some((edge) => misses(edge) && loop.has(edge.to)))
      : fairness.hasLoop([...reachable(owing, misses)], undefined, misses);
  if (isViolated) return "violated";
  const isBorneOut = () => {
    if (kind === "eventually") return steps.some(isGoal);
    if (kind !== "leadsTo" || !steps.some(isTrigger)) return fairness.hasLoop(vertices);
    return owing.length === 0 || [...reachable(owing, () => true)].some(({ edges }) => edges.some(isGoal));
  };
  return isBorneOut() ? "holds" : "unjudged";
}
