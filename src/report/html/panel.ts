/** The controls that move from step to step, and the panel that follows them. */
import type { Execution } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import type { Timeline } from "../words/timeline.js";
import { effectList } from "./comparisons.js";
import { figuresView } from "./figures.js";
import { inFlightView, stateView } from "./state.js";
import { during } from "./timed.js";

export function controlsView({ frames }: Timeline): Markup {
  const [min, max] = [frames[0].number, frames[frames.length - 1].number];
  const keys = ["←", "→", "Home", "End"].map((key) => [" ", element("kbd", {}, key)]);
  return element(
    "div",
    { class: "controls" },
    element("span", { class: "keys name" }, "Keys", keys),
    element("button", { "data-by": -1, "aria-label": "Previous step", title: "Previous step (← or k)" }, "Back"),
    element("button", { "data-by": 1, "aria-label": "Next step", title: "Next step (→ or j)" }, "Next"),
    element("input", { type: "range", min, max, value: min, "aria-label": "Step" }),
    element("span", { class: "place" }, "step ", element("output", {}, min), ` of ${max}`),
  );
}

/** `extra` goes under the current step. */
export function panelView(execution: Execution, timeline: Timeline, extra?: Content): Markup {
  const { frames } = timeline;
  const current = frames.map(({ number, headline, aside, effects }) =>
    element(
      "div",
      { class: "timed", ...during(number) },
      element(
        "p",
        { class: "headline" },
        element("span", { class: "in-print" }, `After step ${number}: `),
        headline,
        aside && element("span", { class: "name" }, ` (${aside})`),
      ),
      effectList(effects.filter(({ kind }) => !["change", "ghost", "figure"].includes(kind))),
    ),
  );
  return element(
    "aside",
    { class: "panel" },
    element("section", { class: "current", "aria-live": "polite" }, current, extra),
    element(
      "div",
      { class: "scroll" },
      figuresView(frames),
      stateView(execution, timeline),
      execution.model === "cluster" && inFlightView(timeline),
    ),
  );
}
