/** The columns of a sequence diagram, and which of them a step concerns. */
import type { Execution, TraceStep } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import { isObject } from "../../values/plain.js";
import { crashedIn } from "./steps.js";

/** A machine whose actions have more subjects than this is drawn in one column. */
const MAX_SUBJECT_LANES = 8;
const SHARED_LANE = "(shared)";

export interface Lanes {
  readonly names: readonly string[];
  /** The first and last column of the nodes that a step acts on; all of them, if it acts on none. */
  spanOf(step: TraceStep): readonly [first: number, last: number];
}

export function lanesOf(execution: Execution): Lanes {
  if (execution.nodes.length === 0) return machineLanes(execution);
  const names = execution.nodes.map((node) => node.id);
  return {
    names,
    spanOf(step) {
      const touched = nodesTouchedBy(step).map((id) => names.indexOf(id));
      return touched.length > 0 ? [Math.min(...touched), Math.max(...touched)] : [0, names.length - 1];
    },
  };
}

export function nodesTouchedBy(step: TraceStep): string[] {
  if (step.node !== undefined) return [step.node];
  switch (step.kind) {
    case "lose":
    case "reset":
      return step.lost.flatMap(({ from, to }) => [from, to]);
    case "environment":
      return [
        ...step.changes.flatMap(({ path }) => (path[0] === "nodes" ? [String(path[1])] : [])),
        ...step.sent.map(({ from }) => from),
        ...step.events.flatMap(({ node }) => node ?? []),
        ...crashedIn(step),
      ];
    case "action":
    case "deliver":
    case "crash":
    case "restart":
    case "start":
    case "partition":
    case "heal":
    case "timer":
    case "pause":
    case "overdue":
    case "resume":
      return [];
  }
}

/** The subjects of a machine's actions are mostly its processes, so each gets a column. */
function machineLanes({ steps }: Execution): Lanes {
  const laneOf = ({ subject }: TraceStep): string => {
    const first = Array.isArray(subject) ? subject[0] : subject;
    return first === undefined || isObject(first) ? SHARED_LANE : format(first);
  };
  const subjects = [...new Set(steps.slice(1).map(laneOf))].sort();
  if (subjects.length < 2 || subjects.length > MAX_SUBJECT_LANES) return { names: ["state"], spanOf: () => [0, 0] };
  return {
    names: subjects,
    spanOf(step) {
      const lane = subjects.indexOf(laneOf(step));
      return step.kind === "start" ? [0, subjects.length - 1] : [lane, lane];
    },
  };
}
