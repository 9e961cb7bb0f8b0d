/** What `--json` prints. */
import type { CommandResult, Problem, RunResult } from "../run/result.js";
import { lengthOf, type Trace } from "../trace/trace.js";

/** Adds `error`, which is there exactly when the exit code is 2. */
export function answerText(
  answer: { ok?: boolean; runs?: readonly { error?: string }[] },
  problems: readonly Problem[],
): string {
  const messages = new Set([...problems.map(problemLine), ...(answer.runs ?? []).flatMap((run) => run.error ?? [])]);
  const error = messages.size > 0 ? [...messages].join("\n") : undefined;
  const spellInfinity = (_: string, value: unknown): unknown => (value === Infinity ? "Infinity" : value);
  return `${JSON.stringify({ ok: answer.ok, error, ...answer }, spellInfinity, 2)}\n`;
}

export function commandAnswer(result: CommandResult, files: ReadonlyMap<Trace, string>): object {
  const { ok, command, status, runs, skipped, shard, seconds } = result;
  return { ok, command, status, runs: runs.map((run) => runAnswer(run, files)), skipped, shard, seconds };
}

function runAnswer(run: RunResult, files: ReadonlyMap<Trace, string>): object {
  const { spec, engine, scenario, verdict, status, error, properties, ...rest } = run;
  return {
    spec,
    engine,
    scenario,
    verdict,
    status,
    error: error && problemLine(error),
    ...rest,
    neverFired: Object.keys(run.fired).filter((action) => run.fired[action] === 0),
    properties: properties.map(({ trace, ...property }) => ({
      ...property,
      // All that random runs can show true is a `sometimes`, and no script should read "holds" after them.
      verdict: run.simulation && property.verdict === "holds" ? "reached" : property.verdict,
      explanation: trace?.violation.explanation,
      trace: trace && { steps: lengthOf(trace), shortest: trace.shortest, file: files.get(trace) },
    })),
  };
}

function problemLine({ message, place }: Problem): string {
  return place ? `${message} (at ${place.file}${place.line === undefined ? "" : `:${place.line}`})` : message;
}
