import { statesOf } from "../../trace/changes.js";
import { type Journey, journeysOf } from "../../trace/messages.js";
import type { Story, TraceState, TraceStep } from "../../trace/trace.js";
import { type Effect, effectsOf, effectsOfState, headline } from "./steps.js";
import { counted } from "./text.js";

/** Reports show the end of a longer run. The saved trace has all of it. */
const MAX_SHOWN_STEPS = 400;

export interface Moment {
  readonly number: number;
  readonly step: TraceStep;
  /** After the step. */
  readonly state: TraceState;
  readonly headline: string;
  /** When a delivered message was sent, if other steps came between. */
  readonly aside?: string;
  /** For the first moment shown, the whole state as well. */
  readonly effects: readonly Effect[];
}

export interface Timeline {
  readonly moments: readonly Moment[];
  readonly journeys: ReadonlyMap<number, Journey>;
}

/** A story made ready to be told. */
export function timelineOf(story: Story): Timeline {
  const states = statesOf(story);
  const journeys = journeysOf(story);
  const first = Math.max(0, story.steps.length - 1 - MAX_SHOWN_STEPS);
  const moments = story.steps.slice(first).map((step, offset): Moment => {
    const number = first + offset;
    const moment = { number, step, state: states[number] };
    if (offset === 0) {
      const effects = [...effectsOfState(moment.state), ...(number === 0 ? effectsOf(step) : [])];
      const title = number === 0 ? headline(step) : `after ${counted(number, "step")}, which are in the saved trace`;
      return { ...moment, headline: title, effects };
    }
    const sentAt = step.delivered && journeys.get(step.delivered.id)?.sentAt;
    const aside = sentAt === undefined || sentAt === number - 1 ? undefined : `sent at step ${sentAt}`;
    return { ...moment, headline: headline(step), aside, effects: effectsOf(step) };
  });
  return { moments, journeys };
}
