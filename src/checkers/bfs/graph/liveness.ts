import { SpecError } from "../../../model/spec-error.js";
import type { SystemProperty } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import { nameInErrors } from "../../vacuity.js";
import type { Ruling } from "../../verdicts.js";
import { FairLoops } from "./fair-loops.js";
import type { Graph } from "./graph.js";
import { lasso } from "./lasso.js";
import { EVERYWHERE, type Region, regionOfStates, regionOfSteps } from "./regions.js";
import { timeStopIn } from "./timed.js";

/** Looks for a fair run that breaks the property, and gives it as a prefix and a loop. */
export function* judgeLiveness(graph: Graph, property: SystemProperty): Task<Ruling> {
  const { kind, conditions } = property;
  const meeting: Uint8Array[] = [];
  for (const condition of conditions.filter(({ judge }) => judge)) {
    const states = yield* graph.statesMeeting(condition);
    if (!(states instanceof Uint8Array)) return { verdict: "undecided", failure: states };
    meeting.push(states);
  }
  const region = meeting.length > 0 ? regionOfStates(kind, graph, meeting) : regionOfSteps(kind, graph, conditions);
  const loops = new FairLoops(graph, region);
  const isViolated = yield* loops.find();
  const { endsAtBound } = loops;
  if (isViolated) {
    yield* loops.findDoomed();
    return { verdict: "violated", endsAtBound, route: yield* lasso(graph, region, loops) };
  }
  const failure = yield* timeStopIn(graph, property);
  if (failure) return { verdict: "undecided", failure };
  if (!graph.hasCuts || (yield* wasJudged(property, graph, region, loops))) return { verdict: "holds", endsAtBound };
  const error = new SpecError(
    `${nameInErrors(property)} was never judged: every fair run that could decide it ends at a bound first. ` +
      "Raise the bound, or give the action that runs into it a budget or a guard.",
  );
  return { verdict: "undecided", failure: { error } };
}

/** With no counterexample: whether any run bears the property out. Only a run that never ends can for some kinds. */
function* wasJudged({ kind }: SystemProperty, graph: Graph, region: Region, loops: FairLoops): Task<boolean> {
  if (kind === "eventually") return region.isGoalMet();
  if (kind === "leadsTo" && region.isTriggerMet()) return loops.hasWayOut || !region.isEverOwed();
  return yield* new FairLoops(graph, EVERYWHERE).find();
}
