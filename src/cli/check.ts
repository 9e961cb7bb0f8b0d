import type { Command } from "commander";
import { type RunFlags, setOption, SPEC_ARGUMENT, withSearchOptions } from "./options.js";
import { carryOut } from "./present.js";
import type { Session } from "./session.js";

export function addCheck(program: Command, session: Session): void {
  withSearchOptions(program.command("check"))
    .summary("explore a spec; any violation fails")
    .description("Explore every run of a spec, by default on its first engine and scenario. Any violation fails.")
    .argument("<spec...>", SPEC_ARGUMENT)
    .addOption(setOption())
    .option("--keep-going", "go on after a violation, until every property is decided")
    .action((specs: string[], flags: RunFlags) => carryOut(session, "check", specs, flags));
}
