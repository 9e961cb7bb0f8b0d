/** The options that several commands share, and how their text is read. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { CommandOptions } from "../run/options.js";

export interface RunFlags extends Omit<CommandOptions, "properties" | "timeoutSeconds" | "maxMemoryMiB" | "reports"> {
  readonly property?: string[];
  readonly timeout?: number;
  readonly maxMemory?: number;
  readonly reports: string;
}

const MAX_WORKERS = 256;

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d[\d_]*(\.\d+)?(e\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : NaN;
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `, ${least} or more` : ` from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number${range}.`);
  };
}

function seconds(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0, with no unit.");
}

function folder(text: string): string {
  if (text === "") throw new InvalidArgumentError("Give a folder.");
  return text;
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
  new Option("--reports <dir>", "where to write counterexamples and reports").default("reports").argParser(folder);

export function withRunOptions(command: Command): Command {
  return command
    .option("--engine <name>", "run this engine (repeatable)", repeated)
    .option("--scenario <name>", "run this scenario (repeatable)", repeated)
    .option("--property <name>", "check only this property (repeatable)", repeated)
    .option(
      "--workers <n>",
      "threads for the whole command (default: the cores available)",
      wholeNumber(1, MAX_WORKERS),
    )
    .option("--timeout <seconds>", "end each run after this long", seconds)
    .option(
      "--max-memory <mib>",
      "end a run when the process has this much (default: follows the machine)",
      wholeNumber(1),
    )
    .addOption(reportsOption())
    .addOption(jsonOption());
}

export function withSearchOptions(command: Command): Command {
  return withRunOptions(command)
    .option("--no-symmetry", "count every state, not classes of symmetric ones")
    .option("--max-states <n>", "end each run at this many states", wholeNumber(1))
    .option("--max-depth <n>", "end each run this many steps from the start", wholeNumber(0));
}

export function optionsOf({ property, timeout, maxMemory, ...flags }: RunFlags): CommandOptions {
  return { ...flags, properties: property, timeoutSeconds: timeout, maxMemoryMiB: maxMemory };
}
