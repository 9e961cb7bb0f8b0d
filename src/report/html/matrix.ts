/** One spec's runs as a table: a row for each scenario, a column for each engine. */
import type { RunResult } from "../../run/result.js";
import { lengthOf } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { brokenIn, claimText, detourNote, gapsIn, type Matrix } from "../words/runs.js";
import { counted } from "../words/text.js";
import { confirmationSlot } from "./confirmations.js";
import { anchorOf, cellAnchor, type Exhibit, runAnchor } from "./exhibit.js";
import { note, tag } from "./parts.js";

export function matrixView({ engines, rows }: Matrix, isJudged: boolean, exhibits: readonly Exhibit[]): Markup {
  const head = ["Scenario", ...engines].map((title) => element("th", { scope: "col" }, title));
  // On a narrow screen the cells stand one under another, and each then names its engine.
  const cell = (run: RunResult | undefined, column: number): Markup =>
    element(
      "td",
      {
        id: run && cellAnchor(run),
        class: run ? isJudged && run.status === "failed" && "surprise" : "name",
        "data-engine": engines[column],
      },
      run ? cellContent(run, isJudged, exhibits) : "not run",
    );
  const body = rows.map(({ scenario, description, cells }) =>
    element("tr", {}, element("th", { scope: "row" }, scenario, description && note(description)), cells.map(cell)),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
  return element("div", { class: "matrix stacks" }, table);
}

function cellContent(run: RunResult, isJudged: boolean, exhibits: readonly Exhibit[]): Content {
  const broken = brokenIn(run).map(({ name, trace }) => {
    if (!trace) return tag("bad", `${name}: never reached`);
    const exhibit = exhibits.find((one) => one.trace === trace);
    const title = counted(lengthOf(trace), "step") + detourNote(trace);
    return [
      element("a", { class: "tag bad", href: `#${anchorOf(trace)}`, title }, name),
      exhibit && confirmationSlot("tags", exhibit),
    ];
  });
  const witnesses = run.properties.map(
    ({ name, kind, trace }) => trace && kind === "sometimes" && tag("good", name, `#${anchorOf(trace)}`),
  );
  const gaps = gapsIn(run).map(({ text, names }) =>
    element("span", { class: "tag warn", title: names.join(", ") }, text),
  );
  // Green is for a run that leaves nothing open.
  const tone = run.error ? "bad" : run.verdict !== "holds" ? "warn" : gaps.length > 0 ? "name" : "good";
  const size = run.simulation ? counted(run.simulation.runs, "run") : counted(BigInt(run.exactStates), "state");
  const isForeseen = isJudged && run.status === "passed" && broken.length > 0;
  return [
    isJudged && run.status === "failed" && element("strong", {}, "not as expected"),
    broken,
    witnesses,
    (broken.length === 0 || run.error) && tag(tone, claimText(run)),
    gaps,
    isForeseen && element("span", { class: "size" }, "as expected"),
    element("a", { class: "size", href: `#${runAnchor(run)}` }, size),
  ];
}
