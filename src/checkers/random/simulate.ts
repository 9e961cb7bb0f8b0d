import { SpecError } from "../../model/spec-error.js";
import type { Model, System } from "../../model/system.js";
import { runInSlices } from "../../runtime/slices.js";
import type { Exploration, ExploreOptions, StopReason } from "../exploration.js";
import { DEFAULT_TUNING, Watch } from "../../runtime/limits.js";
import { scramble } from "../../tables/scramble.js";
import { Simulator } from "./simulator.js";
import { withLowered } from "../start.js";
import type { Task } from "../../runtime/task.js";
import { totalsOf } from "../totals.js";

export interface SimulateOptions extends Pick<
  ExploreOptions,
  "properties" | "timeoutSeconds" | "maxMemoryMiB" | "signal" | "tuning"
> {
  /** How many runs to make, over all shares. Without it, runs go on until something stops them. A function is asked before each. */
  readonly runs?: number | (() => number);
  /** The most steps in one run. */
  readonly steps: number;
  /** A whole number below 2^32. */
  readonly seed: number;
  /** For one of several threads: makes only the runs `index`, `index + count` and so on. */
  readonly share?: { readonly index: number; readonly count: number };
  readonly onProgress?: (progress: SimulationProgress) => void;
}

export interface SimulationProgress {
  readonly runs: number;
  readonly steps: number;
  readonly longestRun: number;
  readonly seconds: number;
  readonly memoryBytes: number;
}

/**
 * It ends with the first run that fails. Only a witnessed `sometimes` ever "holds"; a property that was not broken is
 * "undecided", as are quiescence and liveness, which no finite run decides.
 */
export interface Simulation extends SimulationProgress, Pick<Exploration, "findings" | "failure" | "fired" | "cuts"> {
  /** Absent when all the runs were made. */
  readonly stoppedBy?: StopReason;
  /** A simulation that starts from this seed makes the failing run first. */
  readonly failingRun?: { readonly index: number; readonly seed: number };
}

/** Makes seeded random runs of a model, and shrinks the first that fails. Rejects if the model cannot start. */
export function simulate(model: Model, options: SimulateOptions): Promise<Simulation> {
  const watch = new Watch(options);
  return withLowered(model, options.properties, (system) => simulateSystem(system, options, watch));
}

async function simulateSystem(system: System, options: SimulateOptions, watch: Watch): Promise<Simulation> {
  const tuning = { ...DEFAULT_TUNING, ...options.tuning };
  const { share = { index: 0, count: 1 }, runs: limit = Infinity } = options;
  const wanted = typeof limit === "function" ? limit : () => limit;
  const simulator = new Simulator(system, tuning);
  let runs = 0;
  let failingRun: Simulation["failingRun"];
  let stoppedBy: StopReason | undefined;

  function* makeRuns(): Task {
    for (let index = share.index; index < wanted() && !failingRun; index += share.count) {
      const seed = (options.seed ^ scramble(index)) >>> 0;
      if (yield* simulator.run(seed, options.steps)) failingRun = { index, seed };
      runs++;
      yield;
    }
    stoppedBy = failingRun && (simulator.failure ? "error" : "violation");
  }
  const progress = (): SimulationProgress => {
    const { steps, longestRun } = simulator;
    return { runs, steps, longestRun, seconds: watch.seconds, memoryBytes: watch.memoryBytes };
  };
  const shouldStop = (): boolean => {
    stoppedBy = watch.reasonToStop(simulator.tables);
    if (watch.isTimeToReport()) options.onProgress?.(progress());
    return stoppedBy !== undefined && (!simulator.isShrinking || watch.isOutOfGrace());
  };
  try {
    await runInSlices(makeRuns(), tuning.handlerSeconds, shouldStop);
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    simulator.failure = { error };
    stoppedBy = "error";
  }
  const { verdicts, failure, tables, counts } = simulator;
  const totals = totalsOf(system, tables.labels.list, counts);
  return { ...progress(), ...totals, stoppedBy, failingRun, failure, findings: verdicts.findings };
}
