/** Text for a terminal or a log, to be printed with a newline after it. */
import type { CommandResult, Problem, RunResult } from "../../run/result.js";
import type { Replay } from "../../trace/replay.js";
import type { Trace } from "../../trace/trace.js";
import type { Saved } from "../saved.js";
import { joinLines, penFor, type Style } from "./pen.js";
import { problemLines, runLines } from "./run.js";
import { summaryLines } from "./summary.js";
import { replayLines, traceLines } from "./trace.js";

export type { Style };

export function traceText(trace: Trace, style: Style = {}): string {
  return joinLines(traceLines(trace, penFor(style)));
}

/** Leaves out `replay.error`, which is a problem like any other. */
export function replayText(trace: Trace, replay: Replay, engine: string, style: Style = {}): string {
  return joinLines(replayLines(trace, replay, engine, penFor(style)));
}

export function problemText(problem: Problem, style: Style = {}): string {
  return joinLines(problemLines(problem, penFor(style)));
}

/** Under `verify`, a run that went as expected is one line. */
export function runText(run: RunResult, command: CommandResult["command"], style: Style = {}): string {
  return joinLines(runLines(run, command, penFor(style)));
}

export function summaryText(result: CommandResult, style: Style = {}, saved?: Saved): string {
  const last = result.runs.at(-1);
  const gap = result.command === "verify" && last?.status === "passed" && !last.profile?.code ? [""] : [];
  return joinLines([...gap, ...summaryLines(result, penFor(style), saved)]);
}
