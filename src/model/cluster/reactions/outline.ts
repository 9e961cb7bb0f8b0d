/** What local code shows to the rest of its step: all that it does, but for the state in which it leaves its node. */
import { AS_INSERTED } from "../../../values/arrangement.js";
import { isObject } from "../../../values/plain.js";
import { snapshot } from "../../../values/snapshot.js";
import { expectRoom, MAX_OUTPUTS } from "../../action.js";
import type { NodeId, TimerChange } from "../../step.js";
import type { Typed } from "../role.js";
import { type Outlet, StepRun } from "../step-run.js";
import type { ClusterNode, NodeState } from "../topology.js";
import { timerCalls } from "../time/timer-calls.js";
import { TouchedFields } from "./touched-fields.js";

export type Output =
  | readonly [kind: "send", message: Typed, channel: string | undefined, to: NodeId]
  | readonly [kind: "broadcast", message: Typed, channel: string | undefined]
  | readonly [kind: "timer", change: TimerChange]
  | readonly [kind: "emit", event: unknown]
  | readonly [kind: "choose", options: readonly unknown[]];

/** The code's run along one sequence of choices. */
export interface Course {
  readonly choices: readonly number[];
  readonly outputs: readonly Output[];
  readonly end: "refused" | "unchanged" | "changed" | "cut";
  readonly cutBy: string | undefined;
}

/** In the order of their choices. */
export type Outline = readonly Course[];

/** Runs local code apart from any step, and notes what it does. Nothing reaches a link. */
export class Rehearsal extends StepRun {
  readonly outputs: Output[] = [];
  /** Observers see the very object that was chosen, which no outline can keep. */
  hasChosenObject = false;
  touched: Set<string> | undefined;

  override handOver(state: NodeState): NodeState {
    return this.touched ? (new TouchedFields(state, this.touched).proxy as NodeState) : state;
  }

  override outletOf(node: ClusterNode): Outlet {
    const { choose, cut } = super.outletOf(node);
    const note = (output: Output): void => {
      expectRoom(this.outputs, MAX_OUTPUTS, output[0]);
      this.outputs.push(output);
    };
    const { setTimer, clearTimer } = timerCalls(node, this.topology.time?.scale, (change) => note(["timer", change]));
    return {
      setTimer,
      clearTimer,
      cut,
      send: (to, message, channel) => {
        this.linkFor(node.id, to, message, channel);
        note(["send", snapshot(message, undefined, AS_INSERTED), channel, to]);
      },
      broadcast: (message, channel) => {
        for (const { id } of this.receiversOf(node, message)) this.linkFor(node.id, id, message, channel);
        note(["broadcast", snapshot(message, undefined, AS_INSERTED), channel]);
      },
      emit: (event) => note(["emit", snapshot(event, undefined, AS_INSERTED)]),
      choose: (options) => {
        const list = [...options];
        const chosen = choose(list);
        this.hasChosenObject ||= list.some((one) => isObject(one) || /^(function|symbol)$/.test(typeof one));
        note(["choose", list]);
        return chosen;
      },
    };
  }
}

/** Does in a real step what the code did. Returns the position of the course that the step's choices picked. */
export function enact(outline: Outline, run: StepRun, node: ClusterNode): number {
  const { forks } = run.transaction;
  const earlierForks = forks.length;
  const outlet = run.outletOf(node);
  let course = 0;
  for (let at = 0; at < outline[course].outputs.length; at++) {
    const output = outline[course].outputs[at];
    if (output[0] === "send") outlet.send(output[3], output[1], output[2]);
    else if (output[0] === "broadcast") outlet.broadcast(output[1], output[2]);
    else if (output[0] === "timer") run.timing?.changeTimer(output[1]);
    else if (output[0] === "emit") outlet.emit(output[1]);
    else {
      outlet.choose(output[1]);
      const taken = forks.slice(earlierForks);
      course = outline.findIndex(({ choices }) => taken.every(({ choice }, fork) => choices[fork] === choice));
    }
  }
  const { cutBy } = outline[course];
  if (cutBy !== undefined) outlet.cut(cutBy);
  return course;
}
