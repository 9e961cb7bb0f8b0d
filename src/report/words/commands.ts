import { join } from "shlex";
import { isWitness, type Trace } from "../../trace/trace.js";

/** A command, quoted for a POSIX shell, after a sentence that says what it does and where it works. */
export interface Recipe {
  readonly purpose: string;
  readonly command: string;
}

/** `file` is the saved trace: from the working directory, or by its name alone in a report that lies beside it. */
export function recipesFor(trace: Trace, file: string, isBeside: boolean): Recipe[] {
  const there = "in the folder where everyrun ran";
  const holder = trace.source === trace.spec ? "" : `, from which the spec is ${trace.source}`;
  const again = trace.simulation ? "To repeat the random run that found it" : "To search for it again";
  const saved = isBeside ? `in the folder that holds ${file}, which was saved beside this report` : there;
  return [
    { purpose: `${again}, ${there}${holder}:`, command: checkCommand(trace) },
    { purpose: `To take just these steps, ${saved}:`, command: replayCommand(file) },
  ];
}

/** The command that finds this counterexample again. */
export function checkCommand(trace: Trace): string {
  const { simulation } = trace;
  if (!simulation) return searchCommand(trace, trace.engine);
  const steps = simulation.steps === undefined ? [] : ["--steps", String(simulation.steps)];
  return command("simulate", [
    ...runArguments(trace, trace.engine),
    "--seed",
    String(simulation.seed),
    "--runs",
    "1",
    ...steps,
  ]);
}

/** The command that gives an engine's verdict on the trace's property, in the trace's scenario. */
export function searchCommand(trace: Trace, engine: string): string {
  return command(isWitness(trace) ? "find" : "check", runArguments(trace, engine));
}

function runArguments({ source, scenario, overrides, after, violation }: Trace, engine: string): string[] {
  const named = (option: string, value: string): string[] =>
    value.startsWith("-") ? [`--${option}=${value}`] : [`--${option}`, value];
  return [
    pathArgument(source),
    ...Object.entries({ engine, scenario }).flatMap(([key, name]) => (name === "default" ? [] : named(key, name))),
    ...Object.entries(overrides).flatMap(([name, value]) => named("set", `${name}=${value}`)),
    ...(after?.file === undefined ? [] : [...named("from", after.file), "--at", String(after.step)]),
    ...named("property", violation.property),
  ];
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
