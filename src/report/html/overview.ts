/** The index: which engine breaks which property in which scenario, and how to read that. */
import type { CommandResult } from "../../run/result.js";
import { isWitness } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { digestOf } from "../paths.js";
import { brokenIn, type Matrix, matricesOf, neverBrokenNote, totalText } from "../words/runs.js";
import { counted } from "../words/text.js";
import { confirmationSlot } from "./confirmations.js";
import type { Exhibit } from "./exhibit.js";
import { matrixView } from "./matrix.js";
import { note, problemView, tag } from "./parts.js";

const TONES = { passed: "good", failed: "bad", error: "bad", incomplete: "warn" } as const;
const SERVERS_ANCHOR = "real-servers";

export function overviewTitle({ command, runs }: CommandResult): string {
  const specs = [...new Set(runs.map(({ spec }) => spec))];
  return `everyrun ${command}${specs.length === 1 ? ` ${specs[0]}` : ""}`;
}

export function overview(result: CommandResult, exhibits: readonly Exhibit[]): Markup {
  const matrices = matricesOf(result.runs);
  const counterexamples = exhibits.filter(({ trace }) => !isWitness(trace));
  const section = (matrix: Matrix): Content => {
    const doubt = neverBrokenNote(result.runs.filter(({ spec }) => spec === matrix.spec));
    return element(
      "section",
      { id: specAnchor(matrix) },
      element("h2", {}, matrix.spec, matrix.description && element("span", { class: "name" }, matrix.description)),
      enginesView(matrix),
      matrixView(matrix, result.command === "verify", exhibits),
      doubt && note(doubt),
    );
  };
  const skipped = result.skipped.map(({ spec, scenario }) => `${spec} / ${scenario}`);
  return element(
    "main",
    { class: "overview", "data-title": overviewTitle(result) },
    element("h1", {}, `everyrun ${result.command}`, tag(TONES[result.status], totalText(result))),
    result.shard && note(`Shard ${result.shard.index} of ${result.shard.count}`),
    result.errors.map(problemView),
    element("div", { class: "cards" }, guide(result), matrices.length > 1 && contents(matrices, counterexamples)),
    matrices.map(section),
    skipped.length > 0 && [element("h2", {}, "Left out as slow"), note(`${skipped.join(", ")}. --all runs them.`)],
    counterexamples.length > 0 && onRealServers(counterexamples),
  );
}

function specAnchor({ spec }: Matrix): string {
  return `spec-${digestOf(spec)}`;
}

function guide({ command, runs }: CommandResult): Markup {
  const isAnyForeseen = command === "verify" && runs.some((run) => run.status === "passed" && brokenIn(run).length > 0);
  const term = (word: string): Markup => element("strong", {}, word);
  const points = [
    [
      [
        "Each cell is one run. Its column is an ",
        term("engine"),
        ": one version of the protocol's logic, such as the ",
      ],
      [
        "code before a fix or after it. Its row is a ",
        term("scenario"),
        ": the sizes and faults that it is tried under.",
      ],
    ],
    [
      [tag("bad", "A property in red"), " is broken, and opens the steps that break it. ", tag("good", "holds")],
      " means that no order of events breaks one, given the run's assumptions and bounds. The count under it opens those.",
    ],
    isAnyForeseen && [
      [
        term("As expected"),
        " includes red cells. A spec keeps its known bugs as engines, and says what each must break. ",
      ],
      "A run passes if it breaks exactly that, which shows that the model can find the bug.",
    ],
  ];
  return element(
    "div",
    { class: "card guide" },
    element("h3", {}, "How to read this"),
    points.map((point) => point && element("p", {}, point)),
  );
}

function contents(matrices: readonly Matrix[], counterexamples: readonly Exhibit[]): Markup {
  const entries = matrices.map((matrix) => {
    const runs = matrix.rows.flatMap(({ cells }) => cells.filter((run) => run !== undefined));
    const found = counterexamples.filter(({ trace }) => trace.spec === matrix.spec).length;
    const troubled = runs.filter(({ status }) => status !== "passed").length;
    const counts = [counted(runs.length, "run"), ...(found > 0 ? [counted(found, "counterexample")] : [])];
    return element(
      "li",
      {},
      element("a", { href: `#${specAnchor(matrix)}` }, matrix.spec),
      element("span", { class: "name" }, ` ${counts.join(", ")} `),
      troubled > 0 && tag("bad", `${troubled} did not pass`),
    );
  });
  const servers = element("li", {}, element("a", { href: `#${SERVERS_ANCHOR}` }, "On real servers"));
  return element(
    "nav",
    { class: "card contents" },
    element("h3", {}, "Contents"),
    element("ol", {}, entries, counterexamples.length > 0 && servers),
  );
}

function enginesView({ engines, engineDescriptions }: Matrix): Content {
  const entries = engines.map((engine, at) => {
    const description = engineDescriptions[at];
    return description && [element("dt", {}, engine), element("dd", {}, description)];
  });
  return entries.some(Boolean) && element("dl", { class: "engines" }, entries);
}

function onRealServers(counterexamples: readonly Exhibit[]): Markup {
  const none = "None of these counterexamples has been tried on real servers. If a spec has a driver, ";
  return element(
    "section",
    { id: SERVERS_ANCHOR },
    element("h2", {}, "On real servers"),
    element(
      "div",
      { class: "cards" },
      counterexamples.map((exhibit) => confirmationSlot("entry", exhibit)),
      element(
        "p",
        { class: "name if-alone" },
        none,
        element("code", {}, "everyrun confirm"),
        " does that, and adds the outcome here.",
      ),
    ),
  );
}
