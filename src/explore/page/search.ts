/** A search from the step that is shown: how to ask for one, how it is getting on, and what it found. */
import type { Progress } from "../../checkers/exploration.js";
import { note, problemView } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { boundTexts, caveatsOf, coverageText, propertyText } from "../../report/words/runs.js";
import { searchProgressText } from "../../report/words/progress.js";
import { titleOf } from "../../report/words/verdict.js";
import type { RunResult } from "../../run/result.js";
import type { SystemProperty } from "../../model/system.js";

export interface Quest {
  readonly engine: string;
  readonly step: number;
  readonly isWitness: boolean;
  /** Of a search for any violation. */
  readonly leftOut: readonly { readonly name: string }[];
}

export function searchForm(properties: readonly SystemProperty[], step: number): Content {
  const choices = properties.map(({ name, kind }) =>
    element("option", { value: name }, kind === "sometimes" ? `a run that reaches ${name}` : `a violation of ${name}`),
  );
  return element(
    "div",
    { class: "search-form" },
    element(
      "select",
      { id: "quest", "aria-label": "Search for" },
      element("option", { value: "" }, "any violation"),
      choices,
    ),
    element("button", { "data-do": "search", title: `Try all that can follow step ${step}` }, "Search from here"),
  );
}

function originText({ engine, step }: Quest): string {
  return `from step ${step}${engine === "default" ? "" : ` on ${engine}`}`;
}

export function progressView(quest: Quest, progress?: Progress): Markup {
  return element(
    "div",
    { class: "searching" },
    element("progress"),
    element(
      "p",
      {},
      element("strong", {}, `Searching ${originText(quest)}`),
      progress && `: ${searchProgressText(progress)}`,
    ),
    element("button", { "data-do": "stop" }, "Stop"),
  );
}

export function outcomeView(quest: Quest, result: RunResult): Markup {
  const trace = result.properties.find((property) => property.trace)?.trace;
  const [tone, verdict] = verdictOn(quest, result);
  const isExhausted = !trace && !result.error && result.verdict !== "incomplete";
  const within = [...boundTexts(result), ...result.assumptions];
  const details = [
    !trace && result.properties.map((property) => note(`${property.name}: ${propertyText(property, result)}`)),
    quest.leftOut.length > 0 &&
      note(
        `Not searched, since this run has broken them or has a past that they depend on: ${quest.leftOut.map(({ name }) => name).join(", ")}.`,
      ),
    isExhausted &&
      element(
        "details",
        {},
        element("summary", {}, "Bounds and assumptions"),
        within.map((text) => note(text)),
      ),
    result.verdict === "incomplete" && caveatsOf(result).map((text) => note(text)),
    result.error && problemView({ ...result.error, story: undefined }),
  ];
  return element(
    "div",
    { class: "searched" },
    element(
      "div",
      {},
      element(
        "p",
        {},
        element("strong", { class: tone }, verdict),
        element("span", { class: "name" }, ` ${coverageText(result)}`),
      ),
      element(
        "p",
        { class: "warn if-elsewhere" },
        "That search began on other steps or settings than the page now has.",
      ),
      details,
    ),
    (trace ?? result.error?.story) && element("button", { "data-do": "show" }, "Show the run"),
    element("button", { "data-do": "dismiss" }, "Close"),
  );
}

function verdictOn(quest: Quest, result: RunResult): [tone: string, text: string] {
  const trace = result.properties.find((property) => property.trace)?.trace;
  const [from, { isWitness }] = [originText(quest), quest];
  if (trace) return [isWitness ? "good" : "bad", `Found ${from}: ${titleOf(trace)}.`];
  if (result.error) return ["bad", `The search ${from} met a mistake.`];
  if (result.verdict === "incomplete") return ["warn", `The search ${from} was cut short.`];
  if (isWitness) return ["warn", `No run ${from} reaches ${result.properties[0].name}, within the bounds.`];
  return ["good", `No run ${from} breaks these, within the bounds.`];
}
