/** What the overview shares with the view of a counterexample. */
import type { Trace } from "../../trace/trace.js";
import type { Confirmation } from "../confirmations.js";
import { type Content, element, type Markup } from "../markup.js";
import { digestOf } from "../paths.js";
import { runName } from "../words/runs.js";
import { confirmationTitle } from "../words/verdict.js";

export interface Exhibit {
  readonly trace: Trace;
  /** The saved trace. */
  readonly file: string;
  readonly confirmations: readonly Confirmation[];
}

export function anchorOf(trace: Trace): string {
  return `trace-${digestOf(JSON.stringify([trace.source, runName(trace), trace.violation.property]))}`;
}

export function confirmationTag(confirmation: Confirmation): Markup {
  return element("span", { class: `tag ${confirmation.confirmed ? "bad" : "warn"}` }, confirmationTitle(confirmation));
}

export function listCard(title: string, items: readonly Content[]): Content {
  const list = element(
    "ul",
    {},
    items.map((item) => element("li", {}, item)),
  );
  return items.length > 0 && element("div", { class: "card" }, element("h3", {}, title), list);
}
