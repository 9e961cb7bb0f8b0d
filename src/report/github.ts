/** Under GitHub Actions: a job summary, and annotations. */
import { appendFile } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import type { CommandResult, SourcePlace, Problem, RunResult } from "../run/result.js";
import { summaryMarkdown } from "./markdown/summary.js";
import { traceText } from "./terminal/index.js";
import { caveatsOf, runName, surprisesOf } from "./words/runs.js";
import { shortened, visible } from "./words/text.js";

/** GitHub cuts a longer annotation off. */
const MAX_MESSAGE = 4000;
/** GitHub shows this many errors for a step, and drops the rest without a word. */
const MAX_ANNOTATIONS = 10;

/** Adds to the job's summary, and returns the lines that make annotations when printed. Elsewhere it does nothing. */
export async function reportToGitHub(result: CommandResult, environment = process.env): Promise<string> {
  if (environment.GITHUB_ACTIONS !== "true") return "";
  const annotate = (title: string, lines: readonly string[], place?: SourcePlace): string => {
    const file = place && relative(environment.GITHUB_WORKSPACE ?? ".", place.file).replaceAll(sep, "/");
    const properties = Object.entries({ title, file, line: place?.line, col: place?.column })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${visible(String(value)).replace(/[%:,]/g, encodeURIComponent)}`);
    const message = shortened(lines.map(visible).join("\n"), MAX_MESSAGE).replace(/[%\n]/g, encodeURIComponent);
    return `::error ${properties.join()}::${message}`;
  };
  const ofProblem = (title: string, { message, place }: Problem): string => annotate(title, message.split("\n"), place);
  const ofRun = (run: RunResult): string => {
    if (run.error) return ofProblem(runName(run), run.error);
    const traces = run.properties.flatMap(({ name, trace }) =>
      trace && run.unexpected.includes(name) ? ["", ...traceText(trace).split("\n")] : [],
    );
    const place = run.source === run.spec ? undefined : { file: resolve(run.source) };
    return annotate(runName(run), [...surprisesOf(run), ...caveatsOf(run), ...traces], place);
  };
  const failures = [
    ...result.errors.map((problem) => ({ name: problem.message.split("\n")[0], line: ofProblem("everyrun", problem) })),
    ...result.runs.filter((run) => run.status !== "passed").map((run) => ({ name: runName(run), line: ofRun(run) })),
  ];
  try {
    if (environment.GITHUB_STEP_SUMMARY) await appendFile(environment.GITHUB_STEP_SUMMARY, summaryMarkdown(result));
  } catch (error) {
    const name = `Cannot write the job summary: ${(error as Error).message}`;
    failures.unshift({ name, line: annotate("everyrun", [name]) });
  }
  const dropped = failures.splice(failures.length > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : Infinity);
  const annotations = failures.map(({ line }) => line);
  if (dropped.length > 0) {
    const cause = `GitHub shows only ${MAX_ANNOTATIONS} errors for a step. The job summary and the log have these too:`;
    annotations.push(annotate(`everyrun: ${dropped.length} more`, [cause, ...dropped.map(({ name }) => name)]));
  }
  return annotations.join("\n");
}
