/** The end of a command: which engine breaks which property, and where the reports are. */
import type { CommandResult, RunResult } from "../../run/result.js";
import {
  brokenIn,
  undecidedIn,
  withinBounds,
  type Matrix,
  matricesOf,
  neverBrokenNotes,
  totalText,
  verdictText,
} from "../words/runs.js";
import { counted } from "../words/text.js";
import { isWitness } from "../../trace/trace.js";
import type { Saved } from "../saved.js";
import { padded, widestOf } from "./columns.js";
import { indent, type Pen, spaced, wrap } from "./pen.js";
import { STATUS_LOOKS } from "./run.js";

/** With more counterexamples than this, the page is the way to them. */
const MAX_FILES_LISTED = 6;

export function summaryLines(result: CommandResult, pen: Pen, saved?: Saved): string[] {
  const matrices = matricesOf(result.runs).filter((matrix) => matrix.rows.length * matrix.engines.length > 1);
  const { mark, colour } = STATUS_LOOKS[result.status];
  const slow = result.skipped.map(
    ({ spec, scenario }, at, all) => `${spec} / ${scenario}${at < all.length - 1 ? "," : ""}`,
  );
  const total =
    result.command === "verify" || result.runs.length > 1 ? [pen[colour](`${mark} ${totalText(result)}`)] : [];
  const doubts = neverBrokenNotes(result).flatMap((note) => wrap(note.split(" "), pen.width).map(pen.yellow));
  return spaced(...matrices.map((matrix) => matrixLines(matrix, pen)), doubts, [
    ...total,
    ...(slow.length > 0 ? wrap(["Left out as slow (see --all):", ...slow], pen.width).map(pen.dim) : []),
    ...(saved ? savedLines(saved, pen) : []),
  ]);
}

/** Property names are too long for cells, so the cells number them. */
function matrixLines({ spec, engines, rows }: Matrix, pen: Pen): string[] {
  const runs = rows.flatMap((row) => row.cells.filter((run) => run !== undefined));
  const broken = [...new Set(runs.flatMap((run) => brokenIn(run).map(({ name }) => name)))];
  const cellText = (run: RunResult | undefined): string => {
    if (!run) return "-";
    const numbers = brokenIn(run).map(({ name }) => broken.indexOf(name) + 1);
    const verdict =
      numbers.length > 0 && !run.error ? `breaks ${numbers.sort((a, b) => a - b).join(",")}` : verdictText(run);
    const isOpen = run.verdict === "violated" && !run.error && undecidedIn(run).length > 0;
    const rest = isOpen ? ", rest undecided" : run.unchecked.length > 0 ? ", rest not checked" : "";
    const bounded = verdict === "holds" && withinBounds(run) ? "*" : "";
    return `${verdict}${bounded}${rest}${run.status === "passed" ? "" : ` ${STATUS_LOOKS[run.status].mark}`}`;
  };
  const inkFor = (run: RunResult | undefined): Pen["plain"] => {
    if (run?.status === "passed" && run.verdict === "violated") return pen.magenta;
    return run ? pen[STATUS_LOOKS[run.status].colour] : pen.dim;
  };
  const table = [[spec, ...engines], ...rows.map((row) => [`  ${row.scenario}`, ...row.cells.map(cellText)])];
  const cell = (row: number, column: number): string =>
    padded(table[row][column], column === engines.length ? 0 : widestOf(table.map((cells) => cells[column])) + 3);
  const legend = wrap(
    [
      ...broken.map((name, at) => `${at + 1} ${name}  `),
      ...(runs.some((run) => verdictText(run) === "holds" && withinBounds(run)) ? ["* within its bounds"] : []),
    ],
    pen.width - 2,
    "",
  );
  return [
    table[0].map((_, column) => pen.bold(cell(0, column))).join(""),
    ...rows.map(({ cells }, at) =>
      [pen.plain(cell(at + 1, 0)), ...cells.map((run, column) => inkFor(run)(cell(at + 1, column + 1)))].join(""),
    ),
    ...indent(legend.map((line) => pen.dim(line.trimEnd()))),
  ];
}

function savedLines({ files, index }: Saved, pen: Pen): string[] {
  const isFew = files.size <= MAX_FILES_LISTED;
  const holding = isFew
    ? ""
    : `, with ${counted(files.size, [...files.keys()].every(isWitness) ? "saved run" : "counterexample")}`;
  return [
    ...(isFew ? Array.from(files.values(), (file) => pen.dim(`Saved ${file}`)) : []),
    ...(index ? [pen.dim(`Report: ${index}${holding}`)] : []),
  ];
}
