/** A whole command, for a GitHub job summary. */
import type { CommandResult, Problem, RunResult } from "../../run/result.js";
import { problemText, traceText } from "../terminal/index.js";
import {
  caveatsOf,
  claimText,
  gapsIn,
  leftUndecided,
  type Matrix,
  matricesOf,
  neverBrokenNotes,
  runName,
  surprisesOf,
  totalText,
} from "../words/runs.js";
import { blocks, bullets, fenced, plain, table } from "./escape.js";
import { profileBlock } from "./profile.js";

/** GitHub drops a step's summary of more than 1 MiB, and a character can take three bytes. */
const MAX_DETAIL_CHARACTERS = 250_000;

const MARKS = { passed: "✅", failed: "❌", error: "💥", incomplete: "⚠️" };

export function summaryMarkdown(result: CommandResult): string {
  const details = [
    ...result.errors.map(problemBlock),
    ...result.runs
      .filter((run) => run.status !== "passed" || leftUndecided(run).length > 0 || run.profile?.code)
      .map(runBlock),
  ];
  let left = MAX_DETAIL_CHARACTERS;
  const shown = details.filter((detail) => (left -= detail.length) > 0);
  const summary = blocks(
    `## ${MARKS[result.status]} everyrun ${result.command}`,
    plain(totalText(result)),
    ...matricesOf(result.runs).map(matrixTable),
    ...neverBrokenNotes(result).map(plain),
    ...shown,
    shown.length < details.length && "The rest is in the log and the reports.",
  );
  return `${summary}\n\n`;
}

function matrixTable({ spec, engines, rows }: Matrix): string {
  const cell = (run: RunResult | undefined): string =>
    run ? `${MARKS[run.status]} ${plain([claimText(run), ...gapsIn(run).map(({ text }) => text)].join("; "))}` : "";
  return table(
    [spec, ...engines].map(plain),
    rows.map(({ scenario, cells }) => [plain(scenario), ...cells.map(cell)]),
  );
}

function problemBlock(problem: Problem): string {
  return fenced("text", problemText(problem).split("\n"));
}

function runBlock(run: RunResult): string {
  return blocks(
    `### ${MARKS[run.status]} ${plain(runName(run))}`,
    bullets([...surprisesOf(run), ...caveatsOf(run)].map(plain)),
    run.error && problemBlock(run.error),
    ...run.properties.map(
      ({ name, trace }) => trace && run.unexpected.includes(name) && fenced("text", traceText(trace).split("\n")),
    ),
    profileBlock(run),
  );
}
