import type { CommandResult, RunResult } from "./result.js";

type Judgement = Pick<RunResult, "verdict" | "status" | "unexpected" | "missed">;

/** A run before it is held against what was asked of it. */
export type Evidence = Omit<RunResult, keyof Judgement>;

/** The one place where a pass is decided. Anything short of a finished search with every property decided is none. */
export function judge(command: CommandResult["command"], run: Evidence): RunResult {
  const withVerdict = (verdict: string): string[] =>
    run.properties.filter((property) => property.verdict === verdict).map(({ name }) => name);
  const [violated, held] = [withVerdict("violated"), withVerdict("holds")];
  const expected = command === "verify" ? run.expected : [];
  const unexpected = violated.filter((name) => !expected.includes(name));
  const missed = expected.filter((name) => held.includes(name));
  const isFinished =
    command === "simulate"
      ? !run.error && run.stoppedBy !== "interrupt" && run.stoppedBy !== "max-memory"
      : !run.error && !run.stoppedBy && run.properties.length > 0 && withVerdict("undecided").length === 0;
  const whenFinished = command === "simulate" ? "nothing-found" : "holds";
  const verdict = violated.length > 0 ? "violated" : isFinished ? whenFinished : "incomplete";
  const isFailed = unexpected.length + missed.length > 0;
  const status = run.error ? "error" : isFailed ? "failed" : isFinished ? "passed" : "incomplete";
  return { ...run, verdict, status, unexpected, missed };
}
