import type { Command } from "commander";
import { parserOf, type RunFlags, withOneRunOptions, withRunOptions } from "./options.js";
import { carryOut } from "./present.js";
import type { Invocation } from "./invocation.js";

export function addSimulate(program: Command, invocation: Invocation): void {
  withOneRunOptions(withRunOptions(program.command("simulate")))
    .summary("make random runs of a model too large to finish")
    .description("Make seeded random runs, and shrink the first that fails. Finding nothing proves nothing.")
    .option(
      "--runs <n>",
      "how many runs (default: 10000 and more while they cover new states, or with --timeout as many as fit)",
      parserOf("runs"),
    )
    .option("--steps <n>", "the most steps in one run (default: it varies, up to 1000)", parserOf("steps"))
    .option("--seed <n>", "the same seed gives the same runs (default: random)", parserOf("seed"))
    .action((specs: string[], flags: RunFlags) => carryOut(invocation, "simulate", specs, flags));
}
