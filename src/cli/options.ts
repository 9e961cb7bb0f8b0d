/** The options that several commands share, and how their text is read. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { OPTION_RULES, type RuledOption } from "../run/option-rules.js";
import type { CommandOptions } from "../run/options.js";
import { STRATEGY_NAMES } from "../spec/strategy.js";

export interface RunFlags extends Omit<CommandOptions, "properties" | "timeoutSeconds" | "maxMemoryMiB" | "reports"> {
  readonly property?: string[];
  readonly timeout?: number;
  readonly maxMemory?: number;
  readonly reports: string;
}

/** Reads an option's text, as a number unless told otherwise, and holds it to the option's rule. */
export function parserOf(option: RuledOption, read: (text: string) => unknown = numberIn): (text: string) => unknown {
  return (text) => {
    const value = read(text);
    if (OPTION_RULES[option].isRight(value)) return value;
    throw new InvalidArgumentError(`Give ${OPTION_RULES[option].wanted}.`);
  };
}

/** Such as `1e6` or `1_000_000`. */
function numberIn(text: string): number {
  return /^[\d.]/.test(text) ? Number(text.replaceAll("_", "")) : NaN;
}

function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as key=value, such as nodes=5.");
  const key = text.slice(0, equals);
  if (Object.hasOwn(earlier, key)) throw new InvalidArgumentError(`"${key}" is set twice.`);
  return { ...earlier, [key]: text.slice(equals + 1) };
}

export const SPEC_ARGUMENT = "a file, a folder, or the name of a spec that ships with everyrun";

export const jsonOption = (): Option => new Option("--json", "print the result as JSON, and nothing else");

export const setOption = (): Option =>
  new Option("--set <key=value>", "change a parameter (repeatable)").argParser(assignment);

export const reportsOption = (): Option =>
  new Option("--reports <dir>", "where to write counterexamples and reports")
    .default("reports")
    .argParser(parserOf("reports", String));

/** It has no parser, whose complaint would repeat the password. */
export const queueOption = (description: string): Option => new Option("--queue <url>", description);

export function withRunOptions(command: Command): Command {
  return command
    .option("--engine <name>", "run this engine (repeatable)", repeated)
    .option("--scenario <name>", "run this scenario (repeatable)", repeated)
    .option("--property <name>", "check only this property (repeatable)", repeated)
    .option("--workers <n>", "threads for the whole command (default: the cores available)", parserOf("workers"))
    .option("--timeout <seconds>", "end each run after this long", parserOf("timeoutSeconds"))
    .option(
      "--max-memory <mib>",
      "end a run when the process has this much (default: follows the machine)",
      parserOf("maxMemoryMiB"),
    )
    .option("--profile", "show where the time goes, and what makes the space large")
    .addOption(queueOption('share the work with "everyrun worker" through this Redis or Valkey server'))
    .addOption(reportsOption())
    .addOption(jsonOption());
}

export function withSearchOptions(command: Command): Command {
  return withRunOptions(command)
    .addOption(
      new Option("--strategy <name>", "how to search (default: the scenario's, or auto)").choices(STRATEGY_NAMES),
    )
    .option(
      "--checkpoint <dir>",
      "keep the search on disk there, and resume it if it is there already",
      parserOf("checkpoint", String),
    )
    .option("--no-symmetry", "count every state, not classes of symmetric ones")
    .option("--max-states <n>", "end each run at this many states", parserOf("maxStates"))
    .option("--max-depth <n>", "end each run this many steps from the start", parserOf("maxDepth"));
}

/** For the commands that are told which run to make. With `--from`, the trace can tell. */
export function withOneRunOptions(command: Command): Command {
  return command
    .argument("[spec...]", `${SPEC_ARGUMENT} (default: that of --from)`)
    .addOption(setOption())
    .option("--from <trace>", "search only what can follow a step of this saved trace")
    .option("--at <step>", "that step (default: the last)", parserOf("at"))
    .hook("preAction", () => {
      if (command.args.length === 0 && command.opts().from === undefined)
        command.error("error: missing required argument 'spec'");
    });
}

export function optionsOf({ property, timeout, maxMemory, ...flags }: RunFlags): CommandOptions {
  return { ...flags, properties: property, timeoutSeconds: timeout, maxMemoryMiB: maxMemory };
}
