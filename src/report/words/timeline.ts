import { statesOf } from "../../trace/changes.js";
import { type Journey, journeysOf } from "../../trace/messages.js";
import type { Execution, TraceState, TraceStep } from "../../trace/trace.js";
import { type EffectLine, effectsOf, effectsOfState, headline } from "./steps.js";
import { counted } from "./text.js";

/** Reports show the end of a longer run. The saved trace has all of it. */
export const MAX_SHOWN_STEPS = 400;

export interface Frame {
  readonly number: number;
  readonly step: TraceStep;
  /** After the step. */
  readonly state: TraceState;
  readonly headline: string;
  /** Such as `t = 9900`, in a cluster that keeps time. */
  readonly time?: string;
  /** When a delivered message was sent, if other steps came between. */
  readonly aside?: string;
  /** For the first frame shown, the whole state as well. */
  readonly effects: readonly EffectLine[];
}

export interface Timeline {
  readonly frames: readonly Frame[];
  readonly journeys: ReadonlyMap<number, Journey>;
}

/** An execution made ready to be told. */
export function timelineOf(execution: Execution): Timeline {
  const states = statesOf(execution);
  const journeys = journeysOf(execution);
  const first = Math.max(0, execution.steps.length - 1 - MAX_SHOWN_STEPS);
  const frames = execution.steps.slice(first).map((step, offset): Frame => {
    const number = first + offset;
    const frame = {
      number,
      step,
      state: states[number],
      time: step.time === undefined ? undefined : `t = ${step.time}`,
    };
    if (offset === 0) {
      const effects = [...effectsOfState(frame.state), ...(number === 0 ? effectsOf(step) : [])];
      const title = number === 0 ? headline(step) : `after ${counted(number, "step")}, which are in the saved trace`;
      return { ...frame, headline: title, effects };
    }
    const sentAt = step.delivered && journeys.get(step.delivered.id)?.sentAt;
    const aside = sentAt === undefined || sentAt === number - 1 ? undefined : `sent at step ${sentAt}`;
    return { ...frame, headline: headline(step), aside, effects: effectsOf(step) };
  });
  return { frames, journeys };
}
