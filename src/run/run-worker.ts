/** A thread that loads specs for itself and carries out whole runs, one at a time. */
import assert from "node:assert";
import { parentPort, workerData } from "node:worker_threads";
import type { Progress } from "../checkers/exploration.js";
import type { Spec } from "../spec/spec.js";
import { SpareThreads } from "./budget.js";
import type { SpecFile } from "./discover.js";
import { importSpec } from "./load.js";
import { perform } from "./perform.js";
import type { RunRequest } from "./request.js";
import type { PlannedRun } from "./plan.js";
import type { RunResult } from "./result.js";

export type RunOrder = { run: Omit<PlannedRun, "spec"> & { from: SpecFile }; request: RunRequest };
export type ToRunWorker = RunOrder | "interrupt";
export type FromRunWorker = { progress: Progress } | { result: RunResult };

assert(parentPort, "This file runs in a worker");
const port = parentPort;
const spare = new SpareThreads(workerData);
const interrupt = new AbortController();
const specs = new Map<string, Spec>();
const reply = (message: FromRunWorker): void => port.postMessage(message);

port.on("message", async (message: ToRunWorker) => {
  if (message === "interrupt") return interrupt.abort();
  const { run, request } = message;
  const spec = specs.get(run.from.file) ?? (await importSpec(run.from));
  specs.set(run.from.file, spec);
  if (run.constants) (await import("./queue/same-model.js")).expectSameModel({ ...run, spec }, run.constants);
  const hooks = { signal: interrupt.signal, onProgress: (progress: Progress) => reply({ progress }) };
  reply({ result: await spare.lend((workers) => perform({ ...run, spec }, request, { ...hooks, workers })) });
});
