/** JUnit XML: a suite for each spec, and a case for each run. */
import type { CommandResult, Problem, RunResult, Status } from "../run/result.js";
import { type Attributes, element, lines, Markup } from "./markup.js";
import { SIGNATURE } from "./own-files.js";
import { problemText, runText } from "./terminal/index.js";
import { caveatsOf, claimText, coverageText, limitsOf, scenarioName, surprisesOf } from "./words/runs.js";
import { groupBy, orNone, visible } from "./words/text.js";

interface Case {
  readonly suite: string;
  readonly name: string;
  readonly status: Status | "skipped";
  readonly seconds: number;
  readonly body: Markup;
}

const NEWLINE = new Markup("\n");

export function junitXml({ command, runs, errors, skipped }: CommandResult): string {
  const cases: Case[] = [
    ...runs.map((run): Case => {
      const name = `${scenarioName(run)} / ${run.engine}`;
      return { suite: run.spec, name, status: run.status, seconds: run.seconds, body: bodyOf(run, command) };
    }),
    ...skipped.map(({ spec, scenario }): Case => {
      const body = element("skipped", { message: "slow: name the scenario, or use --all" });
      return { suite: spec, name: scenario, status: "skipped", seconds: 0, body };
    }),
    ...errors.map((problem, at): Case => {
      return { suite: "everyrun", name: `error ${at + 1}`, status: "error", seconds: 0, body: errorOf(problem) };
    }),
  ];
  const suites = Array.from(
    groupBy(cases, ({ suite }) => suite),
    ([name, inSuite]) => [element("testsuite", { name, ...totalsOf(inSuite) }, NEWLINE, inSuite.map(caseOf)), NEWLINE],
  );
  const root = element("testsuites", { name: `everyrun ${command}`, ...totalsOf(cases) }, NEWLINE, suites);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${SIGNATURE}\n${root.source}\n`;
}

function caseOf({ suite, name, seconds, body }: Case): Markup[] {
  return [element("testcase", { classname: suite, name, time: seconds.toFixed(3) }, body), NEWLINE];
}

/** An incomplete search is an error, not a skip: a skipped test would let the build pass. */
function totalsOf(cases: readonly Case[]): Attributes {
  const count = (...statuses: Case["status"][]): number =>
    cases.filter(({ status }) => statuses.includes(status)).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return {
    tests: cases.length,
    failures: count("failed"),
    errors: count("error", "incomplete"),
    skipped: count("skipped"),
    time,
  };
}

function errorOf(problem: Problem): Markup {
  return element("error", { type: "error", message: problem.message }, lines(problemText(problem)));
}

function bodyOf(run: RunResult, command: CommandResult["command"]): Markup {
  if (run.error) return errorOf(run.error);
  if (run.status === "passed") {
    const facts = [
      `${claimText(run)}: ${coverageText(run)}`,
      ...(run.hunt || run.unchecked.length > 0 ? caveatsOf(run) : []),
      ...limitsOf(run).map(([title, items]) => `${title}: ${orNone(items).join("; ")}`),
    ];
    return element("system-out", {}, lines(facts.map(visible).join("\n")));
  }
  const message = (run.status === "failed" ? surprisesOf(run) : caveatsOf(run)).join(" ");
  return element(
    run.status === "failed" ? "failure" : "error",
    { type: run.status, message },
    lines(runText(run, command)),
  );
}
