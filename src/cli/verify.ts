import { type Command, InvalidArgumentError, Option } from "commander";
import { parserOf, type RunFlags, setOption, SPEC_ARGUMENT, withSearchOptions } from "./options.js";
import { carryOut } from "./present.js";
import type { Invocation } from "./invocation.js";

const NO_SET =
  'verify refuses --set: expectations are about a scenario\'s own parameters. Use "check", or add a scenario.';

export function addVerify(program: Command, invocation: Invocation): void {
  withSearchOptions(program.command("verify"))
    .summary("hold every engine and scenario against its expectation")
    .description("Explore every engine in every scenario. Each must break exactly what the scenario expects of it.")
    .argument("[spec...]", SPEC_ARGUMENT, ["specs"])
    .option("--all", "include the scenarios marked slow")
    .option("--shard <i/n>", 'do only part i of n of the runs; "merge" joins the parts', parserOf("shard", shardIn))
    .addOption(new Option("--keep-going", "verify always does").hideHelp())
    .addOption(setOption().hideHelp())
    .action((specs: string[], flags: RunFlags) =>
      flags.set ? invocation.refuse(NO_SET) : carryOut(invocation, "verify", specs, flags),
    );
}

function shardIn(text: string): RunFlags["shard"] {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (count === undefined) throw new InvalidArgumentError("Write it as i/n with i from 1 to n, such as 2/3.");
  return { index, count };
}
