/** Running checks from code. Every spec imports this file, so the checker itself is loaded only when it is called. */
import type { Walk } from "../explore/walk/walk.js";
import type { SpecArgument } from "../run/load.js";
import type {
  CheckOptions,
  CommandOptions,
  FindOptions,
  ReplayOptions,
  SimulateOptions,
  VerifyOptions,
  WalkOptions,
} from "../run/options.js";
import type { ReplayResult } from "../run/replay.js";
import type { CommandResult } from "../run/result.js";
import type { Trace } from "../trace/trace.js";

export type Specs = SpecArgument | readonly SpecArgument[];

/** Explores each spec, by default on its first engine and scenario. Any violation fails. */
export function check(specs: Specs, options: CheckOptions = {}): Promise<CommandResult> {
  return carryOut("check", specs, options);
}

/** Explores every engine in every scenario, and holds each against what it is expected to break. */
export function verify(specs: Specs = "specs", options: VerifyOptions = {}): Promise<CommandResult> {
  return carryOut("verify", specs, options);
}

/** Finds a run that reaches each `sometimes` property named in `options.properties`. It fails if there is none. */
export function find(specs: Specs, options: FindOptions = {}): Promise<CommandResult> {
  return carryOut("find", specs, options);
}

/** Makes seeded random runs, and shrinks the first that fails. Finding nothing proves nothing. */
export function simulate(specs: Specs, options: SimulateOptions = {}): Promise<CommandResult> {
  return carryOut("simulate", specs, options);
}

/** Runs a trace's steps again, on its own engine or another. `trace` is a trace or the path of its JSON file. */
export async function replay(trace: string | Trace, options: ReplayOptions = {}): Promise<ReplayResult> {
  const [{ checkOptions }, { runReplay }] = await Promise.all([
    import("../run/options.js"),
    import("../run/replay.js"),
  ]);
  checkOptions("replay", options);
  return runReplay(trace, options);
}

/** Steps a model by hand, from its start or from a step of a trace. A path that ends in `.json` is a trace's. */
export async function walk(from: SpecArgument | Trace, options: WalkOptions = {}): Promise<Walk> {
  const [{ checkOptions }, { startWalk }] = await Promise.all([
    import("../run/options.js"),
    import("../explore/walk/walk.js"),
  ]);
  checkOptions("walk", options);
  return startWalk(from, options);
}

async function carryOut(
  command: CommandResult["command"],
  specs: Specs,
  options: CommandOptions,
): Promise<CommandResult> {
  const [{ checkOptions }, { runCommand }] = await Promise.all([
    import("../run/options.js"),
    import("../run/command.js"),
  ]);
  checkOptions(command, options);
  const result = await runCommand(command, [specs].flat(), options);
  return options.reports === undefined
    ? result
    : (await (await import("./save.js")).save(result, options.reports)).result;
}
