/** The index: which engine breaks which property in which scenario, and what each run explored. */
import type { CommandResult, Problem, PropertyResult, RunResult } from "../../run/result.js";
import { lengthOf } from "../../trace/trace.js";
import { type Content, element, lines, type Markup } from "../markup.js";
import { problemText } from "../terminal/index.js";
import {
  boundTexts,
  brokenIn,
  caveatsOf,
  coverageText,
  type Matrix,
  matricesOf,
  neverBrokenNotes,
  neverFired,
} from "../words/runs.js";
import {
  detourNote,
  leftUndecided,
  paramsText,
  propertyText,
  runName,
  sampleText,
  surprisesOf,
  totalText,
  verdictText,
} from "../words/runs.js";
import { counted, numeral } from "../words/text.js";
import { anchorOf, confirmationTag, type Exhibit, listCard } from "./exhibit.js";
import { profileView } from "./profile.js";

const TONES = { passed: "good", failed: "bad", error: "bad", incomplete: "warn" } as const;
const BAR_WIDTH = 90;

export function overview(result: CommandResult, exhibits: readonly Exhibit[]): Content {
  const anchor = (run: RunResult): string => `run-${result.runs.indexOf(run) + 1}`;
  const skipped = result.skipped.map(({ spec, scenario }) => `${spec} / ${scenario}`);
  const cell = (run: RunResult | undefined): Markup =>
    run ? cellOf(run, anchor(run), result.command === "verify", exhibits) : element("td", { class: "name" }, "not run");
  const index = element(
    "main",
    { class: "overview" },
    element(
      "h1",
      {},
      `everyrun ${result.command}`,
      element("span", { class: `tag ${TONES[result.status]}` }, totalText(result)),
    ),
    result.shard && element("p", { class: "name" }, `Shard ${result.shard.index} of ${result.shard.count}`),
    element(
      "p",
      { class: "name" },
      "Each broken property opens its counterexample. Each count of states opens the run's bounds, assumptions and coverage.",
    ),
    result.errors.map(problemView),
    matricesOf(result.runs).map((matrix) => matrixView(matrix, cell)),
    neverBrokenNotes(result).map((note) => element("p", { class: "name" }, note)),
    skipped.length > 0 && element("p", { class: "name" }, `Slow scenarios left out: ${skipped.join(", ")}.`),
  );
  return [index, result.runs.map((run) => runView(run, anchor(run), result.command === "verify"))];
}

function problemView(problem: Problem): Markup {
  return element("pre", { class: "why" }, lines(problemText(problem)));
}

function matrixView(
  { spec, description, engines, rows }: Matrix,
  cell: (run: RunResult | undefined) => Markup,
): Content {
  const head = element(
    "tr",
    {},
    ["Scenario", ...engines].map((title) => element("th", { scope: "col" }, title)),
  );
  const body = rows.map((row) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        row.scenario,
        row.description && element("p", { class: "name" }, row.description),
      ),
      row.cells.map(cell),
    ),
  );
  return [
    element("h2", {}, spec, description && element("span", { class: "name" }, description)),
    element("div", { class: "matrix" }, element("table", {}, element("thead", {}, head), element("tbody", {}, body))),
  ];
}

function cellOf(run: RunResult, anchor: string, isJudged: boolean, exhibits: readonly Exhibit[]): Markup {
  const broken = brokenIn(run).map(({ name, trace }) => {
    if (!trace) return element("span", { class: "tag bad" }, `${name}: never reached`);
    const confirmations = exhibits.find((exhibit) => exhibit.trace === trace)?.confirmations ?? [];
    const title = counted(lengthOf(trace), "step") + detourNote(trace);
    return [
      element("a", { class: "tag bad", href: `#${anchorOf(trace)}`, title }, name),
      confirmations.map(confirmationTag),
    ];
  });
  const size = run.simulation ? counted(run.simulation.runs, "run") : counted(BigInt(run.exactStates), "state");
  const tone = run.error ? "bad" : run.verdict === "holds" ? "good" : "warn";
  return element(
    "td",
    { class: isJudged && run.status === "failed" && "surprise" },
    isJudged && run.status === "failed" && element("strong", {}, "not as expected"),
    broken,
    leftUndecided(run).map((name) => element("span", { class: "tag warn" }, `${name}: not decided`)),
    run.properties.map(
      ({ name, kind, trace }) =>
        trace && kind === "sometimes" && element("a", { class: "tag good", href: `#${anchorOf(trace)}` }, name),
    ),
    (broken.length === 0 || run.error) && element("span", { class: `tag ${tone}` }, verdictText(run)),
    element("a", { class: "size", href: `#${anchor}` }, size),
  );
}

function runView(run: RunResult, anchor: string, isJudged: boolean): Markup {
  const notes = [...(isJudged ? surprisesOf(run) : []), ...caveatsOf(run)];
  const facts = [
    listCard("Parameters", [paramsText(run.params)].filter(Boolean)),
    listCard("Bounds", boundTexts(run)),
    listCard("Assumptions", run.assumptions),
    listCard("Never fired", neverFired(run)),
  ];
  return element(
    "main",
    { class: "overview", id: anchor, hidden: true },
    element("p", { class: "crumbs" }, element("a", { href: "#" }, "← All runs")),
    element("h1", {}, runName(run)),
    element("p", { class: "name" }, coverageText(run)),
    run.simulation && element("p", { class: "name" }, sampleText(run)),
    run.scenarioDescription && element("p", {}, run.scenarioDescription),
    notes.length > 0 &&
      element(
        "div",
        { class: "why" },
        notes.map((note) => element("p", {}, note)),
      ),
    run.error && problemView(run.error),
    element("div", { class: "cards" }, facts),
    element("h2", {}, "Properties"),
    element(
      "div",
      { class: "matrix" },
      element(
        "table",
        {},
        run.properties.map((property) => propertyRow(property, run)),
      ),
    ),
    profileView(run),
    Object.keys(run.fired).length > 0 && [element("h2", {}, "How often each action fired"), firedTable(run)],
  );
}

function propertyRow(property: PropertyResult, run: RunResult): Markup {
  const { name, kind, description, verdict, trace } = property;
  const tone = { holds: "good", violated: "bad", undecided: "warn" }[verdict];
  const outcome = element(
    trace ? "a" : "span",
    { class: `tag ${tone}`, href: trace && `#${anchorOf(trace)}` },
    propertyText(property, run),
  );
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
