/** A fair run that breaks a liveness property, as a prefix and a loop. */
import type { Route } from "../../../model/concrete.js";
import { demandsOf, type FairRules } from "../../../model/fairness.js";
import { TIME_PASSES } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import type { FairLoops } from "./fair-loops.js";
import { CUT, type Graph, type StepTest } from "./graph.js";
import { GraphWalk } from "./graph-walk.js";
import type { Region } from "./regions.js";

const anywhere = (): boolean => true;

export function* lasso(graph: Graph, region: Region, { doomed, componentOf }: FairLoops): Task<Route> {
  const { barredSteps, recurringSteps } = region;
  const mayTake: StepTest | undefined = barredSteps && ((marks) => !barredSteps(marks));
  const isDoomed = (state: number): boolean => doomed[state] === 1;
  const walk = new GraphWalk(graph);
  yield* enter(graph, walk, region, isDoomed);
  const onwardBy = (state: number, test: StepTest): number[] =>
    graph.targetsOf(state, test).filter((target) => componentOf[target] === componentOf[state]);
  const isHome = (state: number): boolean =>
    componentOf[state] !== 0 &&
    region.isRecurring(state) &&
    (!recurringSteps || onwardBy(state, recurringSteps).length > 0);
  yield* walk.goTo(isHome, isDoomed, mayTake);

  const { at: home, length: loopFrom } = walk;
  if (recurringSteps) walk.step(onwardBy(home, recurringSteps), recurringSteps);
  const isInside = (state: number): boolean => state !== CUT && componentOf[state] === componentOf[home];
  const isEnabled = (state: number, { rules }: FairRules): boolean => graph.targetsBy(state, rules).length > 0;
  const isOwed = (demand: FairRules): boolean => {
    const loop = walk.visited.slice(loopFrom);
    const moves = walk.route.moves.slice(loopFrom).filter((_, at) => loop[at] !== loop[at + 1]);
    if (moves.some(({ rule }) => demand.rules.includes(rule))) return false;
    return loop[demand.fair === "weak" ? "every" : "some"]((state) => isEnabled(state, demand));
  };
  // Pay each demand what the loop owes it, let time pass, and go home. The way home may run up new debts.
  for (const demands = demandsOf(graph.system.rules); ;) {
    const owed = demands.find(isOwed);
    const shown = walk.visited.slice(loopFrom).reduce((signs, state) => signs | graph.signsAt(state), 0);
    if (!owed && shown !== TIME_PASSES) {
      yield* walk.goTo((state) => (graph.signsAt(state) & ~shown) !== 0, isInside, mayTake);
      continue;
    }
    if (!owed && walk.at === home) return { ...walk.route, loopFrom };
    if (!owed) {
      yield* walk.goTo((state) => state === home, isInside, mayTake);
      continue;
    }
    const paying = (state: number): number[] => graph.targetsBy(state, owed.rules, mayTake).filter(isInside);
    const settles = (state: number): boolean =>
      paying(state).length > 0 || (owed.fair === "weak" && !isEnabled(state, owed));
    yield* walk.goTo(settles, isInside, mayTake);
    if (paying(walk.at).length > 0) walk.step(paying(walk.at), mayTake, owed.rules);
  }
}

/** Goes to where the run comes into the region, at a state from which it can stay there. */
function* enter(graph: Graph, walk: GraphWalk, region: Region, isDoomed: (state: number) => boolean): Task {
  const { enteringSteps } = region;
  if (!enteringSteps) return yield* walk.goTo((state) => isDoomed(state) && region.isEntry(state), anywhere);
  const starts = graph.starts.filter(({ state, marks }) => isDoomed(state) && enteringSteps(marks));
  if (starts.length > 0)
    return walk.step(
      starts.map(({ state }) => state),
      enteringSteps,
    );
  const entered = (state: number): number[] => graph.targetsOf(state, enteringSteps).filter(isDoomed);
  yield* walk.goTo((state) => entered(state).length > 0, anywhere);
  walk.step(entered(walk.at), enteringSteps);
}
