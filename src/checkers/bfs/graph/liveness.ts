import type { Route } from "../../../model/concrete.js";
import { SpecError } from "../../../model/spec-error.js";
import type { SystemProperty } from "../../../model/system.js";
import { FairLoops, type Region } from "./fair-loops.js";
import type { Graph, GraphFinding } from "./graph.js";
import { GraphWalk } from "./graph-walk.js";
import type { Task } from "../../../runtime/task.js";

const anywhere = (): boolean => true;

/** Looks for a fair run that breaks the property, and gives it as a prefix and a loop. */
export function* judgeLiveness(graph: Graph, property: SystemProperty): Task<GraphFinding> {
  const meeting: Uint8Array[] = [];
  for (const condition of property.conditions) {
    const states = yield* graph.statesMeeting(condition);
    if (!(states instanceof Uint8Array)) return { verdict: "undecided", failure: states };
    meeting.push(states);
  }
  const [trigger, goal] = [meeting[0], meeting[meeting.length - 1]];
  const region = regionOf(property, graph, trigger, goal);
  const loops = new FairLoops(graph, region);
  const isViolated = yield* loops.find();
  const { endsAtBound } = loops;
  if (isViolated) {
    yield* loops.findDoomed();
    return { verdict: "violated", endsAtBound, route: yield* lasso(graph, region, loops) };
  }
  if (!graph.hasCuts || (yield* wasJudged(property, graph, trigger, goal, loops)))
    return { verdict: "holds", endsAtBound };
  const error = new SpecError(
    `Property "${property.name}" was never judged: every fair run that could decide it ends at a bound first. ` +
      "Raise the bound, or give the action that runs into it a budget or a guard.",
  );
  return { verdict: "undecided", failure: { error } };
}

/** With no counterexample: whether any run bears the property out. Only a run that never ends can for some kinds. */
function* wasJudged(
  { kind }: SystemProperty,
  graph: Graph,
  trigger: Uint8Array,
  goal: Uint8Array,
  loops: FairLoops,
): Task<boolean> {
  if (kind === "eventually") return goal.includes(1);
  if (kind === "leadsTo" && trigger.includes(1)) {
    const isEverOwed = trigger.some((isMet, state) => isMet === 1 && goal[state] === 0);
    return loops.hasWayOut || !isEverOwed;
  }
  return yield* new FairLoops(graph, { barred: undefined, isEntry: anywhere, isRecurring: anywhere }).find();
}

function regionOf({ kind }: SystemProperty, graph: Graph, trigger: Uint8Array, goal: Uint8Array): Region {
  switch (kind) {
    case "eventually":
      return { barred: goal, isEntry: (state) => state < graph.initialCount, isRecurring: anywhere };
    case "leadsTo":
      return { barred: goal, isEntry: (state) => trigger[state] === 1, isRecurring: anywhere };
    case "alwaysEventually":
      return { barred: goal, isEntry: anywhere, isRecurring: anywhere };
    default:
      return { barred: undefined, isEntry: anywhere, isRecurring: (state) => goal[state] === 0 };
  }
}

function* lasso(graph: Graph, region: Region, { doomed, componentOf }: FairLoops): Task<Route> {
  const walk = new GraphWalk(graph);
  yield* walk.goTo(
    (state) => doomed[state] === 1 && region.isEntry(state),
    () => true,
  );
  yield* walk.goTo(
    (state) => componentOf[state] !== 0 && region.isRecurring(state),
    (state) => doomed[state] === 1,
  );

  const { at: home, length: loopFrom } = walk;
  const isInside = (state: number): boolean => componentOf[state] === componentOf[home];
  const { rules } = graph.system;
  const isEnabled = (state: number, rule: number): boolean => graph.targetsBy(state, rule).length > 0;
  const isOwed = (rule: number): boolean => {
    if (!rules[rule].fair || walk.route.moves.slice(loopFrom).some((move) => move.rule === rule)) return false;
    const loop = walk.visited.slice(loopFrom);
    return loop[rules[rule].fair === "weak" ? "every" : "some"]((state) => isEnabled(state, rule));
  };
  // Pay each fair rule what the loop owes it, and go home. The way home may run up new debts.
  for (;;) {
    const owed = rules.findIndex((_, rule) => isOwed(rule));
    if (owed < 0 && walk.at === home) return { ...walk.route, loopFrom };
    if (owed < 0) {
      yield* walk.goTo((state) => state === home, isInside);
      continue;
    }
    const canTake = (state: number): boolean => graph.targetsBy(state, owed).some(isInside);
    yield* walk.goTo((state) => canTake(state) || (rules[owed].fair === "weak" && !isEnabled(state, owed)), isInside);
    if (canTake(walk.at)) walk.step(graph.targetsBy(walk.at, owed).filter(isInside), owed);
  }
}
