/** `everyrun/vitest`: a test for each run. */
import { describe, test } from "vitest";
import type { Specs } from "./api/index.js";
import "./entry.js";
import { problemText, runText } from "./report/terminal/index.js";
import { neverBrokenNote } from "./report/words/runs.js";
import { performPlan, prepare } from "./run/command.js";
import { checkOptions, type VerifyOptions } from "./run/options.js";

export type TestOptions = Omit<VerifyOptions, "shard" | "reports">;

/**
 * Declares a test for every engine in every scenario, which passes if the run breaks exactly what is expected of it.
 * Await it at the top of a test file. In a CommonJS project, give that file the extension `.mts`.
 */
export async function testSpecs(specs: Specs = "specs", options: TestOptions = {}): Promise<void> {
  checkOptions("testSpecs", options);
  const plan = await prepare("verify", [specs].flat(), options);
  for (const problem of plan.errors) test(problem.message.split("\n")[0], () => fail(problemText(problem, {})));
  for (const name of new Set([...plan.runs.map(({ spec }) => spec.name), ...plan.skipped.map(({ spec }) => spec)])) {
    describe(name, () => {
      for (const run of plan.runs.filter(({ spec }) => spec.name === name)) {
        // The search has limits of its own, which say what was covered. A test's timeout would say nothing.
        test(
          `${run.engine} in ${run.scenario}${run.hunt ? " (only hunts for what it expects)" : ""}`,
          { timeout: 0 },
          async (context) => {
            const signal = AbortSignal.any([context.signal, ...(options.signal ? [options.signal] : [])]);
            const [result] = await performPlan("verify", [run], { ...options, signal });
            if (result.status !== "passed") fail(runText(result, "verify", {}));
            const doubt = neverBrokenNote([result]);
            if (doubt) await context.annotate(doubt);
          },
        );
      }
      for (const { spec, scenario } of plan.skipped) if (spec === name) test.skip(`${scenario} (slow)`);
    });
  }
}

/** The text says where the fault is. A stack would only point here. */
function fail(text: string): never {
  throw Object.assign(new Error(text), { stack: "" });
}
