import { SpecError } from "../../model/spec-error.js";
import type { Model, System } from "../../model/system.js";
import { runInSlices, Overrun } from "../../runtime/slices.js";
import type { Exploration, ExploreOptions, Progress, StopReason } from "../exploration.js";
import { DEFAULT_TUNING, Watch } from "../../runtime/limits.js";
import { Search } from "./search.js";
import { withLowered } from "../start.js";
import type { Task } from "../../runtime/task.js";
import { totalsOf } from "../totals.js";

const GROWING_PARTS_SHOWN = 3;

/** Searches every reachable state of a model. Rejects with a `SpecError` only if the model cannot be lowered. */
export function explore(model: Model, options: ExploreOptions = {}): Promise<Exploration> {
  const watch = new Watch(options);
  return withLowered(model, options.properties, async (system) => {
    const search = new Search(system, options, { ...DEFAULT_TUNING, ...options.tuning });
    try {
      await supervise(search, watch, options);
    } finally {
      search.dismissThreads();
    }
    return summarize(system, search, watch);
  });
}

async function supervise(search: Search, watch: Watch, options: ExploreOptions): Promise<void> {
  const handlerSeconds = options.tuning?.handlerSeconds ?? DEFAULT_TUNING.handlerSeconds;
  let reason: StopReason | undefined;
  const shouldStop = (): boolean => {
    reason = search.isStoreFull ? "max-memory" : watch.reasonToStop(search.tables);
    if (options.onProgress && watch.isTimeToReport()) {
      search.catchUp();
      options.onProgress(progressOf(search, watch));
    }
    return reason !== undefined && (!search.isRetracing || watch.isOutOfGrace());
  };
  const finish = (task: Task): Promise<boolean> => runInSlices(task, handlerSeconds, () => watch.isOutOfGrace());
  try {
    if (await runInSlices(search.run(), handlerSeconds, shouldStop)) return;
    search.catchUp();
    if (!search.isRetracing) await finish(search.salvage());
    search.stoppedBy = search.failure ? "error" : reason;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    search.stoppedBy = "error";
    search.failure = { error };
    if (error instanceof Overrun) await finish(search.retraceHang(error)).catch(() => undefined);
  }
}

function progressOf({ tables, counts, states, depth }: Search, { seconds, memoryBytes }: Watch): Progress {
  const steps = tables.labels.list.filter((label) => label.action !== undefined);
  const transitions = steps.reduce((sum, label) => sum + (counts[label.index] ?? 0), 0);
  return { states, transitions, depth, seconds, memoryBytes };
}

function summarize(system: System, search: Search, watch: Watch): Exploration {
  const { tables, counts, stoppedBy, failure, threads } = search;
  const isAtLimit = stoppedBy !== undefined && stoppedBy !== "violation" && stoppedBy !== "error";
  return {
    ...progressOf(search, watch),
    stoppedBy,
    failure,
    findings: search.verdicts.findings,
    ...totalsOf(system, tables.labels.list, counts),
    symmetry: tables.symmetry !== undefined,
    threads,
    growing: isAtLimit ? tables.domains.largest(GROWING_PARTS_SHOWN) : [],
  };
}
