/** One counterexample: why it fails, the diagram, and a panel that follows the current step. */
import { isWitness, type Trace } from "../../trace/trace.js";
import { element, type Markup } from "../markup.js";
import { checkCommand, replayCommand } from "../words/commands.js";
import { paramsText, runName } from "../words/runs.js";
import { type Timeline, timelineOf } from "../words/timeline.js";
import { claimLabel, confirmationTitle, endingOf, finalFigures, reasonOf, titleOf } from "../words/verdict.js";
import { comparisonsView, differencesView, effectList } from "./comparisons.js";
import { diagramView } from "./diagram.js";
import { anchorOf, confirmationTag, type Exhibit, listCard } from "./exhibit.js";
import { figuresView } from "./figures.js";
import { inFlightView, stateView } from "./state.js";
import { during } from "./timed.js";

export function counterexampleView({ trace, file, confirmations }: Exhibit, isInIndex: boolean): Markup {
  const { violation } = trace;
  const timeline = timelineOf(trace);
  const figures = finalFigures(timeline, violation);
  const header = element(
    "header",
    {},
    element(
      "p",
      { class: "crumbs" },
      isInIndex && element("a", { href: "#" }, "← All runs"),
      runName(trace),
      confirmations.map(confirmationTag),
    ),
    element("h1", {}, titleOf(trace)),
    violation.description && element("p", { class: "name" }, `${claimLabel(trace)}: ${violation.description}`),
    element(
      "div",
      { class: isWitness(trace) ? "why good" : "why" },
      element(
        "p",
        {},
        element("strong", {}, reasonOf(violation)),
        figures && element("span", { class: "figure" }, figures),
      ),
      endingOf(trace, violation).map((text) => element("p", {}, text)),
    ),
  );
  const commands = [checkCommand(trace), replayCommand(file)];
  const facts = [
    confirmations.map((one) => listCard(confirmationTitle(one), [one.summary, ...(one.details ?? [])])),
    listCard(
      "Reproduce",
      commands.map((command) => element("code", {}, command)),
    ),
    listCard("Parameters", [paramsText(trace.params)].filter(Boolean)),
    listCard("Assumptions", trace.assumptions),
    listCard("Bounds", trace.bounds),
  ];
  return element(
    "main",
    { class: "counterexample", id: anchorOf(trace), hidden: isInIndex },
    header,
    element("div", { class: "stage" }, diagramView(trace, timeline), panel(trace, timeline)),
    comparisonsView(trace),
    element("h2", {}, "About this run"),
    element("div", { class: "cards" }, facts),
  );
}

function panel(trace: Trace, timeline: Timeline): Markup {
  const { frames } = timeline;
  const [min, max] = [frames[0].number, frames[frames.length - 1].number];
  const controls = element(
    "div",
    { class: "controls" },
    element("button", { "data-by": -1, "aria-label": "Previous step", title: "Previous step (←)" }, "←"),
    element("button", { "data-by": 1, "aria-label": "Next step", title: "Next step (→)" }, "→"),
    element("input", { type: "range", min, max, value: min, "aria-label": "Step" }),
    element("span", {}, "step ", element("output", {}, min), ` of ${max}`),
  );
  const current = frames.map(({ number, headline, aside, effects }) =>
    element(
      "div",
      { class: "timed", ...during(number) },
      element("p", { class: "headline" }, headline, aside && element("span", { class: "name" }, ` (${aside})`)),
      effectList(effects.filter(({ kind }) => !["change", "ghost", "figure"].includes(kind))),
    ),
  );
  return element(
    "aside",
    { class: "panel" },
    controls,
    element("section", { class: "current", "aria-live": "polite" }, current, differencesView(trace)),
    figuresView(frames),
    element(
      "div",
      { class: "scroll" },
      stateView(trace, timeline),
      trace.model === "cluster" && inFlightView(timeline),
    ),
  );
}
