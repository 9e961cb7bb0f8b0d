import type { Coverage } from "../checkers/checker.js";
import type { CommandResult, RunResult } from "./result.js";

type Judgement = Pick<RunResult, "verdict" | "status" | "unexpected" | "missed">;

/** A run before it is held against what was asked of it. */
export type Evidence = Omit<RunResult, keyof Judgement>;

/**
 * The one place where a pass is decided. Anything short of a finished search with every property decided is none, unless
 * the strategy only samples: then it passes with "nothing-found", and never "holds". A hunt passes by its violations alone.
 */
export function judge(command: CommandResult["command"], run: Evidence, coverage: Coverage = "exhaustive"): RunResult {
  const withVerdict = (verdict: string): string[] =>
    run.properties.filter((property) => property.verdict === verdict).map(({ name }) => name);
  const [violated, held] = [withVerdict("violated"), withVerdict("holds")];
  const expected = command === "verify" ? run.expected : [];
  const unexpected = violated.filter((name) => !expected.includes(name));
  const missed = expected.filter((name) => held.includes(name));
  const isFinished =
    coverage === "sampled"
      ? !run.error && run.stoppedBy !== "interrupt" && run.stoppedBy !== "max-memory"
      : !run.error &&
        (!run.stoppedBy || run.stoppedBy === "decided") &&
        run.properties.length > 0 &&
        withVerdict("undecided").length === 0;
  const whenFinished = coverage === "sampled" ? "nothing-found" : "holds";
  const verdict = violated.length > 0 ? "violated" : isFinished ? whenFinished : "incomplete";
  const isFailed = unexpected.length + missed.length > 0;
  const isCaught = run.hunt && expected.length > 0 && expected.every((name) => violated.includes(name));
  const status = run.error ? "error" : isFailed ? "failed" : isFinished || isCaught ? "passed" : "incomplete";
  return { ...run, verdict, status, unexpected, missed };
}
