import type { Command } from "commander";
import { type RunFlags, withOneRunOptions, withSearchOptions } from "./options.js";
import { carryOut } from "./present.js";
import type { Invocation } from "./invocation.js";

export function addCheck(program: Command, invocation: Invocation): void {
  withOneRunOptions(withSearchOptions(program.command("check")))
    .summary("explore a spec; any violation fails")
    .description("Explore every run of a spec, by default on its first engine and scenario. Any violation fails.")
    .option("--keep-going", "go on after a violation, until every property is decided")
    .action((specs: string[], flags: RunFlags) => carryOut(invocation, "check", specs, flags));
}
