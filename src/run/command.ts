import { availableParallelism } from "node:os";
import { Refusal } from "../checkers/refusal.js";
import { loadSpecs, type SpecArgument } from "./load.js";
import { MAX_WORKERS } from "./option-rules.js";
import type { CommandOptions } from "./options.js";
import { withoutPasswords } from "./passwords.js";
import type { RunRequest } from "./request.js";
import { type Plan, type PlannedRun, planRuns, type Prefix } from "./plan.js";
import { problemOf } from "./problem.js";
import { type CommandResult, conclude, type RunResult } from "./result.js";
import { performAll } from "./schedule.js";

/** Loads the specs, plans their runs and carries them out. Mistakes are in the result, not thrown. */
export async function runCommand(
  command: CommandResult["command"],
  specArguments: readonly SpecArgument[],
  options: CommandOptions,
): Promise<CommandResult> {
  const started = performance.now();
  const { runs: planned, skipped, errors } = await prepare(command, specArguments, options);
  const part = options.shard && (await import("./shard.js")).takeShard(planned, options.shard, options.properties);
  const runs = await performPlan(command, part?.runs ?? planned, options).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    errors.push({ message: error.message });
    return [];
  });
  return conclude({
    command,
    runs,
    errors: errors.map((problem) => ({ ...problem, message: withoutPasswords(problem.message) })),
    skipped,
    shard: part?.shard,
    seconds: (performance.now() - started) / 1000,
  });
}

export async function prepare(
  command: CommandResult["command"],
  specArguments: readonly SpecArgument[],
  options: CommandOptions,
): Promise<Plan> {
  let [given, prefix]: [readonly SpecArgument[], Prefix?] = [specArguments];
  if (options.from !== undefined || options.at !== undefined) {
    const { readPrefix, specOf } = await import("./prefix.js");
    try {
      prefix = await readPrefix(options);
    } catch (error) {
      return { runs: [], skipped: [], errors: [await problemOf(error)] };
    }
    if (given.length === 0) given = [specOf(prefix)];
  }
  const loaded = await loadSpecs(given);
  const plan = planRuns(command, loaded.specs, options, prefix);
  const errors = [...loaded.errors, ...plan.errors];
  if (plan.runs.length + errors.length === 0) {
    const remedy =
      plan.skipped.length > 0
        ? "Every scenario is marked slow: name one, or give --all."
        : '"everyrun list" shows which engines each scenario runs.';
    errors.push({ message: `No run is selected. ${remedy}` });
  }
  return isLong(options) ? (await import("./long-search.js")).withDigests({ ...plan, errors }) : { ...plan, errors };
}

function isLong({ checkpoint, queue }: CommandOptions): boolean {
  return (checkpoint ?? queue) !== undefined;
}

export async function performPlan(
  command: CommandResult["command"],
  runs: readonly PlannedRun[],
  options: CommandOptions,
): Promise<RunResult[]> {
  const { maxStates, maxDepth, timeoutSeconds, maxMemoryMiB, symmetry, properties } = options;
  const request: RunRequest = {
    command,
    maxStates,
    maxDepth,
    timeoutSeconds,
    maxMemoryMiB,
    symmetry,
    strategy: options.strategy,
    profile: options.profile,
    properties: properties?.length ? properties : undefined,
    keepGoing: command === "verify" || (command === "find" ? properties?.length !== 1 : options.keepGoing),
  };
  const controls = { ...options, workers: options.workers ?? Math.min(availableParallelism(), MAX_WORKERS) };
  if (isLong(options)) return (await import("./long-search.js")).performLong(runs, request, controls);
  if (command === "simulate") return (await import("./simulation.js")).simulateAll(runs, request, controls);
  return performAll(runs, request, controls);
}
