import type { RunResult } from "../../run/result.js";
import { profileNotes, type ProfileTable, profileTables } from "../words/profile.js";
import { numeral, visible } from "../words/text.js";
import { columnsOf, padded, widestOf } from "./columns.js";
import { indent, type Pen, spaced, wrap } from "./pen.js";

const MOST_ROWS = 20;

export function profileLines(run: RunResult, pen: Pen): string[] {
  const notes = profileNotes(run).flatMap((note) => wrap([note], pen.width - 2).map(pen.yellow));
  return spaced(...profileTables(run).map((table) => tableLines(table, pen)), notes);
}

function tableLines({ title, note, header, rows }: ProfileTable, pen: Pen): string[] {
  const shown = [header, ...rows.slice(0, MOST_ROWS)].map((cells) => cells.map(visible));
  const widths = header.map((_, column) => widestOf(shown.map((cells) => cells[column])));
  const aligned = (cell: string, column: number): string =>
    column === 0 ? padded(cell, widths[0]) : " ".repeat(widths[column] - columnsOf(cell)) + cell;
  const [head, ...body] = shown.map((cells) => cells.map(aligned).join("  ").trimEnd());
  const rest = rows.length > MOST_ROWS ? [`and ${numeral(rows.length - MOST_ROWS)} more, in the reports`] : [];
  return [
    pen.bold(title),
    ...indent([...wrap([note], pen.width - 4, ""), head].map(pen.dim)),
    ...indent([...body.map(pen.plain), ...rest.map(pen.dim)]),
  ];
}
