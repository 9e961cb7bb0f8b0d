/** The runs of a command with `--checkpoint` or `--queue`. */
import { join } from "node:path";
import pLimit from "p-limit";
import { whileLocked } from "../checkers/partitioned/format/lock.js";
import { importSpec } from "./load.js";
import { ModuleGraph } from "./modules/graph.js";
import type { CommandOptions } from "./options.js";
import { perform } from "./perform.js";
import type { Plan, PlannedRun } from "./plan.js";
import { problemOf } from "./problem.js";
import type { JobQueue } from "./queue/job-queue.js";
import type { Hooks, RunRequest } from "./request.js";
import type { Problem, RunResult } from "./result.js";
import { performInOrder } from "./schedule.js";
import { constantsOfRun, digestsOf } from "./sources.js";

type Controls = CommandOptions & { readonly workers: number };

/** Notes what each spec is made of while its files are still those that were loaded. */
export async function withDigests(plan: Plan): Promise<Plan> {
  const graph = new ModuleGraph();
  const objects = new Set(plan.runs.filter(({ from }) => !from).map(({ spec }) => spec.name));
  const errors: Problem[] = Array.from(objects, (name) => ({
    message: `The spec "${name}" was given as an object. A checkpoint or a worker must tell whether it has changed: give the path of its file.`,
  }));
  const sources = new Map(plan.runs.flatMap(({ from }) => (from ? [[from.file, from] as const] : [])));
  const digests = new Map(Array.from(sources, ([file, from]) => [file, digestsOf(from, graph)]));
  const runs: PlannedRun[] = [];
  for (const run of plan.runs) {
    if (!run.from) continue;
    try {
      // Loaded anew, since building one model may leave something behind for the next.
      const constants = constantsOfRun({ ...run, spec: await importSpec(run.from) });
      runs.push({ ...run, digests: digests.get(run.from.file), constants });
    } catch (error) {
      errors.push(await problemOf(error, { file: run.from.file, code: run.spec.model }));
    }
  }
  return { ...plan, runs, errors: [...plan.errors, ...errors] };
}

/** Rejects with a `Refusal` if the folder or the queue cannot be used. */
export async function performLong(
  runs: readonly PlannedRun[],
  request: RunRequest,
  controls: Controls,
): Promise<RunResult[]> {
  if (runs.length === 0) return [];
  const { checkpoint, queue: url } = controls;
  const queue =
    url === undefined ? undefined : await (await import("./queue/job-queue.js")).JobQueue.open(url, controls);
  try {
    if (checkpoint !== undefined) return await performOnDisk(runs, { ...request, checkpoint }, controls, queue);
    return queue ? await performOnQueue(runs, request, controls, queue) : [];
  } finally {
    await queue?.close();
  }
}

/** One run after another, since each takes all the threads and memory. Several have a folder each. */
async function performOnDisk(
  runs: readonly PlannedRun[],
  request: RunRequest & { checkpoint: string },
  controls: Controls,
  jobQueue: JobQueue | undefined,
): Promise<RunResult[]> {
  const queue = jobQueue && (await import("./queue/partition-jobs.js")).takersOn(jobQueue);
  const isAlone = runs.length === 1 && request.command !== "verify";
  const limit = pLimit(1);
  const performOne = (run: PlannedRun, hooks: Hooks): Promise<RunResult> => {
    const checkpoint = isAlone
      ? request.checkpoint
      : join(request.checkpoint, ...[run.spec.name, run.scenario, run.engine].map(folderNamed));
    return limit(() => perform(run, { ...request, checkpoint }, { ...hooks, workers: controls.workers, queue }));
  };
  const performAll = (): Promise<RunResult[]> => performInOrder(runs, controls, performOne);
  return isAlone ? performAll() : whileLocked(request.checkpoint, performAll);
}

/** A name from a spec decides no more than one part of a path. */
function folderNamed(name: string): string {
  return encodeURIComponent(name).replaceAll(".", "%2E");
}

async function performOnQueue(
  runs: readonly PlannedRun[],
  request: RunRequest,
  controls: Controls,
  queue: JobQueue,
): Promise<RunResult[]> {
  const { performOnWorker, performOnWorkers } = await import("./queue/whole-runs.js");
  if (request.command !== "simulate") return performOnWorkers(queue, runs, request, controls);
  const { simulateAll } = await import("./simulation.js");
  return simulateAll(runs, request, { ...controls, workers: Math.max(1, queue.size) }, (...job) =>
    performOnWorker(queue, ...job),
  );
}
