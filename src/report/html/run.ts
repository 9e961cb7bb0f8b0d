/** One run: what it decided, what that rests on, and what it covered. */
import type { PropertyResult, RunResult } from "../../run/result.js";
import { element, type Markup } from "../markup.js";
import {
  caveatsOf,
  coverageText,
  fromStep,
  limitsOf,
  paramsText,
  propertyText,
  runName,
  sampleText,
  surprisesOf,
  withinBounds,
} from "../words/runs.js";
import { numeral } from "../words/text.js";
import { anchorOf, cellAnchor, runAnchor } from "./exhibit.js";
import { listCard, note, problemView, tag, titleBar } from "./parts.js";
import { profileView } from "./profile.js";

const BAR_WIDTH = 90;

export function runView(run: RunResult, isJudged: boolean): Markup {
  const notes = [...(isJudged ? surprisesOf(run) : []), ...caveatsOf(run)].map((text) => element("p", {}, text));
  const facts = [
    limitsOf(run).map(([title, items]) => listCard(title, items)),
    listCard("Parameters", [paramsText(run.params)].filter(Boolean)),
  ];
  const properties = [
    run.properties.map((property) => propertyRow(property, run)),
    run.unchecked.map((name) => row(name, tag("name", "not checked"), [])),
  ];
  return element(
    "main",
    { class: "overview", id: runAnchor(run), hidden: true, "data-title": runName(run) },
    titleBar(element("a", { href: `#${cellAnchor(run)}` }, "← All runs"), runName(run)),
    run.scenarioDescription && element("p", {}, `The scenario ${run.scenario}: ${run.scenarioDescription}`),
    run.engineDescription && element("p", {}, `The engine ${run.engine}: ${run.engineDescription}`),
    note(coverageText(run)),
    run.simulation && note(sampleText(run)),
    notes.length > 0 && element("div", { class: "why" }, notes),
    run.error && problemView(run.error),
    element("h2", {}, "Properties"),
    element("div", { class: "matrix stacks" }, element("table", {}, properties)),
    element("div", { class: "cards" }, facts),
    profileView(run),
    Object.keys(run.fired).length > 0 && [element("h2", {}, "How often each action fired"), firedTable(run)],
  );
}

function propertyRow(property: PropertyResult, run: RunResult): Markup {
  const { name, kind, description, verdict, trace } = property;
  const tone = { holds: "good", violated: "bad", undecided: "warn" }[verdict];
  const text = propertyText(property, run).replace(/^holds/, `holds${withinBounds(run)}${fromStep(run)}`);
  return row(name, tag(tone, text, trace && `#${anchorOf(trace)}`), [kind, description]);
}

function row(name: string, outcome: Markup, [kind, description]: readonly (string | undefined)[]): Markup {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name),
    element("td", {}, outcome),
    [kind, description].map((text) => element("td", { class: "name" }, text)),
  );
}

function firedTable(run: RunResult): Markup {
  const fired = Object.entries(run.fired).sort(([, left], [, right]) => right - left);
  const rows = fired.map(([action, count]) => {
    const bar = element("rect", {
      class: "bar",
      width: Math.ceil((BAR_WIDTH * count) / (fired[0][1] || 1)),
      height: 10,
    });
    const cells = [action, numeral(count), element("svg", { width: BAR_WIDTH, height: 10 }, bar)];
    return element(
      "tr",
      { class: count === 0 && "name" },
      cells.map((content) => element("td", {}, content)),
    );
  });
  return element("table", { class: "fired" }, rows);
}
