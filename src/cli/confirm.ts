import type { Command } from "commander";
import type { Attempt } from "../confirm/result.js";
import type { Problem } from "../run/result.js";
import { jsonOption } from "./options.js";
import type { Invocation } from "./invocation.js";

export function addConfirm(program: Command, invocation: Invocation): void {
  program
    .command("confirm")
    .summary("force a saved counterexample on real servers")
    .description(
      "Start real servers, force the steps of a saved counterexample on them, and compare them with the model. " +
        "Exits with 1 if the violation is confirmed, 0 if the steps ran clean, 3 if the servers parted ways with " +
        "the model, and 2 if they could not be started.",
    )
    .argument("<trace>", "the counterexample's .json file")
    .option("--server <path>", "the server program, or the folder that holds it (default: look on PATH)")
    .option("--engine <name>", "compare the servers with this engine (default: the trace's own)")
    .option("--spec <spec>", "the spec, if it is no longer where the trace says")
    .addOption(jsonOption())
    .action(async (file: string, flags: { server?: string; engine?: string; spec?: string }) => {
      const signal = invocation.interruption();
      const { runConfirm } = await import("../confirm/confirm.js");
      const { STATUS_OF } = await import("../confirm/result.js");
      const { answerOf, attemptText, progressText } = await import("../confirm/words.js");
      const pen = (await import("../report/terminal/pen.js")).penFor(invocation.style);
      const result = await runConfirm(file, {
        ...flags,
        signal,
        onStep: (execution, step, isCompared) => invocation.print(progressText(execution, step, isCompared, pen)),
      });
      if (result.outcome === "interrupted") invocation.print("Interrupted. No server is left running.");
      if ("trace" in result) invocation.print(attemptText(result, pen));
      const errors = "trace" in result ? await record(file, result, invocation) : result.errors;
      const status = errors.length > 0 ? "error" : STATUS_OF[result.outcome];
      const answer = { ok: status === "passed", command: "confirm", status, ...answerOf(result), runs: [] };
      await invocation.end(status, errors, answer);
    });
}

/** An outcome is kept only with the very steps that it is about. */
async function record(file: string, attempt: Attempt, invocation: Invocation): Promise<Problem[]> {
  const { trace, engine, replay } = attempt;
  const isAsSaved = replay.differences.length === 0 && replay.violation?.property === trace.violation.property;
  if (engine !== trace.engine || !isAsSaved) {
    const cause =
      engine === trace.engine ? "the trace no longer goes as it was saved" : "this is not the trace's engine";
    invocation.print(`\nNot recorded in the reports: ${cause}.`);
    return [];
  }
  const { confirmationOf } = await import("../confirm/words.js");
  const { saveConfirmation } = await import("../report/write.js");
  try {
    await saveConfirmation(file, trace, confirmationOf(attempt));
    invocation.print("\nRecorded in the reports beside the trace.");
    return [];
  } catch (error) {
    return [{ message: (error as Error).message }];
  }
}
