import { join } from "shlex";
import type { Origin } from "../../trace/trace.js";

/** The command that finds this counterexample again, quoted for a POSIX shell. */
export function checkCommand(origin: Origin, property: string): string {
  const named = (option: string, value: string): string[] =>
    value.startsWith("-") ? [`--${option}=${value}`] : [`--${option}`, value];
  return command("check", [
    pathArgument(origin.source),
    ...(["engine", "scenario"] as const).flatMap((key) => (origin[key] === "default" ? [] : named(key, origin[key]))),
    ...Object.entries(origin.overrides).flatMap(([name, value]) => named("set", `${name}=${value}`)),
    ...named("property", property),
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
