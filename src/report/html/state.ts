/** The state after the current step: each node's fields with the changes marked, and the messages in flight. */
import type { Execution, TraceState } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import { type Content, element, type Markup } from "../markup.js";
import { channelText, sidesText } from "../words/steps.js";
import { groupBy } from "../words/text.js";
import type { Frame, Timeline } from "../words/timeline.js";
import { labelOf, pathText } from "../words/values.js";
import { fieldsOf, valueCell } from "./fields.js";
import { during, stretchesOf } from "./timed.js";

/** The characters that the values in a row have between them. */
const ROW_ROOM = 48;
const MAX_COLUMNS = 4;

interface Column {
  readonly title: Content;
  valueIn(state: TraceState): unknown;
}

/** Nodes of one role stand side by side, so that it shows where they disagree. */
export function stateView(execution: Execution, { frames }: Timeline): Content {
  const flag = (textIn: (state: TraceState) => string | undefined): Content =>
    stretchesOf(frames, ({ state }) => textIn(state)).map(({ text, from, to }) =>
      element("span", { class: "timed tag bad", ...during(from, to) }, text),
    );
  const nodeColumn = ({ id }: Execution["nodes"][number]): Column => ({
    title: [
      id,
      " ",
      flag(({ down, paused }) => (down?.includes(id) ? "down" : paused?.includes(id) ? "paused" : undefined)),
    ],
    valueIn: ({ nodes }) => nodes?.[id],
  });
  const roles = [...groupBy(execution.nodes, ({ role }) => role).values()];
  const tables: Column[][] = roles.flatMap(inChunks).map((nodes) => nodes.map(nodeColumn));
  if (execution.model === "machine") tables.push([{ title: "value", valueIn: ({ state }) => state }]);
  if (frames.some(({ state }) => state.ghost !== undefined)) {
    tables.push([{ title: "ghost, which no node sees", valueIn: ({ ghost }) => ghost }]);
  }
  const partition = flag((state) => state.partition && `partition: ${sidesText(state.partition)}`);
  return element(
    "section",
    {},
    element("h3", {}, "State", partition),
    tables.map((columns) => table(columns, frames)),
  );
}

function inChunks<T>(items: readonly T[]): T[][] {
  const chunks = Math.ceil(items.length / MAX_COLUMNS);
  const size = Math.ceil(items.length / chunks);
  return Array.from({ length: chunks }, (_, chunk) => items.slice(chunk * size, (chunk + 1) * size));
}

function table(columns: readonly Column[], frames: readonly Frame[]): Markup {
  const values = columns.map(({ valueIn }) => frames.map(({ state }) => valueIn(state)));
  const rows = fieldsOf(frames, values, ROW_ROOM / columns.length).map(({ path, cells }) =>
    element(
      "tr",
      { class: "field" },
      element("th", { class: "name" }, pathText(path)),
      cells.map((cell) => element("td", {}, valueCell(cell, frames[0].number))),
    ),
  );
  const head = element(
    "tr",
    {},
    element("td"),
    columns.map(({ title }) => element("th", {}, title)),
  );
  return element("table", { class: "nodes" }, head, rows);
}

export function inFlightView({ frames, journeys }: Timeline): Content {
  const items = [...journeys.values()]
    .filter(({ inFlightUntil }) => inFlightUntil >= frames[0].number)
    .map(({ message, sentAt, inFlightUntil }) =>
      element(
        "li",
        { class: "timed", ...during(sentAt, inFlightUntil) },
        element("span", { class: "name" }, `${message.from} → ${message.to}${channelText(message)} `),
        labelOf(message.message),
        element(
          "span",
          { class: "name" },
          ` from step ${sentAt}`,
          message.tag !== undefined && `, tag ${format(message.tag)}`,
        ),
      ),
    );
  const none = stretchesOf(frames, ({ step }: Frame) => (step.inFlight.length === 0 ? "nothing" : undefined)).map(
    ({ text, from, to }) => element("li", { class: "timed name", ...during(from, to) }, text),
  );
  return element("section", {}, element("h3", {}, "In flight"), element("ul", { class: "in-flight" }, items, none));
}
