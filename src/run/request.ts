import type { Exploration, ExploreOptions } from "../checkers/exploration.js";
import type { JobTakers } from "../checkers/partitioned/dispatcher.js";
import type { Strategy } from "../spec/strategy.js";
import type { PlannedRun } from "./plan.js";
import type { CommandResult, RunResult } from "./result.js";

/** What is asked of each run of a command. Plain data, so that it can go to another thread. */
export interface RunRequest extends Omit<ExploreOptions, keyof Hooks> {
  readonly command: CommandResult["command"];
  readonly share?: Share;
  /** The folder for this run's states. */
  readonly checkpoint?: string;
}

export function strategyOf({ spec, scenario }: PlannedRun, request: RunRequest): Strategy {
  return request.strategy ?? spec.scenarios[scenario].strategy ?? "auto";
}

export type Found = Omit<Exploration, "strategy"> & Pick<RunResult, "simulation" | "strategy">;

export type Hooks = Pick<ExploreOptions, "workers" | "signal" | "onProgress"> & {
  /** Who does the jobs of a search on disk, if not this process. */
  readonly queue?: JobTakers;
};

/** One thread's part: the runs `index`, `index + count` and so on. */
export interface Share {
  readonly index: number;
  readonly count: number;
  readonly seed: number;
  readonly steps: number;
  readonly variesLength: boolean;
  /** If no number of runs was asked for: make this many, and then more while they cover new states, for this long. */
  readonly usual?: { readonly runs: number; readonly seconds: number };
  /**
   * One number in shared memory: how many runs to make in all. A failure lowers it to its own index, so the other
   * threads finish the runs before it, and the failure that is reported does not depend on their number or speed.
   */
  readonly runs: Float64Array;
}
