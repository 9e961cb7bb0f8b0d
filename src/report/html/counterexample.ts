/** One counterexample: why it fails, the diagram, and a panel that follows the current step. */
import { isWitness, lengthOf, type Trace } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { recipesFor } from "../words/commands.js";
import { paramsText, runName } from "../words/runs.js";
import { cureAmong, type Standing, standingsOf } from "../words/standing.js";
import { type Timeline, timelineOf } from "../words/timeline.js";
import { claimLabel, endingOf, finalFigures, loopStart, reasonOf, titleOf, verbFor } from "../words/verdict.js";
import { callsView } from "./calls.js";
import { comparisonsView, cureView, differencesView, turningPoint } from "./comparisons.js";
import { confirmationSlot } from "./confirmations.js";
import { diagramView } from "./diagram.js";
import { anchorOf, cellAnchor, type Exhibit, type Surroundings, tabTitleOf } from "./exhibit.js";
import { controlsView, panelView } from "./panel.js";
import { listCard, note, tag, titleBar } from "./parts.js";

export function counterexampleView(exhibit: Exhibit, surroundings: Surroundings): Markup {
  const { trace, file } = exhibit;
  const [id, isInIndex] = [anchorOf(trace), surroundings.index === ""];
  const timeline = timelineOf(trace);
  const standings = standingsOf(trace, surroundings.runs);
  const cure = cureAmong(standings);
  const loopsFrom = loopStart(trace, trace.violation);
  const crumbs = [isInIndex && element("a", { href: `#${cellAnchor(trace)}` }, "← All runs"), runName(trace)];
  const recipes = recipesFor(trace, file, !isInIndex).map(({ purpose, command }) => [
    note(purpose),
    element("code", {}, command),
  ]);
  const facts = [
    confirmationSlot("cards", exhibit),
    listCard("Reproduce", recipes),
    listCard("Parameters", [paramsText(trace.params)].filter(Boolean)),
    listCard("Assumptions", trace.assumptions),
    listCard("Bounds", trace.bounds),
  ];
  return element(
    "main",
    { class: "counterexample", id, hidden: isInIndex, "data-title": tabTitleOf(trace) },
    titleBar(crumbs, titleOf(trace), controlsView(timeline)),
    opening(exhibit, timeline),
    callsView(trace.violation.calls),
    cure && cureView(trace, cure, surroundings),
    element(
      "div",
      { class: "stage" },
      diagramView(trace, timeline, { id, loopsFrom, tagsAt: tagsOf(trace, loopsFrom, cure) }),
      panelView(trace, timeline, differencesView(trace, standings)),
    ),
    comparisonsView(trace, standings, surroundings),
    element("h2", {}, "About this run"),
    trace.scenarioDescription && note(`The scenario ${trace.scenario}: ${trace.scenarioDescription}`),
    element("div", { class: "cards" }, facts),
  );
}

function opening(exhibit: Exhibit, timeline: Timeline): Content {
  const { trace } = exhibit;
  const { violation } = trace;
  const figures = finalFigures(timeline, violation);
  return [
    violation.description && note(`${claimLabel(trace)}: ${violation.description}`),
    trace.engineDescription && note(`The engine ${trace.engine}: ${trace.engineDescription}`),
    element(
      "div",
      { class: isWitness(trace) ? "why good" : "why" },
      element(
        "p",
        {},
        element("strong", {}, reasonOf(violation)),
        " ",
        confirmationSlot("tags", exhibit),
        figures && element("span", { class: "figure" }, figures),
      ),
      endingOf(trace, violation).map((text) => element("p", {}, text)),
    ),
  ];
}

/** The last row says how the run ends. One more may say where the cure acts. */
function tagsOf(trace: Trace, loopsFrom: number | undefined, cure: Standing | undefined): (step: number) => Content {
  const { loop, rest } = trace.violation;
  const looping = loopsFrom === undefined ? "stays for ever" : `back to ${loopsFrom}`;
  const ending = loop ? looping : rest ? "at rest, violated" : verbFor(trace);
  const curedAt = cure && turningPoint(trace, cure);
  return (step) => [
    step === lengthOf(trace) && tag(isWitness(trace) ? "good" : "bad", ending),
    cure && step === curedAt && tag("parting", `${cure.comparison.engine} parts ways`),
  ];
}
