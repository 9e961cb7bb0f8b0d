/** Takes on one model the steps that were recorded elsewhere: in a trace, on another engine, or before an edit. */
import { SpecError } from "../../model/spec-error.js";
import type { System } from "../../model/system.js";
import { statesOf } from "../../trace/changes.js";
import { BEFORE_START, stepAlong, type Way } from "../../trace/follow.js";
import type { Execution, Obstacle, TraceStep } from "../../trace/trace.js";
import type { TraceNode } from "../../trace/walk.js";
import type { Position, RunTree } from "./run-tree.js";

export type Recorded = Pick<TraceNode, "step" | "view">;

export interface Followed {
  /** After the last step that could be taken. Absent if not even the start could. */
  readonly position?: Position;
  readonly obstacle?: Obstacle;
}

export function recordsOf(execution: Execution): Recorded[] {
  return statesOf(execution).map((view, at) => ({ step: execution.steps[at], view }));
}

export class Follower {
  /** A step object belongs to one run, so it stands for all the steps up to it. */
  private readonly known = new WeakMap<System, WeakMap<TraceStep, Required<Way>[] | Obstacle>>();

  constructor(private readonly tree: RunTree) {}

  follow(records: readonly Recorded[]): Followed {
    const { system } = this.tree;
    const known = this.known.get(system) ?? new WeakMap();
    this.known.set(system, known);
    let ways: readonly Way[] = [BEFORE_START];
    const reached = (): Position | undefined => ways[0].traceNode && this.tree.adopt(ways[0].traceNode);
    for (const [at, recorded] of records.entries()) {
      const next = known.get(recorded.step) ?? attempt(system, ways, recorded, at);
      known.set(recorded.step, next);
      if ("reason" in next) return { position: reached(), obstacle: next };
      ways = next;
    }
    return { position: reached() };
  }
}

function attempt(system: System, ways: readonly Way[], recorded: Recorded, at: number): Required<Way>[] | Obstacle {
  try {
    return stepAlong(system, ways, recorded, at);
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    return { step: at, reason: error.message.replace(/\.$/, ""), instead: [] };
  }
}
