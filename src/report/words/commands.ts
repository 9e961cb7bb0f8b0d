import { join } from "shlex";
import { isWitness, type Trace } from "../../trace/trace.js";

/** The command that finds this counterexample again, quoted for a POSIX shell. */
export function checkCommand(trace: Trace): string {
  const { after, violation } = trace;
  const named = (option: string, value: string): string[] =>
    value.startsWith("-") ? [`--${option}=${value}`] : [`--${option}`, value];
  return command(isWitness(trace) ? "find" : "check", [
    pathArgument(trace.source),
    ...(["engine", "scenario"] as const).flatMap((key) => (trace[key] === "default" ? [] : named(key, trace[key]))),
    ...Object.entries(trace.overrides).flatMap(([name, value]) => named("set", `${name}=${value}`)),
    ...(after?.file === undefined ? [] : [...named("from", after.file), "--at", String(after.step)]),
    ...named("property", violation.property),
  ]);
}

export function replayCommand(file: string): string {
  return command("replay", [pathArgument(file)]);
}

function pathArgument(path: string): string {
  return path.startsWith("-") ? `./${path}` : path;
}

function command(name: string, words: readonly string[]): string {
  return join(["npx", "everyrun", name, ...words]);
}
