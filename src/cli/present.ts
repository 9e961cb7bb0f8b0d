/** Shows the runs of a command as they end, then saves and sums them up. */
import type { CommandResult, RunResult } from "../run/result.js";
import { optionsOf, type RunFlags } from "./options.js";
import type { Invocation } from "./invocation.js";

export async function carryOut(
  invocation: Invocation,
  command: CommandResult["command"],
  specs: string[],
  flags: RunFlags,
): Promise<never> {
  const signal = invocation.interruption();
  const [{ runCommand }, { ProgressDisplay }, show] = await Promise.all([
    import("../run/command.js"),
    import("./progress.js"),
    runPrinter(invocation, command),
  ]);
  const display = new ProgressDisplay(process.stderr);
  const result = await runCommand(command, specs, {
    ...optionsOf(flags),
    signal,
    onProgress: (progress, run) => display.update(run, progress),
    onNotice(notice) {
      display.clear();
      invocation.notify(notice);
    },
    onRun(run) {
      display.clear();
      show(run);
    },
  });
  return finish(invocation, result, flags.reports);
}

export async function runPrinter(
  invocation: Invocation,
  command: CommandResult["command"],
): Promise<(run: RunResult) => void> {
  if (invocation.json) return () => undefined;
  const { runText } = await import("../report/terminal/index.js");
  return (run) => invocation.print(runText(run, command, invocation.style));
}

export async function finish(invocation: Invocation, found: CommandResult, reports: string): Promise<never> {
  const { save } = await import("../api/save.js");
  const { result, saved } = await save(found, reports);
  if (!invocation.json && (result.runs.length > 0 || result.shard)) {
    const { summaryText } = await import("../report/terminal/index.js");
    invocation.print(summaryText(result, invocation.style, saved));
  }
  if (process.env.GITHUB_ACTIONS) {
    const { reportToGitHub } = await import("../report/github.js");
    const annotations = await reportToGitHub(result);
    if (annotations !== "") process.stdout.write(`${annotations}\n`);
  }
  const { commandAnswer } = await import("./answer.js");
  return invocation.end(result.status, result.errors, commandAnswer(result, saved.files));
}
