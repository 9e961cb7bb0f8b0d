import type { Command } from "commander";
import type { Invocation } from "./invocation.js";
import { type RunFlags, withOneRunOptions, withSearchOptions } from "./options.js";
import { carryOut } from "./present.js";

export function addFind(program: Command, invocation: Invocation): void {
  withOneRunOptions(withSearchOptions(program.command("find")))
    .summary("show a run that reaches a `sometimes` property")
    .description("Find a run that reaches the `sometimes` property named by --property, and save it.")
    .action((specs: string[], flags: RunFlags) => carryOut(invocation, "find", specs, flags));
}
