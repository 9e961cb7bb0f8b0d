/** One finished run. */
import type { CommandResult, Problem, RunResult, Status } from "../../run/result.js";
import {
  boundTexts,
  caveatsOf,
  claimText,
  coverageText,
  idleTexts,
  leftUndecided,
  neverFired,
  paramsText,
  placeText,
} from "../words/runs.js";
import { propertyText, runName, sampleText, surprisesOf } from "../words/runs.js";
import { counted, duration, numeral, orNone } from "../words/text.js";
import { padded, widestOf } from "./columns.js";
import { indent, type Pen, spaced, wrap } from "./pen.js";
import { profileLines } from "./profile.js";
import { executionLines, traceLines } from "./trace.js";

export const STATUS_LOOKS = {
  passed: { mark: "✓", colour: "green" },
  failed: { mark: "✗", colour: "red" },
  error: { mark: "!", colour: "red" },
  incomplete: { mark: "?", colour: "yellow" },
} as const satisfies Record<Status, unknown>;

const STATUS_OF = { holds: "passed", violated: "failed", undecided: "incomplete" } as const;

export function problemLines({ message, place, story }: Problem, pen: Pen): string[] {
  return spaced(
    [...`error: ${message}`.split(/\r?\n/).map(pen.red), ...(place ? [pen.plain(`  at ${placeText(place)}`)] : [])],
    story ? ["The steps that lead there:", ...indent(executionLines(story, pen))] : [],
  );
}

export function runLines(run: RunResult, command: CommandResult["command"], pen: Pen): string[] {
  const failures = run.properties.flatMap(({ name, trace }) =>
    trace && (command !== "verify" || run.unexpected.includes(name)) ? [traceLines(trace, pen)] : [],
  );
  const problem = run.error ? problemLines(run.error, pen) : [];
  if (command === "verify") {
    const details = spaced(
      run.status === "passed" ? [] : [...surprisesOf(run).map(pen.red), ...caveatLines(run, pen)],
      ...failures,
      problem,
      profileLines(run, pen),
    );
    const idle = run.verdict === "holds" ? listed("Never fired", neverFired(run), pen).map(pen.dim) : [];
    const unknown = leftUndecided(run).length > 0 ? caveatLines(run, pen) : [];
    return [
      oneLine(run, pen),
      ...indent([...idle, ...unknown]),
      ...(details.length > 0 ? [...indent(details), ""] : []),
    ];
  }
  const title = [
    pen.bold(runName(run)),
    ...wrap([paramsText(run.params)], pen.width, "")
      .filter(Boolean)
      .map(pen.dim),
  ];
  const hasRun = run.states > 0 || Boolean(run.transitions) || !run.error;
  return [
    ...spaced(
      title,
      ...failures,
      problem,
      ...(hasRun ? [propertyLines(run, pen), coverageLines(run, pen), profileLines(run, pen)] : []),
    ),
    "",
  ];
}

function oneLine(run: RunResult, pen: Pen): string {
  const { mark, colour } = STATUS_LOOKS[run.status];
  const isForeseen = run.status === "passed" && run.verdict === "violated";
  const verdict = claimText(run) + (isForeseen ? ", as expected" : "");
  const ending = run.properties.reduce((sum, { endsAtBound = 0 }) => sum + endsAtBound, 0);
  const size =
    counted(BigInt(run.exactStates), "state") +
    (ending > 0 ? `, of which ${numeral(ending)} end a run at a bound` : "");
  const figures = pen.dim(`(${size}, ${duration(run.seconds)})`);
  return `${pen[colour](mark)} ${pen.plain(runName(run))}: ${pen[run.status === "passed" ? "plain" : colour](verdict)} ${figures}`;
}

function propertyLines(run: RunResult, pen: Pen): string[] {
  const width = widestOf(run.properties.map(({ name }) => name));
  return run.properties.map((property) => {
    const { mark, colour } = STATUS_LOOKS[STATUS_OF[property.verdict]];
    return `${pen[colour](mark)} ${pen.plain(padded(property.name, width))}  ${pen[colour](propertyText(property, run))}`;
  });
}

function coverageLines(run: RunResult, pen: Pen): string[] {
  return [
    pen.plain(coverageText(run)),
    ...wrap([sampleText(run) ?? ""], pen.width, "")
      .filter(Boolean)
      .map(pen.plain),
    ...listed("Within these bounds", orNone(boundTexts(run)), pen).map(pen.dim),
    ...orNone(run.assumptions)
      .flatMap((assumption) => listed("Assuming", [assumption], pen))
      .map(pen.dim),
    ...listed("Never fired", orNone(idleTexts(run)), pen).map(neverFired(run).length > 0 ? pen.yellow : pen.dim),
    ...caveatLines(run, pen),
  ];
}

function caveatLines(run: RunResult, pen: Pen): string[] {
  return caveatsOf(run).flatMap((caveat) => wrap(caveat.split(/(?<=:) (?=\.bounds)/), pen.width - 2).map(pen.yellow));
}

function listed(title: string, items: readonly string[], pen: Pen): string[] {
  const pieces = items.map((item, at) => (at < items.length - 1 ? `${item};` : item));
  return items.length > 0 ? wrap([`${title}:`, ...pieces], pen.width - 2) : [];
}
