/** The timeline of calls: a table with a bar for each, under the steps at which they begin and end. */
import type { Call } from "../../trace/trace.js";
import { type Content, element } from "../markup.js";
import { type CallBar, chartOf } from "../words/calls.js";

export function callsView(calls: readonly Call[] | undefined): Content {
  if (!calls?.length) return undefined;
  const { title, steps, bars } = chartOf(calls);
  // Each step has two columns, so that a bar can begin and end under the middle of its number.
  const columns = 2 * steps.length;
  const row = ({ client, call, from, to, outcome, isUnexplained }: CallBar): Content => {
    const [start, end] = [2 * from + 1, to === undefined ? columns : 2 * to + 1];
    return element(
      "tr",
      { class: isUnexplained && "unexplained" },
      element("th", { scope: "row" }, client),
      element("td", { class: "call" }, call),
      element("td", { colspan: start }),
      element("td", { colspan: end - start, class: to === undefined ? "bar open" : "bar" }, element("span")),
      end < columns && element("td", { colspan: columns - end }),
      element("td", { class: "outcome" }, outcome, isUnexplained && " ✗"),
    );
  };
  const table = element(
    "table",
    {},
    element("colgroup", { span: 2 }),
    element("colgroup", { span: columns, class: "moments" }),
    element(
      "tr",
      {},
      element("td", { colspan: 2 }),
      steps.map((step) => element("th", { colspan: 2, scope: "col" }, step)),
      element("td"),
    ),
    bars.map(row),
  );
  return element("section", { class: "card calls" }, element("h3", {}, title), table);
}
