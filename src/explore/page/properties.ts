/** Each property's value at the step that is shown, and what the run has shown of it so far. */
import { tag } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { endingOf, reasonOf } from "../../report/words/verdict.js";
import { isLiveness } from "../../model/properties.js";
import type { SystemProperty } from "../../model/system.js";
import type { Execution } from "../../trace/trace.js";
import type { PropertyReading, ReadingOrError } from "../walk/readings.js";

export interface PropertyColumn {
  readonly engine: string;
  /** Absent for an engine that cannot get this far. */
  readonly readings?: readonly ReadingOrError[];
}

export function propertiesView(
  properties: readonly SystemProperty[],
  columns: readonly PropertyColumn[],
  step: number,
): Markup {
  const cell = ({ readings }: PropertyColumn, name: string): Markup => {
    const reading = readings?.find((one) => one.name === name);
    return element("td", {}, reading ? readingView(reading, step) : "–");
  };
  const rows = properties.map(({ name, kind, description }) =>
    element(
      "tr",
      {},
      element(
        "th",
        { title: description },
        name,
        columns.length === 1 && [" ", element("span", { class: "name" }, kind)],
      ),
      columns.map((column) => cell(column, name)),
    ),
  );
  const heads = columns.map(({ engine }) => element("th", {}, engine));
  return element("table", { class: "properties" }, columns.length > 1 && element("tr", {}, element("td"), heads), rows);
}

function readingView(reading: ReadingOrError, here: number): Content {
  if ("error" in reading) return tag("bad", "error");
  const { status, kind, value, step, isOwed } = reading;
  if (status !== "open")
    return tag(status === "reached" ? "good" : "bad", step === here ? status : `${status} at ${step}`);
  if (kind === "sometimes") return tag("name", "not yet");
  // Its predicate only says where the system may stop.
  if (kind === "noDeadlock") return tag("good", value ? "may end here" : "not stuck");
  if (kind === "alwaysPossible" && !value) return tag("name", "not now");
  if (!isLiveness(kind)) return value ? tag("good", "true") : tag("warn", "false for now");
  if (isOwed) return tag("warn", `owed since ${step}`);
  return tag("good", value ? "true" : step === undefined ? "not owed" : `met at ${step}`);
}

/** Why the run, as far as it is shown, is a counterexample. */
export function violationsView(readings: readonly ReadingOrError[], execution: Execution): Content {
  const told = ({ name, status, step = 0, violation }: PropertyReading): Content =>
    violation &&
    status === "violated" &&
    element(
      "div",
      { class: "why" },
      element(
        "p",
        {},
        element("strong", {}, `${name} is violated at step ${step}. `),
        violation.explanation && reasonOf(violation),
      ),
      endingOf({ ...execution, steps: execution.steps.slice(0, step + 1) }, violation).map((text) =>
        element("p", {}, text),
      ),
    );
  return readings.map((reading) => !("error" in reading) && told(reading));
}
