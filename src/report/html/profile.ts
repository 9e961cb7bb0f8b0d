import type { RunResult } from "../../run/result.js";
import { type Content, element, type Markup } from "../markup.js";
import { profileNotes, profileTables } from "../words/profile.js";

export function profileView(run: RunResult): Content {
  const tables = profileTables(run).map(({ title, note, header, rows }) => {
    const head = element(
      "tr",
      {},
      header.map((text) => element("th", { scope: "col" }, text)),
    );
    const table = element("table", {}, element("thead", {}, head), element("tbody", {}, rows.map(rowView)));
    return [
      element("h2", {}, title),
      element("p", { class: "name" }, note),
      element("div", { class: "matrix" }, table),
    ];
  });
  return [tables, profileNotes(run).map((note) => element("p", { class: "why" }, note))];
}

function rowView([name, ...figures]: readonly string[]): Markup {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name),
    figures.map((figure) => element("td", {}, figure)),
  );
}
