import type { Command } from "commander";
import type { ReplayResult } from "../run/replay.js";
import { lengthOf } from "../trace/trace.js";
import { jsonOption, setOption } from "./options.js";
import type { Invocation } from "./invocation.js";

export function addReplay(program: Command, invocation: Invocation): void {
  program
    .command("replay")
    .summary("run a saved counterexample again")
    .description("Run the steps of a saved counterexample again, on its own engine or on another.")
    .argument("<trace>", "the counterexample's .json file")
    .option("--engine <name>", "replay on this engine (default: the trace's own)")
    .option("--spec <spec>", "the spec, if it is no longer where the trace says")
    .addOption(setOption())
    .addOption(jsonOption())
    .action(async (file: string, flags: { engine?: string; spec?: string; set?: Record<string, string> }) => {
      const { runReplay } = await import("../run/replay.js");
      const { replayText } = await import("../report/terminal/index.js");
      const result = await runReplay(file, flags);
      const { trace, replay, engine, set } = result;
      if (trace && replay && engine) {
        const changed = { ...trace, overrides: { ...trace.overrides, ...set } };
        invocation.print(replayText(changed, replay, engine, invocation.style));
      }
      await invocation.end(result.status, result.errors, replayAnswer(result, file));
    });
}

/** One run, in the shape that `check` gives. Its verdict is about the trace's steps alone. */
function replayAnswer({ ok, status, trace, replay, engine, set }: ReplayResult, file: string): object {
  if (!trace || !replay) return { ok, runs: [] };
  const { outcome, violation, obstacle, story, differences } = replay;
  const steps = Math.max(0, lengthOf(story));
  const verdict = status === "failed" ? "violated" : outcome === "passed" ? "holds" : "incomplete";
  const property = violation
    ? { name: violation.property, verdict, explanation: violation.explanation, trace: { steps, file } }
    : { name: trace.violation.property, verdict: outcome === "passed" ? verdict : "undecided" };
  const run = {
    spec: trace.spec,
    engine,
    scenario: trace.scenario,
    params: { ...trace.params, ...set },
    expected: [],
    verdict,
    states: story.steps.length,
    exactStates: String(story.steps.length),
    transitions: steps,
    depth: steps,
    seconds: process.uptime(),
    properties: [property],
    differsAt: differences.map(({ step }) => step),
    undecided: outcome === "undecided" ? replay.remark : undefined,
    blocked: obstacle && { step: obstacle.step, reason: obstacle.reason },
  };
  return { ok, command: "replay", status, outcome, runs: [run] };
}
