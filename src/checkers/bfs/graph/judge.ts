import { isLiveness } from "../../../model/properties.js";
import type { System, SystemProperty } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import type { StateStore } from "../../../store/index.js";
import type { TransitionRelation } from "../../../tables/index.js";
import type { Verdicts } from "../../verdicts.js";
import { Graph } from "./graph.js";
import { judgeLiveness } from "./liveness.js";
import { judgePossibility } from "./possibility.js";
import { judgeQuiescence } from "./quiescence.js";
import { judgeTimedPossibility, judgeTimedQuiescence } from "./timed.js";

/** Decides the properties that need the whole graph, up to the first that fails. The store must hold every state. */
export function* judgeOnGraph(
  relation: TransitionRelation,
  store: StateStore,
  mostEdges: number,
  properties: readonly SystemProperty[],
  verdicts: Verdicts,
): Task {
  const keepsMarks = properties.some(({ conditions }) => !conditions[0].judge);
  const graph = new Graph(relation, store, keepsMarks);
  yield* graph.connect(mostEdges);
  for (const property of properties) {
    const judge = judgeOf(property, relation.system);
    yield* verdicts.decideByCases(property, (one) => judge(graph, one));
    if (verdicts.failure) return;
  }
}

function judgeOf({ kind }: SystemProperty, { timing }: System): typeof judgeLiveness {
  if (isLiveness(kind)) return judgeLiveness;
  if (kind === "alwaysPossible") return timing ? judgeTimedPossibility : judgePossibility;
  return timing ? judgeTimedQuiescence : judgeQuiescence;
}
