import { isLiveness } from "../../../model/properties.js";
import type { SystemProperty } from "../../../model/system.js";
import type { Task } from "../../../runtime/task.js";
import type { StateStore } from "../../../store/index.js";
import type { TransitionRelation } from "../../../tables/index.js";
import type { Verdicts } from "../../verdicts.js";
import { Graph } from "./graph.js";
import { judgeLiveness } from "./liveness.js";
import { judgePossibility } from "./possibility.js";
import { judgeQuiescence } from "./quiescence.js";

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
    const { kind } = property;
    const judge = isLiveness(kind) ? judgeLiveness : kind === "alwaysPossible" ? judgePossibility : judgeQuiescence;
    yield* verdicts.decideByCases(property, (one) => judge(graph, one));
    if (verdicts.failure) return;
  }
}
